// The kernels that integrate and measure a molecular system once all its forces are known.
//
// One thread moves one update group, which is a constraint group or a lone atom (constraints/update_groups.kernel.h),
// and keeps it in registers for the whole step. The formulas are in physics/constraints/group_motion.kernel.h.
// MolecularStep launches these kernels; a CPU that has all the atoms takes the step in step_in_passes.cpu.cpp instead.
#pragma once

#include "md/engine/constraints/update_groups.kernel.h"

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

// Draws each atom's random kick into `Atoms::spare_positions`, and adds its external force to its bonded force. It runs
// after the bonded forces, if there is a bath or an external force. This is a kernel of its own because neither job
// needs the pair forces, and because their code is long: `step_update_groups` would hold a copy of that code for
// each member of each shape.
KERNEL void prepare_moves(ATOM_PARAMETERS, MOLECULE_PARAMETERS, IntegratorParams integrator, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!may_step(atoms)) return;
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (atom, atoms.count) {
        const AtomClass atom_class = class_of(atoms, atom);
        if (atom_class.role == ROLE_SITE) continue;
        store(atoms.spare_positions, atom,
              random_kick_for(integrator, atoms.step, atoms.tags[atom].id, atom_class.inverse_mass));
        if (!integrator.has_external_forces || is_ghost(atoms, atom)) continue;
        const Vec3 force = external_force_on(atoms, atom).force;
        if (has_fixed_point_forces(molecules)) {
            add_fixed_point_force(atoms, molecules.fixed_point, atom, force);
        } else {
            store(molecules.bonded_forces, atom, load(molecules.bonded_forces, atom) + force);
        }
    }
}

// Takes one step of one update group, and marks the neighbour lists as stale if a member ends more than half the skin
// from its anchor. Returns whether the constraints were met.
FUNCTION bool step_constraint_group(Shape shape, Atoms atoms, MoleculeBuffers molecules, IntegratorParams integrator,
                                    ConstraintGroup update_group) {
    Members velocities;
    Members forces;
    Members random_kicks;
    Members starts;
    Members anchors;
    FOR_EACH_MEMBER (k, shape) {
        starts.of[k] = load(atoms.positions, update_group.atoms[k]);
        anchors.of[k] = load(molecules.anchors, update_group.atoms[k]);
        random_kicks.of[k] = has_bath(integrator) ? load(atoms.spare_positions, update_group.atoms[k]) : vec3(0, 0, 0);
        velocities.of[k] = load(atoms.velocities, update_group.atoms[k]);
        forces.of[k] = force_on(atoms, molecules, update_group.atoms[k]);
    }
    // Only collisions need the force kept, and a system with collisions has no constraints.
    if (shape == LONE_ATOM) keep_force(atoms, integrator, update_group.atoms[0], forces.of[0]);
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
FUNCTION bool step_update_group(Shape shape, Atoms atoms, MoleculeBuffers molecules, IntegratorParams integrator,
                                ConstraintGroup update_group) {
    switch (shape) {
        case LONE_ATOM:
            return step_constraint_group(LONE_ATOM, atoms, molecules, integrator, update_group);
        case WATER:
            return step_constraint_group(WATER, atoms, molecules, integrator, update_group);
        case TRIANGLE:
            return step_constraint_group(TRIANGLE, atoms, molecules, integrator, update_group);
        case STAR_1:
            return step_constraint_group(STAR_1, atoms, molecules, integrator, update_group);
        case STAR_2:
            return step_constraint_group(STAR_2, atoms, molecules, integrator, update_group);
        case STAR_3:
            return step_constraint_group(STAR_3, atoms, molecules, integrator, update_group);
        default:
            return step_constraint_group(STAR_4, atoms, molecules, integrator, update_group);
    }
}

// The threads in a group of `step_update_groups`.
enum { MOVE_GROUP = 64 };

// Takes one step of all update groups, if the clock allows it, and moves the clock on.
//
// The launch bounds ask for only four groups of threads on a compute unit, which leaves a thread all the registers that
// it may have. With six, the dhfr27 benchmark takes 2% longer on an H100.
BOUNDED_KERNEL(MOVE_GROUP, 4)
void step_update_groups(ATOM_PARAMETERS, MOLECULE_PARAMETERS, UPDATE_GROUP_PARAMETERS,
                        GLOBAL const uint* constraint_group_led_by, IntegratorParams integrator, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!begin_step(atoms, parity)) return;
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_UNEVEN_ITEM (index, layout.starts[SHAPE_COUNT]) {
        Shape shape = LONE_ATOM;
        uint start = 0;
        UNROLLED
        for (Shape later = STAR_1; later < SHAPE_COUNT; ++later) {
            if (index >= layout.starts[later]) shape = later, start = layout.starts[later];
        }
        const ConstraintGroup update_group = update_groups[index];
        if (index - start >= update_group_counts[shape] ||
            step_update_group(shape, atoms, molecules, integrator, update_group))
            continue;
        const uint centre = atoms.tags[update_group.atoms[0]].id;
        atomic_min(&atoms.control->broken_constraint_group, constraint_group_led_by[centre]);
        report_blown(atoms, centre);
    }
}

