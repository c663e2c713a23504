// The kernels that move the atoms of a molecular system once all their forces are known.
//
// One thread moves one update group, which is a constraint group or a lone atom (constraints/update_groups.kernel.h),
// and keeps it in registers for the whole step. The formulas are in physics/constraints/group_motion.kernel.h.
// MolecularStep launches these kernels; the CPU takes the step in step_in_passes.cpu.cpp instead.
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

// Draws each atom's random kick from the Langevin bath, while the forces are being found. This is a kernel of its own
// because its code is long: `step_update_groups` would hold a copy of that code for each member of each shape.
KERNEL void draw_random_kicks(ATOM_PARAMETERS, GLOBAL double* random_kicks, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!may_step(atoms)) return;
    const IntegratorParams integrator = *atoms.integrator;
    const Vectors kicks = {random_kicks, atoms.count};
    FOR_EACH_ITEM (atom, atoms.count) {
        const AtomClass atom_class = class_of(atoms, atom);
        if (atom_class.role == ROLE_SITE || is_bystander(atoms, atom)) continue;
        const IntegratorParams own = integrator_for(integrator, atom_class.thermostat_groups);
        store(kicks, atom, random_kick_for(own, atoms.step, atoms.tags[atom].id, atom_class.inverse_mass));
    }
}

// Adds a force term's array to `Atoms::forces`.
KERNEL void add_term_forces(ATOM_PARAMETERS, GLOBAL const double* term_forces, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    FOR_EACH_ITEM (index, 3 * atoms.count) forces[index] += term_forces[index];
}

// What a step reads beside the atoms' own arrays.
typedef struct {
    MoleculeBuffers molecules;
    TermForces terms;
    Vectors random_kicks;  // only under a Langevin bath
} StepInputs;

#define STEP_PARAMETERS TERM_FORCE_PARAMETERS, GLOBAL double* random_kicks
#define STEP_INPUTS                  \
    {                                \
        MOLECULES, TERM_FORCES, {    \
            random_kicks, atom_count \
        }                            \
    }

// Takes one step of one update group, and marks the neighbour lists as stale if a member ends more than half the skin
// from its anchor. Returns whether the constraints were met.
FUNCTION bool step_constraint_group(Shape shape, Atoms atoms, StepInputs inputs, IntegratorParams integrator,
                                    ConstraintGroup update_group) {
    const MoleculeBuffers molecules = inputs.molecules;
    Members velocities;
    Members forces;
    Members random_kicks;
    Members starts;
    Members anchors;
    FOR_EACH_MEMBER (k, shape) {
        starts.of[k] = load(atoms.positions, update_group.atoms[k]);
        anchors.of[k] = load(molecules.anchors, update_group.atoms[k]);
        random_kicks.of[k] = has_bath(integrator) ? load(inputs.random_kicks, update_group.atoms[k]) : vec3(0, 0, 0);
        velocities.of[k] = load(atoms.velocities, update_group.atoms[k]);
        forces.of[k] = force_on(atoms, molecules, inputs.terms, update_group.atoms[k]);
    }
    // An atom with a constraint does not coast. Only collisions need the force kept, and they have no constraints.
    if (shape == LONE_ATOM) {
        forces.of[0] = felt_by(atoms, update_group.atoms[0], forces.of[0]);
        keep_force(atoms, integrator, update_group.atoms[0], forces.of[0]);
    }
    integrator = integrator_of(atoms, integrator, update_group.atoms[0]);
    const Gathered own = gather_update_group(shape, atoms, update_group);
    const ConstraintGroupMove move = take_constraint_group_step(shape, integrator, atoms.is_at_half_step, &own.body,
                                                                &velocities, &forces, &random_kicks);

    bool strays = false;
    FOR_EACH_MEMBER (k, shape) {
        strays |= has_strayed(atoms, move_atom(atoms, integrator, own.local_indices[k], starts.of[k], move.of[k]),
                              anchors.of[k]);
        clear_fixed_point_force(atoms, molecules.fixed_point, own.local_indices[k]);
    }
    if (strays) end_lists(atoms);
    return move.is_constrained;
}

// Turns the shape into a compile-time constant. Each call is inlined as code of its own, with its loops unrolled.
FUNCTION bool step_update_group(Shape shape, Atoms atoms, StepInputs inputs, IntegratorParams integrator,
                                ConstraintGroup update_group) {
    switch (shape) {
        case LONE_ATOM:
            return step_constraint_group(LONE_ATOM, atoms, inputs, integrator, update_group);
        case WATER:
            return step_constraint_group(WATER, atoms, inputs, integrator, update_group);
        case TRIANGLE:
            return step_constraint_group(TRIANGLE, atoms, inputs, integrator, update_group);
        case STAR_1:
            return step_constraint_group(STAR_1, atoms, inputs, integrator, update_group);
        case STAR_2:
            return step_constraint_group(STAR_2, atoms, inputs, integrator, update_group);
        case STAR_3:
            return step_constraint_group(STAR_3, atoms, inputs, integrator, update_group);
        default:
            return step_constraint_group(STAR_4, atoms, inputs, integrator, update_group);
    }
}

// The threads in a group of `step_update_groups`.
enum { MOVE_GROUP = 64 };

// Takes one step of all update groups, if the clock allows it, and moves the clock on.
//
// The launch bounds ask for only four groups of threads on a compute unit, which leaves a thread all the registers that
// it may have. With six, the dhfr27 benchmark takes 2% longer on an H100.
BOUNDED_KERNEL(MOVE_GROUP, 4)
void step_update_groups(ATOM_PARAMETERS, MOLECULE_PARAMETERS, STEP_PARAMETERS, UPDATE_GROUP_PARAMETERS, uint parity) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    const IntegratorParams integrator = *atoms.integrator;
    if (!begin_step(atoms, parity)) return;
    const StepInputs inputs = STEP_INPUTS;
    FOR_EACH_UNEVEN_ITEM (index, layout.starts[SHAPE_COUNT]) {
        Shape shape = LONE_ATOM;
        uint start = 0;
        UNROLLED
        for (Shape later = STAR_1; later < SHAPE_COUNT; ++later) {
            if (index >= layout.starts[later]) shape = later, start = layout.starts[later];
        }
        const ConstraintGroup update_group = update_groups[index];
        if (index - start >= update_group_counts[shape] ||
            step_update_group(shape, atoms, inputs, integrator, update_group))
            continue;
        const uint centre = atoms.tags[update_group.atoms[0]].id;
        atomic_min(&atoms.control->broken_constraint_group, centre);
        report_blown(atoms, centre);
    }
}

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
