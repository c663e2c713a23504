// The force field's pair forces on a GPU, from atom lists. The integrator is fused in, unless the system is MOLECULAR,
// which is `SystemParams::molecular`.
#pragma once

// clang-format off
#include "md/engine/forces/pair/force_field_program.gpu.h"
#include "md/engine/forces/pair/atom_list_loop.gpu.h"
// clang-format on

// Finds the pair forces of a step, with one group for each tile.
BOUNDED_KERNEL(MOST_THREADS, 1)
void step_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms* table,
                uint parity WITH_LOCAL_MEMORY) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!begin_pairs(atoms, MOLECULAR, parity)) return;
    const Lists lists = LISTS;
    step_tile(atoms, grid, lists, evaluator_for(as_defined(rules), table), (LOCAL Front*)local_memory);
}

// Finds the pair forces, energies and virial without advancing the state, and leaves one Sums for each tile.
BOUNDED_KERNEL(MOST_THREADS, 1)
void measure_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms* table,
                   GLOBAL Sums* sums_by_tile WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const Lists lists = LISTS;
    const HaloBuffer halo_buffer = stage_halo(atoms, grid, lists, 0, (LOCAL Front*)local_memory);
    const Tile tile = halo_buffer.tile;

    Sums sums = {{0}};
    FOR_EACH_SEAT(seat, tile) {
        const PairTotals totals =
            walk_list(atoms, grid, lists, halo_buffer, evaluator_for(as_defined(rules), table), seat, !MOLECULAR);
        add_sums(&sums, totals);
        if (leads_list(tile, seat))
            measure_pair_force(atoms, MOLECULAR, *atoms.integrator, atom_at(tile, seat), outputs_of(totals), &sums);
    }
    STORE_GROUP_SUMS(sums, sums_by_tile + group_index());
}
