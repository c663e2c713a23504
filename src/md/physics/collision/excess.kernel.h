// The excess energy that collisions make in a step with forces, and how it is repaid. docs/theory.md derives it.
//
// `bounce` allows for the forces at the start of the step. Those at its end are not known yet, and by as much as they
// differ, the two half kicks do more or less work on a sphere that has turned than the potential energy pays for.
// That error follows from the impulses and the forces alone, with no potential energy. Each sphere books its part.
// At the start of the next step, the two spheres of a collision repay both parts, by an impulse between them.
#pragma once

#include "md/physics/collision/collision.kernel.h"

BEGIN_KERNELS

// One sphere's account of excess energy.
typedef struct ALIGNED(16) {
    StoredVec3 acceleration;  // at the start of the present step
    uint partner;             // of its last collision in this step, or NO_PARTNER
    uint collisions;          // in this step, up to 255
    double inverse_mass;
    StoredVec3 deferred;  // a change of velocity that is due at the end of the flight; see BOUNCE_IN_TWO_PARTS

    // The sphere owes `energy` plus the dot product of `moment` and its acceleration at the end of the step.
    StoredVec3 moment;  // the sum over this step's impulses of impulse x (time into the step) / 2
    double energy;
} Excess;

// That of a wall, which no force moves.
FUNCTION Excess no_excess() {
    Excess excess = ALL_ZERO;
    excess.partner = NO_PARTNER;
    return excess;
}

// A sphere may defer part of so many impulses in a step. With no limit, one that rattles would pile up deferred speed.
enum { MOST_DEFERRALS = 3 };

// In this step, for a sphere on this leg. A device books a window's collisions only when it closes.
FUNCTION uint collisions_so_far(Excess excess, IN(Leg) leg) {
    return leg.depth > 0 ? leg.ordinal : excess.collisions;
}

// For a collision of two spheres on these legs, with these accounts. `defers` is false under uniform fields, since
// BOUNCE_AT_ONCE is exact there, and for rough spheres.
FUNCTION Forcing forcing_of(Excess own, IN(Leg) own_leg, Excess other, IN(Leg) other_leg, StepTime step, bool defers) {
    const uint earlier = collisions_so_far(own, own_leg);
    const bool may_defer = defers && max(earlier, collisions_so_far(other, other_leg)) < MOST_DEFERRALS;
    const Forcing forcing = {min(earlier + 1, 255U), unpack(own.acceleration) - unpack(other.acceleration), step,
                             may_defer};
    return forcing;
}

// The part of the leg's impulse that is left for the end of the flight. `impulse` is the part in the flight itself, and
// `other` is the partner's account.
FUNCTION Vec3 deferred_impulse(Excess own, Excess other, IN(Leg) leg, Vec3 impulse, StepTime step) {
    const double impulse_squared = dot(impulse, impulse);
    if (leg.rule != BOUNCE_IN_TWO_PARTS || impulse_squared == 0) return vec3(0, 0, 0);
    const double push = dot(impulse, unpack(own.acceleration) - unpack(other.acceleration));
    return (-(step.elapsed + leg.time) * push / ((own.inverse_mass + other.inverse_mass) * impulse_squared)) * impulse;
}

// The account after the collision that starts `leg`.
FUNCTION Excess with_collision(Excess own, Excess other, IN(Leg) leg, Vec3 impulse, Vec3 deferred, StepTime step) {
    const double time = step.elapsed + leg.time;
    const Vec3 moment = (time / 2) * impulse + (step.dt / 2) * deferred;

    // What the pair would owe even if the forces stayed as they are. The lighter sphere takes the larger share.
    const Vec3 relative = unpack(own.acceleration) - unpack(other.acceleration);
    const double of_pair = leg.rule == BOUNCE_PLAIN ? dot(impulse, relative) * (time - step.dt / 2)
                                                    : dot(deferred, relative) * (step.dt - time);
    own.energy += of_pair * own.inverse_mass / (own.inverse_mass + other.inverse_mass);

    // The bounce did not know of the velocity that an earlier one has deferred.
    own.energy += dot(unpack(own.deferred), impulse + deferred);

    // With `moment`, this makes the work of the change in the sphere's force.
    own.energy -= dot(unpack(own.acceleration), moment);
    own.moment = pack(unpack(own.moment) + moment);

    own.deferred = pack(unpack(own.deferred) + own.inverse_mass * deferred);
    own.partner = leg.partner;
    own.collisions = leg.ordinal;
    return own;
}

// The account at the start of a step, when the forces that ended the last one are known. `velocity` is that on the
// step, between its two half kicks.
//
// Spheres that are pressed together and all but at rest, as in a cold pile, gain a little in every step and have no
// motion to repay it from. Left to grow, that debt would freeze them long after they were set free. So none owes more
// than its kinetic energy and that of ten kicks, which a fluid never comes near.
FUNCTION Excess with_new_forces(Excess excess, Vec3 acceleration, Vec3 velocity, double dt) {
    const Vec3 ten_kicks = (10 * dt) * acceleration;
    const double most = (dot(velocity, velocity) + dot(ten_kicks, ten_kicks)) / (2 * excess.inverse_mass);
    excess.energy = min(excess.energy + dot(unpack(excess.moment), acceleration), most);
    excess.moment = pack(vec3(0, 0, 0));
    excess.collisions = 0;
    excess.acceleration = pack(acceleration);
    return excess;
}

// What a sphere's partner must know of it to repay their excess. For a wall it is all zero.
typedef struct {
    StoredVec3 velocity;  // on the step
    double inverse_mass;
    double energy;  // that it owes
} Debtor;

typedef struct {
    Vec3 impulse;  // on the first of the two; the other works out the opposite one
    double energy_left;
} Repayment;

// Changes the speed at which two spheres part along `line`, the way from the other's centre to the first's or a wall's
// normal, so that their kinetic energy falls by what they owe. That speed at most halves or doubles, which nearly
// always suffices. The rest waits for their next collisions.
FUNCTION Repayment repay(Debtor own, Debtor other, Vec3 line) {
    const Vec3 normal = (1 / sqrt(fixed_dot(line, line))) * line;
    const double speed = fixed_dot(normal, unpack(own.velocity) - unpack(other.velocity));
    const double inverse_mass = own.inverse_mass + other.inverse_mass;  // of the pair's reduced mass
    const double kinetic = speed * speed / (2 * inverse_mass);
    const double owed = own.energy + other.energy;
    const double paid = max(-3 * kinetic, min(owed, 0.75 * kinetic));
    const double factor = kinetic > 0 ? sqrt(1 - paid / kinetic) : 1;
    const Repayment repayment = {((factor - 1) * speed / inverse_mass) * normal,
                                 (owed - paid) * own.inverse_mass / inverse_mass};
    return repayment;
}

END_KERNELS
