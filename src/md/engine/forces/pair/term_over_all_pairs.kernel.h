// The kernel of a PairLoop where there are no neighbour lists. It follows the evaluator, and has no include guard.

// clang-format off
#include "md/engine/forces/pair/pair_totals.kernel.h"
#include "md/engine/forces/pair/term_evaluator.kernel.h"
#include "md/engine/forces/pair/all_pairs_loop.kernel.h"
// clang-format on

// Each of the `part_count` parts takes every part_count-th atom, so the order of addition does not depend on the number
// of threads.
KERNEL void evaluate_all_pairs(ATOM_PARAMETERS, EXCLUSION_PARAMETERS, uint part_count, TERM_LOOP_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    FOR_EACH_ITEM (part, part_count) {
        Sums sums = {{0}};
        for (uint atom = part; atom < atoms.count; atom += part_count) {
            if (is_ghost(atoms, atom)) continue;
            const PairTotals totals =
                sum_over_all(atoms, EXCLUSION_ARGUMENTS, atoms.count, evaluator_for(parameters, table), payloads, atom);
            store_outputs(atoms, outputs, atom, outputs_of(totals));
            add_sums(&sums, totals);
        }
        if (parity == MEASURING) parts[part] = as_term_sums(sums);
    }
}
