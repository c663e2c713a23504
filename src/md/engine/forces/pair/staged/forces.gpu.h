// The force field's pair forces on a GPU, from the staged loop.
#pragma once

// clang-format off
#include "md/engine/forces/pair/staged/forces.kernel.h"
#include "md/engine/forces/pair/force_field_program.gpu.h"
// clang-format on

FUNCTION PairShare evaluate_staged(Evaluator evaluator, Payload own, Payload other, const real* row,
                                   Separation separation, bool is_far) {
    const LennardJonesTerms terms = {row[0], row[1], row[2], row[3]};
    return share_of(
        interact_with_splines(evaluator.rules, evaluator.table, terms, own.of[0] * other.of[0], separation.r2),
        separation);
}

// The force field has one formula for all distances.
FUNCTION bool is_far_pair(Evaluator evaluator, Separation separation) {
    return true;
}

#include "md/engine/forces/pair/staged/loop.gpu.h"

#define STAGED_PAIRS_OF(atom)                                                                         \
    sum_over_staged(atoms, staging, evaluator_for(as_defined(rules), (PairTable)rows), charges, atom, \
                    unexcluded_partners(atoms, EXCLUSION_ARGUMENTS, atom), (LOCAL StagedAtom*)local_memory)

BOUNDED_KERNEL(256, GROUPS_ON_UNIT)
void step_staged_pairs(ATOM_PARAMETERS, STAGED_FORCE_PARAMETERS, uint parity WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    const Staging staging = STAGING;
    const uint count = begin_pairs(atoms, system_params->molecular, parity) ? atoms.count : 0;
    FOR_EACH_STAGED_ATOM(atom, count) {
        const Vec3 force = outputs_over_warp(STAGED_PAIRS_OF(atom));
        if (finishes(atoms, atom)) use_staged_force(atoms, atom, force);
    }
    leave_together();
}

GROUP_KERNEL(256)
void measure_staged_pairs(ATOM_PARAMETERS, STAGED_FORCE_PARAMETERS, GLOBAL Sums* parts WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const Staging staging = STAGING;
    Sums sums = {{0}};
    FOR_EACH_STAGED_ATOM(atom, atoms.count) {
        const StagedTotals totals = STAGED_PAIRS_OF(atom);
        add_staged_sums(&sums, &totals);
        const Vec3 force = outputs_over_warp(totals);
        if (finishes(atoms, atom))
            measure_pair_force(atoms, system_params->molecular, *atoms.integrator, atom, force, &sums);
    }
    STORE_GROUP_SUMS(sums, parts + group_index());
}
