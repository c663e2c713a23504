// Pair forces with no neighbour lists, for systems in which every atom is in range of most others. A thread takes one
// atom and loops over all the rest, by the minimum-image convention and always in fp64. all_pairs.cpp is the host side.
#pragma once

#include "md/engine/core/atom_step.kernel.h"
#include "md/engine/neighbour/exclusions.kernel.h"
#include "md/physics/pair/scalar_pair_potential.kernel.h"

BEGIN_KERNELS

// `partners` is the number of atoms to loop over: all of them, or zero if there is no pair force.
#define ALL_PAIRS_PARAMETERS EXCLUSION_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms *table, uint partners
#define ALL_PAIRS_ARGUMENTS partner_exclusion_ranges, partner_ids, rules, table, partners

// Returns the pair force on `atom`, and adds the energies and the virial of its pairs to `sums`.
FUNCTION Vec3 force_from_all(Atoms atoms, ALL_PAIRS_PARAMETERS, uint atom, Sums* sums) {
    const Vec3 position = position_in_box(atoms, atom);
    const AtomClass atom_class = class_of(atoms, atom);
    const Lattice box = atoms.system_params->box;
    const bool periodic = dot(unpack(box.a), unpack(box.a)) > 0;
    const Excluded excluded =
        excluded_by(partner_exclusion_ranges, partner_ids, atoms.system_params->molecular, atoms.tags[atom].id);
    Vec3 force = vec3(0, 0, 0);
    for (uint other = 0; other < partners; ++other) {
        if (other == atom || is_among(excluded, atoms.tags[other].id)) continue;
        Vec3 r = position - position_in_box(atoms, other);
        if (periodic) r = nearest_image(box, r);
        const AtomClass other_atom_class = class_of(atoms, other);
        const PairResult pair =
            interact_with_splines(rules, table, table[atom_class.type * rules.type_count + other_atom_class.type],
                                  atom_class.charge * other_atom_class.charge, dot(r, r));
        force = force + pair.force_over_r * r;
        ADD_PAIR_SUMS(sums->of, pair, r.x, r.y, r.z);
    }
    return force;
}

KERNEL void step_all_pairs(ATOM_PARAMETERS, ALL_PAIRS_PARAMETERS, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!begin_pairs(atoms, system_params->molecular, parity)) return;
    FOR_EACH_ITEM (atom, atoms.count) {
        if (is_ghost(atoms, atom)) continue;
        Sums unused = {{0}};
        const Vec3 force = force_from_all(atoms, ALL_PAIRS_ARGUMENTS, atom, &unused);
        if (system_params->molecular) {
            leave_pair_force(atoms, atom, force);
        } else {
            step_atom(atoms, *atoms.integrator, atom, force);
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
            const Vec3 force = force_from_all(atoms, ALL_PAIRS_ARGUMENTS, atom, &sums);
            measure_pair_force(atoms, system_params->molecular, *atoms.integrator, atom, force, &sums);
        }
        parts[part] = sums;
    }
}

END_KERNELS
