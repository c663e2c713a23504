// What the steps of a molecular system share, on any device, once all its forces are known.
//
// A step finds each atom's free move, mends those of each constraint group (constraints/update_groups.kernel.h), and
// makes the moves. The formulas are in physics/constraints/group_motion.kernel.h. A GPU takes the step in
// step_by_members.gpu.h, and the CPU in step_in_passes.cpu.cpp.
#pragma once

#include "md/engine/constraints/update_groups.kernel.h"
#include "md/engine/core/box_state.kernel.h"

BEGIN_KERNELS

#define CONSTRAINT_GROUP_PARAMETERS GLOBAL const ConstraintGroup *constraint_groups, uint constraint_group_count

typedef struct {
    uint local_indices[MOST_MEMBERS];
    Body body;
} Gathered;

// Loads the geometry and masses of an update group, whose `atoms` are local indices. All loads come before the first
// branch, so that a GPU has them under way at the same time.
FUNCTION Gathered gather_update_group(Shape shape, Atoms atoms, ConstraintGroup update_group) {
    Gathered gathered = ALL_ZERO;
    Members positions;
    FOR_EACH_LINK (link, shape) gathered.body.lengths[link] = update_group.lengths[link];
    FOR_EACH_MEMBER (k, shape) {
        gathered.local_indices[k] = update_group.atoms[k];
        gathered.body.inverse_masses[k] = class_of(atoms, update_group.atoms[k]).inverse_mass;
        positions.of[k] = load(atoms.positions, update_group.atoms[k]);
    }
    FOR_EACH_MEMBER (k, shape) {
        positions.of[k] = positions.of[k] + fold_offset(atoms, update_group.atoms[k]);
        if (k > 0)
            gathered.body.offsets.of[k] = nearest_image(atoms.system_params->box, positions.of[k] - positions.of[0]);
    }
    return gathered;
}

// Adds a force term's array to `Atoms::forces`.
KERNEL void add_term_forces(ATOM_PARAMETERS, GLOBAL const double* term_forces, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    FOR_EACH_ITEM (index, 3 * atoms.count) forces[index] += term_forces[index];
}

FUNCTION void report_broken(Atoms atoms, ConstraintGroup update_group) {
    const uint centre = atoms.tags[update_group.atoms[0]].id;
    atomic_min(&atoms.control->broken_constraint_group, centre);
    report_blown(atoms, centre);
}

// What the threads of a GPU's step tell each other of a member, in local memory.
typedef struct ALIGNED(16) {
    StoredVec3 position;
    double inverse_mass;
    StoredVec3 displacement;
    StoredVec3 velocity;
} MovingMember;

// Scales each constraint group about its centre of mass by the inverse of the box's pending scaling. When all positions
// are then scaled with the box, the group has its shape back, and only its centre of mass has moved.
KERNEL void unscale_constraint_groups(ATOM_PARAMETERS, MOLECULE_PARAMETERS, CONSTRAINT_GROUP_PARAMETERS,
                                      GLOBAL const BoxState* box) {
    if (!is_being_scaled(box)) return;
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (index, constraint_group_count) {
        if (!has_own_member(atoms, molecules, constraint_groups + index)) continue;
        const Shape shape = constraint_groups[index].shape;
        const Gathered own = gather_update_group(shape, atoms, with_local_indices(molecules, constraint_groups[index]));
        const Vec3 centre = mean_by_mass(shape, &own.body, &own.body.offsets);
        FOR_EACH_MEMBER (k, shape) {
            const Vec3 shift = against_scaling(box, own.body.offsets.of[k] - centre);
            store(atoms.positions, own.local_indices[k], load(atoms.positions, own.local_indices[k]) + shift);
        }
    }
}

END_KERNELS
