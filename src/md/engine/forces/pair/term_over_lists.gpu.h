// The GPU program of a PairLoop over atom lists. The host supplies the evaluator's file under a fixed name.

// clang-format off
#include "md/engine/forces/pair/term_loop.kernel.h"
#include "md/engine/forces/pair/pair_share.kernel.h"
#include "evaluator"
#include "md/engine/forces/pair/pair_totals.kernel.h"
#include "md/engine/forces/pair/term_evaluator.kernel.h"
#include "md/engine/forces/pair/atom_list_loop.gpu.h"
// clang-format on

// Stores the outputs of this group's tile, and returns this thread's part of the sums.
FUNCTION Sums evaluate_tile(Atoms atoms, Grid grid, Lists lists, Evaluator evaluator, GLOBAL const double* payloads,
                            GLOBAL double* outputs, LOCAL Front* memory) {
    const HaloBuffer halo_buffer = stage_halo(atoms, grid, lists, payloads, memory);
    const Tile tile = halo_buffer.tile;
    Sums sums = {{0}};
    FOR_EACH_SEAT(seat, tile) {
        const PairTotals totals = walk_list(atoms, grid, lists, halo_buffer, evaluator, seat, false);
        add_sums(&sums, totals);
        if (leads_list(tile, seat)) store_outputs(atoms, outputs, atom_at(tile, seat), outputs_of(totals));
    }
    return sums;
}

GROUP_KERNEL(1024)
void evaluate_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, TERM_LOOP_PARAMETERS WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!may_step(atoms)) return;
    const Lists lists = LISTS;
    evaluate_tile(atoms, grid, lists, evaluator_for(parameters, table), payloads, outputs, (LOCAL Front*)local_memory);
    leave_together();
}

GROUP_KERNEL(1024)
void evaluate_and_sum_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, TERM_LOOP_PARAMETERS WITH_LOCAL_MEMORY) {
    const Lists lists = LISTS;
    const TermSums sums =
        as_term_sums(evaluate_tile(ATOMS_AT_PARITY(parity), grid, lists, evaluator_for(parameters, table), payloads,
                                   outputs, (LOCAL Front*)local_memory));
    STORE_GROUP_SUMS(sums, parts + group_index());
}
