// Small kernels that every engine runs between steps: they synchronise or scale the velocities, scale the box, step
// from measured forces, add up partial sums, and copy arrays into input order for the host.
#pragma once

#include "md/engine/core/atom_step.kernel.h"
#include "md/engine/core/box_state.kernel.h"
#include "md/engine/core/reduction.kernel.h"

BEGIN_KERNELS

// Synchronises the velocities: those at the full step, which a measurement has left, replace the
// stored ones at the half step.
KERNEL void finish_half_kick(ATOM_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) store(atoms.velocities, atom, load(on_step_velocities(atoms), atom));
}

// Partial sums of the momentum of the stored velocities, for the host to add up.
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

// Scales the positions by the factors that the box is about to be scaled by. The half kick that leapfrog velocities
// lack belongs to the forces before the scaling, so they are synchronised too; a measurement must just have been made.
KERNEL void scale_positions(ATOM_PARAMETERS, GLOBAL const BoxState* box) {
    if (!is_being_scaled(box)) return;
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        store(atoms.positions, atom, scaled_by(load(atoms.positions, atom), unpack(box->scaling)));
        if (atoms.is_at_half_step) store(atoms.velocities, atom, load(on_step_velocities(atoms), atom));
    }
}

// Applies the box's pending scaling, if any, and works out the geometry that the other kernels read. This one kernel
// serves a barostat's move and a new or restored box alike, so that a restart gets the same bits.
KERNEL void renew_box(GLOBAL StepControl* control, GLOBAL BoxState* box, GLOBAL SystemParams* system_params) {
    if (!is_first_thread()) return;
    const bool is_scaled = is_being_scaled(box);
    const Vec3 factors = unpack(box->scaling);
    const Vec3 ones = vec3(1, 1, 1);
    GLOBAL BoxShape* shape = &box->shape;
    for (int axis = 0; axis < 3; ++axis) shape->vectors[axis] = pack(scaled_by(unpack(shape->vectors[axis]), factors));
    shape->since_start = pack(scaled_by(unpack(shape->since_start), factors));
    shape->since_plan = pack(scaled_by(unpack(shape->since_plan), factors));
    if (is_scaled && box->scaling_kind == SCALE_BACK) *shape = box->before_trial;
    box->scaling = pack(ones);

    const Lattice lattice =
        scaled_lattice(shape->vectors, ones, vec3(box->periodic[0], box->periodic[1], box->periodic[2]));
    const double half_skin = half_skin_in(box, *shape);
    system_params->box = lattice;
    system_params->volume = fabs(dot(unpack(lattice.a), cross(unpack(lattice.b), unpack(lattice.c))));
    system_params->periods = scaled_lattice(box->planned_torus, unpack(shape->since_plan), ones);
    system_params->box_scale = shape->since_start;
    system_params->half_skin = half_skin;
    system_params->half_skin_squared = box->has_lists ? (float)(half_skin * half_skin) : INFINITY;
    system_params->folded = box->is_folded;
    control->atoms_were_moved = is_scaled;
    if (!is_scaled) return;

    control->box_changes += 1;
    control->first_step = control->step[0];
    if (box->has_cells && box->scaling_kind == SCALE_FOR_GOOD) control->stale_step = control->step[0];
    if (!suits_plan(box)) control->plan_wanted = 1;
}

// The step of a system whose integrator is otherwise fused into the pair kernel, under the total forces that a
// measurement has left. It is a step attempt of parity 0.
KERNEL void step_from_measurement(ATOM_PARAMETERS, GLOBAL double* anchors) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!begin_step(atoms, 0)) return;
    const Vectors anchor_vectors = {anchors, atoms.count};
    FOR_EACH_ITEM (atom, atoms.count) {
        const Vec3 position = step_under(atoms, *atoms.integrator, atom, load(atoms.forces, atom));
        if (has_strayed(atoms, position, load(anchor_vectors, atom))) end_lists(atoms);
    }
}

// Brings the clock back to its first counter, after an odd number of step attempts.
KERNEL void even_out_clock(GLOBAL StepControl* control) {
    if (is_first_thread()) control->step[0] = control->step[1];
}

