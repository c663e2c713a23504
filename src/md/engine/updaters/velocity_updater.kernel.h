// The removal of centre-of-mass motion and velocity rescaling on the device, in two launches: one sums the momentum and
// the kinetic energy, and one changes the velocities. physics/integrate/velocity_updates.kernel.h has the formulas.
#pragma once

#include "md/engine/core/atoms.kernel.h"
#include "md/engine/core/reduction.kernel.h"
#include "md/physics/integrate/velocity_updates.kernel.h"

BEGIN_KERNELS

// What the first launch tells the second, beside the sums. The second cannot look at `StepControl::update_steps` for
// itself, since its first thread moves that entry on.
typedef struct {
    RescalingNoise noise;
    int is_due;
} VelocityUpdate;

#define VELOCITY_UPDATE_PARAMETERS                                                                      \
    GLOBAL const VelocityUpdateParams *params, GLOBAL VelocityUpdate *update, GLOBAL MotionSums *parts, \
        uint part_count, uint updater, uint parity

GROUP_KERNEL(SUM_GROUP)
void sum_motion(ATOM_PARAMETERS, VELOCITY_UPDATE_PARAMETERS WITH_LOCAL_MEMORY) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    const bool is_due = atoms.step == control->update_steps[updater] && may_update(control, atoms.step);
    if (is_first_thread()) update->is_due = is_due;
    if (!is_due) return;

    // The launch has one group more than there are parts, so on a GPU the last group is free to draw the noise.
    if (group_index() == group_count() - 1 && thread_in_group() == 0 && falls_on(params->rescalings, atoms.step))
        update->noise = rescaling_noise(*params, atoms.step);

    FOR_EACH_PART(part, part_count) {
        Vec3 momentum = vec3(0, 0, 0);
        double kinetic = 0;
        FOR_EACH_IN_PART (atom, part, part_count, atoms.count) {
            const AtomClass atom_class = class_of(atoms, atom);
            const Vec3 velocity =
                along_axes(updated_axes(*params, atom_class.thermostat_groups), load(atoms.velocities, atom));
            const double mass = is_ghost(atoms, atom) ? 0 : mass_of(atom_class);
            momentum = momentum + mass * velocity;
            kinetic += 0.5 * mass * dot(velocity, velocity);
        }
        const MotionSums sums = {pack(momentum), kinetic};
        STORE_GROUP_SUMS(sums, parts + part);
    }
    leave_together();
}

// Every group adds up the parts for itself, which is quicker than a launch in between.
GROUP_KERNEL(SUM_GROUP)
void update_velocities(ATOM_PARAMETERS, VELOCITY_UPDATE_PARAMETERS WITH_LOCAL_MEMORY) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!update->is_due) return;

    double own[SUMS_AT_ONCE] = {0};
    FOR_EACH_IN_GROUP (part, part_count) {
        UNROLLED
        for (int k = 0; k < NUMBERS_IN(MotionSums); ++k) own[k] += ((GLOBAL const double*)(parts + part))[k];
    }
    LOCAL double* shares = (LOCAL double*)local_memory;
    add_up_in_group(own, NUMBERS_IN(MotionSums), shares);
    const uint n = group_size();
    const MotionSums sums = {pack(vec3(shares[0], shares[n], shares[2 * n])), shares[3 * n]};

    const VelocityMap map = velocity_map(*params, atoms.step, sums, update->noise);
    FOR_EACH_ITEM (atom, atoms.count) {
        const Vec3 velocity = load(atoms.velocities, atom);
        const AtomClass atom_class = class_of(atoms, atom);
        if (atom_class.inverse_mass > 0)
            store(atoms.velocities, atom, mapped(map, updated_axes(*params, atom_class.thermostat_groups), velocity));
    }
    if (is_first_thread()) finish_update(control, updater, next_velocity_update(*params, atoms.step));
    leave_together();
}

END_KERNELS
