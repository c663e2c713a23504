// The force field's pair forces with no neighbour lists. all_pairs.cpp is the host side.
#pragma once

#include "md/engine/neighbour/exclusions.kernel.h"

BEGIN_KERNELS
enum { HAS_CHARGES = 1, HAS_TYPES = 1 };
END_KERNELS

#include "md/engine/forces/pair/force_field_evaluator.kernel.h"

BEGIN_KERNELS

#include "md/engine/forces/pair/all_pairs_loop.kernel.h"

#define ALL_PAIRS_PARAMETERS EXCLUSION_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms *table, uint partners
#define PAIRS_OF(atom) sum_over_all(atoms, EXCLUSION_ARGUMENTS, partners, evaluator_for(rules, table), 0, atom)

KERNEL void step_all_pairs(ATOM_PARAMETERS, ALL_PAIRS_PARAMETERS, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!begin_pairs(atoms, system_params->molecular, parity)) return;
    FOR_EACH_ITEM (atom, atoms.count) {
        if (is_ghost(atoms, atom)) continue;
        const Vec3 force = partners > 0 ? outputs_of(PAIRS_OF(atom)) : vec3(0, 0, 0);
        if (system_params->molecular) {
            leave_pair_force(atoms, atom, force);
        } else {
            step_atom(atoms, atom, force);
        }
    }
}

// Each of the `part_count` partial sums takes every part_count-th atom, so the order of addition does not depend on the
// number of threads.
KERNEL void measure_all_pairs(ATOM_PARAMETERS, ALL_PAIRS_PARAMETERS, GLOBAL Sums* parts, uint part_count) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (part, part_count) {
        Sums sums = {{0}};
        for (uint atom = part; atom < atoms.count; atom += part_count) {
            if (is_ghost(atoms, atom)) continue;
            const PairTotals totals = PAIRS_OF(atom);
            add_sums(&sums, totals);
            measure_pair_force(atoms, system_params->molecular, *atoms.integrator, atom, outputs_of(totals), &sums);
        }
        parts[part] = sums;
    }
}

END_KERNELS