// Sets `flag` if another step batch has work. The steps go no further than to an update by one of `stopping_updaters`.
KERNEL void ask_for_steps(GLOBAL const StepControl* control, uint stopping_updaters, GLOBAL uint* flag) {
    if (!is_first_thread()) return;
    const int64 step = control->step[0];
    const bool has_steps_left =
        step < min(control->target_step, control->pause_step) && !is_update_due(control, stopping_updaters);
    *flag = (has_steps_left || control->stale_step <= step) && !has_overflowed(control) && !has_failed(control);
}

KERNEL void ask_for_observation(GLOBAL const StepControl* control, uint observing_updaters, GLOBAL uint* flag) {
    if (is_first_thread()) *flag = wants_observation(control, observing_updaters);
}

// Ends the work of an observer's updater, which acts at the multiples of `interval`.
KERNEL void finish_observation(GLOBAL StepControl* control, uint updater, int64 interval) {
    const Interval multiples = {0, interval};
    if (is_first_thread()) finish_update(control, updater, next_step_of(multiples, control->step[0]));
}

KERNEL void ask_for_measurement(GLOBAL const StepControl* control, uint measuring_updaters, GLOBAL uint* flag) {
    if (is_first_thread())
        *flag = wants_measurement(control, measuring_updaters) && control->step[0] <= control->pause_step;
}

// Adds up `part_count` rows of `width` numbers, and stores the sums in `totals` from index `first` on. A group takes
// SUMS_AT_ONCE columns.
GROUP_KERNEL(SUM_GROUP)
void add_up_partial_sums(GLOBAL const double* parts, uint part_count, int width, GLOBAL double* totals,
                         int first WITH_LOCAL_MEMORY) {
    FOR_EACH_PART(block, (uint)(width + SUMS_AT_ONCE - 1) / SUMS_AT_ONCE) {
        const int column = (int)block * SUMS_AT_ONCE;
        double sums[SUMS_AT_ONCE] = {0};
        FOR_EACH_IN_GROUP (part, part_count) {
            UNROLLED
            for (int k = 0; k < SUMS_AT_ONCE; ++k) sums[k] += parts[part * width + min(column + k, width - 1)];
        }
        store_group_sums(sums, min(width - column, (int)SUMS_AT_ONCE), (LOCAL double*)local_memory,
                         totals + first + column);
    }
}

// An atom's index in a frame for the host, which on one rank is its id. A rank among several has no space in its frames
// for all ids, so they go by local index, and the host reorders them (DeviceAtoms::by_id).
FUNCTION uint index_in_frame(Atoms atoms, uint atom) {
    return atoms.system_params->is_split ? atom : atoms.tags[atom].id;
}

KERNEL void copy_by_id(ATOM_PARAMETERS, GLOBAL double* numbers, GLOBAL StoredVec3* by_id) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const Vectors vectors = {numbers, atoms.count};
    FOR_EACH_ITEM (atom, atoms.count) by_id[index_in_frame(atoms, atom)] = pack(load(vectors, atom));
}

// Replaces an atom's state, with an unwrapped position.
FUNCTION void put_atom(Atoms atoms, uint atom, Vec3 position, Vec3 velocity) {
    const Index3 no_image = {0, 0, 0};
    store(atoms.positions, atom, position);
    store(atoms.velocities, atom, velocity);
    atoms.images[atom] = no_image;
}

// These two take arrays by id, and keep the atoms' local order. They are only for one rank.
KERNEL void put_at_rest(ATOM_PARAMETERS, GLOBAL const StoredVec3* positions) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) put_atom(atoms, atom, unpack(positions[atoms.tags[atom].id]), vec3(0, 0, 0));
}

KERNEL void put_in_motion(ATOM_PARAMETERS, GLOBAL const StoredVec3* positions, GLOBAL const StoredVec3* held_velocities,
                          double velocity_factor) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        const uint id = atoms.tags[atom].id;
        put_atom(atoms, atom, unpack(positions[id]), velocity_factor * unpack(held_velocities[id]));
    }
}

KERNEL void copy_on_step_velocities(ATOM_PARAMETERS, GLOBAL StoredVec3* by_id) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) by_id[index_in_frame(atoms, atom)] = pack(load(on_step_velocities(atoms), atom));
}

KERNEL void unwrap_by_id(ATOM_PARAMETERS, GLOBAL StoredVec3* by_id) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) by_id[index_in_frame(atoms, atom)] = pack(unwrapped_position(atoms, atom));
}

END_KERNELS
