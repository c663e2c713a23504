// One step of one atom.
//
// Velocity Verlet ends a step with a half kick from the new forces, and starts the next with a half kick from the same
// forces. So a step here takes the forces once: it pays the half kick that the step before still owes, and leaves its
// own last half kick owed. A stored velocity is therefore half a step behind, if `owes_kick`.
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
    int flat;           // two dimensions
    int feels_outside;  // there are fields or Lennard-Jones walls
    int keeps_forces;   // for the collisions that follow the kick
} Motion;

typedef struct {
    Vec3 displacement;
    Vec3 velocity;  // as stored
} Move;

// The velocity on a step, from the stored one and the acceleration on that step. Euler steps never leave a kick owed.
FUNCTION Vec3 velocity_on_step(Motion motion, bool owes_kick, Vec3 stored, Vec3 acceleration) {
    return stored + (owes_kick && motion.scheme != SCHEME_EULER ? 0.5 * motion.dt : 0.0) * acceleration;
}

FUNCTION bool has_bath(Motion motion) {
    return motion.scheme == SCHEME_BAOAB || motion.scheme == SCHEME_OBAB;
}

// What the bath adds to an atom's velocity, beside its friction.
FUNCTION Vec3 jolt_for(Motion motion, int64 step, uint id, double inverse_mass) {
    if (!has_bath(motion)) return vec3(0, 0, 0);
    Vec3 jolt = sqrt(motion.noise_variance * inverse_mass) * normal_noise(motion.seed, NOISE_FOR_THERMOSTAT, step, id);
    if (motion.flat) jolt.z = 0;
    return jolt;
}

FUNCTION Move take_step(Motion motion, bool owes_kick, double inverse_mass, Vec3 stored, Vec3 force, Vec3 jolt) {
    const Vec3 acceleration = inverse_mass * force;
    const Vec3 velocity = velocity_on_step(motion, owes_kick, stored, acceleration);
    Move move;
    if (motion.scheme == SCHEME_EULER) {
        move.displacement = motion.dt * velocity;
        move.velocity = velocity + motion.dt * acceleration;
        return move;
    }

    const Vec3 kicked = velocity + (0.5 * motion.dt) * acceleration;
    move.velocity = kicked;
    move.displacement = motion.dt * kicked;
    if (motion.scheme == SCHEME_VERLET) return move;

    if (motion.scheme == SCHEME_BAOAB) {
        move.velocity = motion.velocity_decay * kicked + jolt;
        move.displacement = (0.5 * motion.dt) * (kicked + move.velocity);
    } else {
        move.velocity = motion.velocity_decay * velocity + jolt + (0.5 * motion.dt) * acceleration;
        move.displacement = motion.dt * move.velocity;
    }
    return move;
}

// False for a displacement that is not finite, too.
FUNCTION bool is_sound(Motion motion, Move move) {
    return dot(move.displacement, move.displacement) < motion.longest_jump * motion.longest_jump;
}

END_KERNELS
