// One time step of one unconstrained atom, for the engine and the reference alike.
//
// Velocity Verlet ends a step with a half kick from the new forces, and starts the next with a half kick from the same
// forces. So a step here takes the forces once, as leapfrog does: it applies the closing half kick of the step before,
// and leaves its own closing half kick to the next. A stored velocity is therefore half a step behind its position, if
// `is_at_half_step`. That flag is false at the start and after the velocities have been synchronised.
#pragma once

#include "kernel/dialect.h"
#include "md/physics/integrate/ramp.kernel.h"
#include "md/physics/random.kernel.h"

BEGIN_KERNELS

// BAOAB and OBAB are Langevin schemes, whose letters give the order of kicks (B), drifts (A) and the bath (O). OBAB is
// for systems with collisions, which need the drift in one piece.
enum { SCHEME_VERLET = 0, SCHEME_BAOAB = 1, SCHEME_EULER = 2, SCHEME_OBAB = 3 };

typedef struct {
    double dt;
    double velocity_decay;    // exp(-friction dt)
    StepRamp noise_variance;  // kT (1 - velocity_decay^2), for unit mass
    double longest_jump;      // an atom that goes further in one step has blown up
    uint64 seed;
    int scheme;
    int flat;                 // the system is two-dimensional, so the bath leaves z alone
    int has_external_forces;  // there are fields, Lennard-Jones walls or atoms that coast
    int keeps_forces;         // a step stores each atom's total force, for the collisions that follow the kick
    uint thermostat_group;    // as in md::Dynamics
} IntegratorParams;

typedef struct {
    Vec3 displacement;
    Vec3 velocity;  // to be stored: without the closing half kick
} Move;

// The velocity at the time of the position, from the stored velocity and the acceleration at that position. Euler's
// scheme has no half kicks, so its stored velocities are always on the step.
FUNCTION Vec3 velocity_on_step(IntegratorParams integrator, bool is_at_half_step, Vec3 stored, Vec3 acceleration) {
    return stored + (is_at_half_step && integrator.scheme != SCHEME_EULER ? 0.5 * integrator.dt : 0.0) * acceleration;
}

FUNCTION bool has_bath(IntegratorParams integrator) {
    return integrator.scheme == SCHEME_BAOAB || integrator.scheme == SCHEME_OBAB;
}

// Whether a thermostat that is confined to `group` acts on an atom that is in `groups`; see
// md::System::thermostat_groups.
FUNCTION bool is_in_thermostat(uint group, uint groups) {
    return (groups & group) == group;
}

// The integrator as an atom in these thermostat groups has it. Outside the bath there is no friction, and so no noise.
FUNCTION IntegratorParams integrator_for(IntegratorParams integrator, uint groups) {
    if (!is_in_thermostat(integrator.thermostat_group, groups)) integrator.velocity_decay = 1;
    return integrator;
}

// The random kick that the Langevin bath adds to an atom's velocity, beside its friction. It depends on the seed, the
// step and the atom's id, and so not on the order of the atoms or on which rank has them.
FUNCTION Vec3 random_kick_for(IntegratorParams integrator, int64 step, uint id, double inverse_mass) {
    if (!has_bath(integrator) || integrator.velocity_decay == 1) return vec3(0, 0, 0);
    const double variance = value_at(integrator.noise_variance, step) * inverse_mass;
    Vec3 random_kick = sqrt(variance) * normal_noise(integrator.seed, NOISE_FOR_THERMOSTAT, step, id);
    if (integrator.flat) random_kick.z = 0;
    return random_kick;
}

FUNCTION Move take_step(IntegratorParams integrator, bool is_at_half_step, double inverse_mass, Vec3 stored, Vec3 force,
                        Vec3 random_kick) {
    const Vec3 acceleration = inverse_mass * force;
    const Vec3 velocity = velocity_on_step(integrator, is_at_half_step, stored, acceleration);
    Move move;
    if (integrator.scheme == SCHEME_EULER) {
        move.displacement = integrator.dt * velocity;
        move.velocity = velocity + integrator.dt * acceleration;
        return move;
    }

    const Vec3 kicked = velocity + (0.5 * integrator.dt) * acceleration;
    move.velocity = kicked;
    move.displacement = integrator.dt * kicked;
    if (integrator.scheme == SCHEME_VERLET) return move;

    if (integrator.scheme == SCHEME_BAOAB) {
        move.velocity = integrator.velocity_decay * kicked + random_kick;
        move.displacement = (0.5 * integrator.dt) * (kicked + move.velocity);
    } else {
        move.velocity = integrator.velocity_decay * velocity + random_kick + (0.5 * integrator.dt) * acceleration;
        move.displacement = integrator.dt * move.velocity;
    }
    return move;
}

// Whether a move is shorter than `longest_jump`. The comparison is false for a displacement that is not finite, too.
FUNCTION bool is_sound(IntegratorParams integrator, Move move) {
    return dot(move.displacement, move.displacement) < integrator.longest_jump * integrator.longest_jump;
}

END_KERNELS