// Measures one constraint group, as `measure_atom` does a lone atom: it leaves each member's total force and on-step
// velocity in the spare arrays, and adds to `totals`. A rank counts the external energy of the members that it owns,
// and the sums of the whole group only if it owns the centre.
FUNCTION void measure_members(Atoms atoms, MoleculeBuffers molecules, IntegratorParams integrator,
                              GLOBAL const ConstraintGroup* constraint_group, Totals* totals) {
    const Shape shape = constraint_group->shape;
    const Gathered own = gather_update_group(shape, atoms, with_local_indices(molecules, *constraint_group));
    Members stored;
    Members forces;
    FOR_EACH_MEMBER (k, shape) {
        stored.of[k] = load(atoms.velocities, own.local_indices[k]);
        const Vec3 force = force_on(atoms, molecules, own.local_indices[k]);
        forces.of[k] = is_ghost(atoms, own.local_indices[k])
                           ? with_external(atoms, integrator, own.local_indices[k], force)
                           : measure_external(atoms, integrator, own.local_indices[k], force, &totals->doubled);
    }
    const Members velocities =
        constraint_group_velocities_on_step(shape, integrator, atoms.is_at_half_step, &own.body, &stored, &forces);
    FOR_EACH_MEMBER (k, shape) leave_measured(atoms, own.local_indices[k], forces.of[k], velocities.of[k]);

    if (is_ghost(atoms, own.local_indices[0])) return;
    const ConstraintGroupSums sums = measure_constraint_group(shape, &own.body, &velocities, &forces);
    totals->doubled.of[SUM_KINETIC] += 2 * sums.kinetic;
    totals->doubled.of[SUM_FORCE_SQUARES] += 2 * sums.force_squares;
    add_tensor(&totals->constraint_group_virial, sums.constraint_group_virial);
    add_tensor(&totals->constraint_group_motion, sums.constraint_group_motion);
    add_tensor(&totals->centre_forces, sums.centre_forces);
}

// Ends a measurement, with the kinetic energy and the other sums that need the total forces: first over the constraint
// groups, then over the lone atoms and virtual sites.
KERNEL void measure_constraint_groups(ATOM_PARAMETERS, MOLECULE_PARAMETERS, CONSTRAINT_GROUP_PARAMETERS,
                                      IntegratorParams integrator, GLOBAL Totals* parts) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (part, PART_COUNT) {
        Totals totals = parts[part];
        FOR_EACH_IN_PART (index, part, constraint_group_count) {
            if (has_own_member(atoms, molecules, constraint_groups + index))
                measure_members(atoms, molecules, integrator, constraint_groups + index, &totals);
        }
        FOR_EACH_IN_PART (atom, part, atoms.count) {
            const uint role = class_of(atoms, atom).role;
            if (role == ROLE_MEMBER || is_ghost(atoms, atom)) continue;
            measure_atom(atoms, integrator, atom, force_on(atoms, molecules, atom), &totals.doubled);
            if (role == ROLE_SITE) leave_measured(atoms, atom, vec3(0, 0, 0), vec3(0, 0, 0));
            const Vec3 force = load(atoms.spare_positions, atom);
            add_product(&totals.centre_forces, class_of(atoms, atom).inverse_mass * force, force);
        }
        parts[part] = totals;
    }
}

// Scales each constraint group about its centre of mass by 1 / `factors`. When a barostat then scales all positions by
// `factors`, the group has its shape back, and only its centre of mass has moved.
KERNEL void unscale_constraint_groups(ATOM_PARAMETERS, MOLECULE_PARAMETERS, CONSTRAINT_GROUP_PARAMETERS,
                                      StoredVec3 factors) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    const Vec3 squeeze = vec3(1 / factors.x - 1, 1 / factors.y - 1, 1 / factors.z - 1);
    FOR_EACH_ITEM (index, constraint_group_count) {
        if (!has_own_member(atoms, molecules, constraint_groups + index)) continue;
        const Shape shape = constraint_groups[index].shape;
        const Gathered own = gather_update_group(shape, atoms, with_local_indices(molecules, constraint_groups[index]));
        const Vec3 centre = mean_by_mass(shape, &own.body, &own.body.offsets);
        FOR_EACH_MEMBER (k, shape) {
            const Vec3 shift = scaled_by(own.body.offsets.of[k] - centre, squeeze);
            store(atoms.positions, own.local_indices[k], load(atoms.positions, own.local_indices[k]) + shift);
        }
    }
}

END_KERNELS
