// Small kernels that DeviceAtoms runs between steps: they synchronise or scale the velocities, scale the positions, sum
// the momentum, and copy arrays into input order for the host.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// Synchronises the velocities: those at the full step, which a measurement has left in the spare array, replace the
// stored ones at the half step.
KERNEL void finish_half_kick(ATOM_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) store(atoms.velocities, atom, load(atoms.spare_velocities, atom));
}

// Partial sums of the momentum, for the host to add up. The stored velocities serve even at the half step, since the
// missing half kick carries no net momentum if it comes from forces between the atoms.
KERNEL void sum_momentum(ATOM_PARAMETERS, GLOBAL StoredVec3* parts, uint part_count) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (part, part_count) {
        Vec3 momentum = vec3(0, 0, 0);
        for (uint atom = part; atom < atoms.count; atom += part_count) {
            if (!is_ghost(atoms, atom))
                momentum = momentum + mass_of(class_of(atoms, atom)) * load(atoms.velocities, atom);
        }
        parts[part] = pack(momentum);
    }
}

KERNEL void scale_velocities(ATOM_PARAMETERS, double factor, StoredVec3 shift) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        if (class_of(atoms, atom).inverse_mass == 0) continue;
        store(atoms.velocities, atom, factor * load(atoms.velocities, atom) + unpack(shift));
    }
}

KERNEL void scale_positions(ATOM_PARAMETERS, StoredVec3 factors) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        store(atoms.positions, atom, scaled_by(load(atoms.positions, atom), unpack(factors)));
    }
}

// An atom's index in a frame for the host, which on one rank is its id. A rank among several has no space in its frames
// for all ids, so they go by local index, and the host reorders them (DeviceAtoms::by_id).
FUNCTION uint place_in_frame(Atoms atoms, uint atom) {
    return atoms.system_params->is_split ? atom : atoms.tags[atom].id;
}

KERNEL void copy_by_id(ATOM_PARAMETERS, GLOBAL double* numbers, GLOBAL StoredVec3* by_id) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const Vectors vectors = {numbers, atoms.count};
    FOR_EACH_ITEM (atom, atoms.count) by_id[place_in_frame(atoms, atom)] = pack(load(vectors, atom));
}

KERNEL void unwrap_by_id(ATOM_PARAMETERS, GLOBAL StoredVec3* by_id) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count)
        by_id[place_in_frame(atoms, atom)] = pack(load(atoms.positions, atom) + image_offset(atoms, atom));
}

END_KERNELS
