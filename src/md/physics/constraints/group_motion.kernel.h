// One time step of one constraint group: the integrator of integrate/integrator.kernel.h under the constraints of
// constraints.kernel.h. A lone atom gets exactly the unconstrained step. Stored velocities are half a step behind the
// positions (leapfrog) if `is_at_half_step`.
//
// RATTLE ends a step by projecting the velocities, with impulses along the links (the constrained bonds). The next step
// starts with impulses along the same links, which take the projection's place. So a Verlet step solves only for the
// positions, and velocities are projected only when on-step velocities are asked for.
//
// A Langevin step is the "middle" scheme (Zhang, Liu, Yan, Tuckerman and Liu, J. Phys. Chem. A 123, 6056). The bath
// must not act along the links, so its change to the velocities is projected, which costs one more linear solve.
#pragma once

#include "md/physics/constraints/constraints.kernel.h"
#include "md/physics/integrate/integrator.kernel.h"

BEGIN_KERNELS

typedef struct {
    Move of[MOST_MEMBERS];
    bool is_constrained;  // false if the constraints could not be met
} ConstraintGroupMove;

// An atom ends the drift with its mean velocity, displacement / dt, plus a gain, which is half of the bath's change to
// its velocity. The displacements are constrained and the gains projected, and the two give the new velocities. `rate`
// is 1 / dt.
FUNCTION Vec3 gain_in(IntegratorParams integrator, double rate, Move move) {
    return integrator.scheme != SCHEME_VERLET ? move.velocity - rate * move.displacement : vec3(0, 0, 0);
}

FUNCTION Move joined_move(double rate, Vec3 displacement, Vec3 gain) {
    const Move move = {displacement, rate * displacement + gain};
    return move;
}

// Corrects `move`, which holds the moves that the members would make if they were free, so that it keeps the
// constraints.
FUNCTION ConstraintGroupMove constrain_step(Shape shape, IntegratorParams integrator, const Body* body,
                                            ConstraintGroupMove move) {
    const double rate = fast_divide(1, integrator.dt);
    const bool has_gains = integrator.scheme != SCHEME_VERLET;
    Members displacements;
    Members gains;
    FOR_EACH_MEMBER (k, shape) {
        displacements.of[k] = move.of[k].displacement;
        gains.of[k] = gain_in(integrator, rate, move.of[k]);
    }
    if (has_gains) project_velocities(shape, body, &gains);
    move.is_constrained = constrain_moves(shape, body, &displacements);
    FOR_EACH_MEMBER (k, shape) move.of[k] = joined_move(rate, displacements.of[k], gains.of[k]);
    return move;
}

FUNCTION ConstraintGroupMove take_constraint_group_step(Shape shape, IntegratorParams integrator, bool is_at_half_step,
                                                        const Body* body, const Members* stored, const Members* forces,
                                                        const Members* random_kicks) {
    ConstraintGroupMove move;
    move.is_constrained = true;
    FOR_EACH_MEMBER (k, shape) {
        move.of[k] = take_step(integrator, is_at_half_step, body->inverse_masses[k], stored->of[k], forces->of[k],
                               random_kicks->of[k]);
    }
    if (shape == LONE_ATOM) return move;
    return constrain_step(shape, integrator, body, move);
}

// The members' velocities at the time of their positions, from the stored velocities and the forces at those positions.
// Unless `is_at_half_step`, they are the stored velocities, bit for bit.
FUNCTION Members constraint_group_velocities_on_step(Shape shape, IntegratorParams integrator, bool is_at_half_step,
                                                     const Body* body, const Members* stored, const Members* forces) {
    Members velocities;
    FOR_EACH_MEMBER (k, shape) {
        velocities.of[k] =
            velocity_on_step(integrator, is_at_half_step, stored->of[k], body->inverse_masses[k] * forces->of[k]);
    }
    if (is_at_half_step) project_velocities(shape, body, &velocities);
    return velocities;
}

typedef struct {
    double xx, yy, zz, xy, xz, yz;
} Symmetric;

// Adds the symmetric part of the outer product a (x) b to `sum`.
FUNCTION void add_product(Symmetric* sum, Vec3 a, Vec3 b) {
    sum->xx += a.x * b.x;
    sum->yy += a.y * b.y;
    sum->zz += a.z * b.z;
    sum->xy += 0.5 * (a.x * b.y + a.y * b.x);
    sum->xz += 0.5 * (a.x * b.z + a.z * b.x);
    sum->yz += 0.5 * (a.y * b.z + a.z * b.y);
}

// One constraint group's contribution to the fields of md::Measurement that have these names; model/engine.hpp defines
// them.
typedef struct {
    double kinetic;
    double force_squares;
    Symmetric constraint_group_virial;
    Symmetric constraint_group_motion;
    Symmetric centre_forces;
} ConstraintGroupSums;

// An atom's offset, velocity and acceleration under the constraints; or those of the centre of mass of its group.
typedef struct {
    Vec3 position;
    Vec3 velocity;
    Vec3 acceleration;
} Motion;

// Adds one atom of a group to `sums`.
FUNCTION void add_member(ConstraintGroupSums* sums, double inverse_mass, Vec3 force, Motion own, Motion centre) {
    const double mass = inverse_mass > 0 ? 1 / inverse_mass : 0;
    const Vec3 inner_velocity = own.velocity - centre.velocity;
    sums->kinetic += 0.5 * mass * dot(own.velocity, own.velocity);
    sums->force_squares += mass * dot(own.acceleration, own.acceleration);
    add_product(&sums->centre_forces, mass * centre.acceleration, centre.acceleration);
    add_product(&sums->constraint_group_virial, centre.position - own.position, force);
    add_product(&sums->constraint_group_motion, mass * inner_velocity, inner_velocity);
}

// `velocities` must be on the step, as `constraint_group_velocities_on_step` gives them, and not at the half step.
FUNCTION ConstraintGroupSums measure_constraint_group(Shape shape, const Body* body, const Members* velocities,
                                                      const Members* forces) {
    Members accelerations;
    FOR_EACH_MEMBER (k, shape) accelerations.of[k] = body->inverse_masses[k] * forces->of[k];
    project_velocities(shape, body, &accelerations);

    const Motion centre = {mean_by_mass(shape, body, &body->offsets), mean_by_mass(shape, body, velocities),
                           mean_by_mass(shape, body, &accelerations)};
    ConstraintGroupSums sums = ALL_ZERO;
    FOR_EACH_MEMBER (k, shape) {
        const Motion own = {body->offsets.of[k], velocities->of[k], accelerations.of[k]};
        add_member(&sums, body->inverse_masses[k], forces->of[k], own, shape == LONE_ATOM ? own : centre);
    }
    return sums;
}

END_KERNELS
