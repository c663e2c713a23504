// One step of one atom.
//
// Velocity Verlet ends a step with a half kick from the new forces, and starts the next with a half kick from the same
// forces. So a step here takes the forces once: it pays the half kick that the step before still owes, and leaves its
// own last half kick owed. A stored velocity is therefore half a step behind, if `is_at_half_step`.
#pragma once

#include "kernel/dialect.h"
#include "md/physics/random.kernel.h"

BEGIN_KERNELS

// The letters give the order of kicks (B), drifts (A) and the bath (O). Collisions need the drift in one piece.
enum { SCHEME_VERLET = 0, SCHEME_BAOAB = 1, SCHEME_EULER = 2, SCHEME_OBAB = 3 };

typedef struct {
    double dt;
    double velocity_decay;  // exp(-friction dt)
    double noise_variance;  // kT (1 - velocity_decay^2), for unit mass
    double longest_jump;    // an atom that goes further in one step has blown up
    uint64 seed;
    int scheme;
    int flat;                 // two dimensions
    int has_external_forces;  // there are fields or Lennard-Jones walls
    int keeps_forces;         // for the collisions that follow the kick
} IntegratorParams;

typedef struct {
    Vec3 displacement;
    Vec3 velocity;  // as stored
} Move;

// The velocity on a step, from the stored one and the acceleration on that step. Euler steps never leave a kick owed.
FUNCTION Vec3 velocity_on_step(IntegratorParams integrator, bool is_at_half_step, Vec3 stored, Vec3 acceleration) {
    return stored + (is_at_half_step && integrator.scheme != SCHEME_EULER ? 0.5 * integrator.dt : 0.0) * acceleration;
}

FUNCTION bool has_bath(IntegratorParams integrator) {
    return integrator.scheme == SCHEME_BAOAB || integrator.scheme == SCHEME_OBAB;
}

// What the bath adds to an atom's velocity, beside its friction.
FUNCTION Vec3 random_kick_for(IntegratorParams integrator, int64 step, uint id, double inverse_mass) {
    if (!has_bath(integrator)) return vec3(0, 0, 0);
    Vec3 random_kick =
        sqrt(integrator.noise_variance * inverse_mass) * normal_noise(integrator.seed, NOISE_FOR_THERMOSTAT, step, id);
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

// False for a displacement that is not finite, too.
FUNCTION bool is_sound(IntegratorParams integrator, Move move) {
    return dot(move.displacement, move.displacement) < integrator.longest_jump * integrator.longest_jump;
}

END_KERNELS
