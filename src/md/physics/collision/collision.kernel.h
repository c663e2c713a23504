// Smooth hard spheres in straight flight: when they meet, and how they part. events.kernel.h adds the other kinds of
// event.
//
// Both atoms of a pair may work out their collision on their own. They get the same bits for its time, because every
// step below only changes sign when the two are swapped.
#pragma once

#include "kernel/dialect.h"
#include "md/physics/external/external_forces.kernel.h"

BEGIN_KERNELS

#define NO_TIME 1e300

// A wall's id as a partner is this plus its index.
#define FIRST_WALL_ID 0xFFFFFF00U
#define NO_PARTNER 0xFFFFFFFFU

FUNCTION bool is_wall(uint partner) {
    return partner >= FIRST_WALL_ID;
}

// A collision is elastic if it comes so soon after the last one of either partner that the two, at their present
// speed of approach, would have closed less than this share of their contact distance. That ends inelastic collapse.
#define LEAST_FLIGHT 1e-4

// A gap or a speed of approach this small, against the numbers that it is the difference of, is round-off.
#define ROUND_OFF 2e-15

// Collisions happen in the order of these, member by member.
typedef struct {
    double time;
    uint depth;  // 1, or one more than that of a collision at the very same time that led to this one
    uint low_id;
    uint high_id;
} Moment;

// With no branches, which a GPU would wait for.
FUNCTION bool is_before(Moment a, Moment b) {
    const bool by_ids = (a.low_id < b.low_id) | ((a.low_id == b.low_id) & (a.high_id < b.high_id));
    const bool by_depth = (a.depth < b.depth) | ((a.depth == b.depth) & by_ids);
    return (a.time < b.time) | ((a.time == b.time) & by_depth);
}

FUNCTION Moment moment_of(double time, uint depth, uint id, uint partner) {
    const Moment moment = {time, depth, min(id, partner), max(id, partner)};
    return moment;
}

FUNCTION Moment no_moment() {
    return moment_of(NO_TIME, 0, 0, 0);
}

// How a bounce allows for the forces on the two spheres; see `bounce`.
enum { BOUNCE_PLAIN, BOUNCE_AT_ONCE, BOUNCE_IN_TWO_PARTS };

// A stretch of straight flight. It starts with a collision, or else at time 0 with depth 0.
typedef struct ALIGNED(16) {
    double time;
    ushort depth;           // a chain is reported as a jam long before this overflows
    unsigned char rule;     // of the bounce that starts it
    unsigned char ordinal;  // under forces: 1 if that is the sphere's first in this step, and so on up to 255
    uint partner;           // by id
    StoredVec3 position;
    StoredVec3 velocity;
} Leg;

FUNCTION Leg first_leg(Vec3 position, Vec3 velocity) {
    const Leg leg = {0, 0, BOUNCE_PLAIN, 0, 0, pack(position), pack(velocity)};
    return leg;
}

FUNCTION Moment start_of(IN(Leg) leg, uint id) {
    return moment_of(leg.time, leg.depth, id, leg.partner);
}

FUNCTION Vec3 position_at(IN(Leg) leg, double time) {
    const double flown = time - leg.time;
    return vec3(multiply_add(flown, leg.velocity.x, leg.position.x),
                multiply_add(flown, leg.velocity.y, leg.position.y),
                multiply_add(flown, leg.velocity.z, leg.position.z));
}

// With its roundings spelled out, so that the compiler cannot give two copies different ones.
FUNCTION double fixed_dot(Vec3 a, Vec3 b) {
    return multiply_add(a.x, b.x, multiply_add(a.y, b.y, a.z * b.z));
}

FUNCTION double taxicab_length(StoredVec3 v) {
    return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

// What a sphere carries from one collision to the next, beside its position and its velocity. Only rough spheres, wells
// and thermal walls need it.
typedef struct ALIGNED(32) {
    StoredVec3 spin;  // the angular velocity

    // The partner with which it last crossed the edge of a well, or NO_PARTNER, and the level that this left them on;
    // see wells.kernel.h.
    uint crossed_with;
    ushort level;

    ushort thermal_hits;  // of thermal walls, so that each draws other random numbers; it may wrap round
} InternalState;

typedef struct {
    Leg leg;
    double radius;
    uint id;
    uint type;                          // only with wells
    GLOBAL const InternalState* state;  // on this leg; only if the system needs it
} Sphere;

// All cores may swell or shrink at a steady rate during a step, as in Lubachevsky and Stillinger's compression. At the
// time t of the legs, a radius is `scale + rate t` times its own.
typedef struct {
    double scale;
    double rate;
} Growth;

FUNCTION double scale_at(Growth growth, double time) {
    return growth.rate == 0 ? 1 : multiply_add(growth.rate, time, growth.scale);
}

FUNCTION Moment moment_after(IN(Leg) a, IN(Leg) b, double time, uint id, uint partner) {
    return moment_of(time, 1 + max(a.time == time ? a.depth : 0U, b.time == time ? b.depth : 0U), id, partner);
}

// Two spheres from the later start of their legs, with the other at the image that `shift` leads to.
typedef struct {
    double start;
    double closing;           // -r . v
    double distance_squared;  // r^2
    double speed_squared;     // v^2
} Approach;

FUNCTION Approach approach_of(IN(Sphere) own, IN(Sphere) other, Vec3 shift) {
    const double start = max(own.leg.time, other.leg.time);
    const Vec3 r = position_at(own.leg, start) - position_at(other.leg, start) - shift;
    const Vec3 v = unpack(own.leg.velocity) - unpack(other.leg.velocity);
    const Approach approach = {start, -fixed_dot(r, v), fixed_dot(r, r), fixed_dot(v, v)};
    return approach;
}

FUNCTION Moment meeting_before(IN(Sphere) own, IN(Sphere) other, double time, double horizon) {
    return time < horizon ? moment_after(own.leg, other.leg, time, own.id, other.id) : no_moment();
}

// When the two come within `contact` of each other, if that is before `horizon`. Those that are so near already, and
// approach, do so at once.
FUNCTION Moment close_in(IN(Sphere) own, IN(Sphere) other, Approach approach, double contact, double horizon) {
    const double start = approach.start;
    const double closing = approach.closing;
    const double excess = multiply_add(-contact, contact, approach.distance_squared);
    const bool may_meet = (closing > 0) & (excess <= 2.001 * closing * (horizon - start));  // most pairs fail this
    if (!may_meet) return no_moment();

    // The earlier root of |r + v t|^2 = contact^2 is excess / (closing + root), which suffers no cancellation.
    const double discriminant = multiply_add(-approach.speed_squared, excess, closing * closing);
    const double least_closing =
        ROUND_OFF * contact * (taxicab_length(own.leg.velocity) + taxicab_length(other.leg.velocity));
    if (discriminant < 0 || closing <= least_closing) return no_moment();

    const double extent = contact + (taxicab_length(own.leg.position) + taxicab_length(other.leg.position));
    const bool touch = excess <= 2 * ROUND_OFF * contact * extent;
    return meeting_before(own, other, touch ? start : start + excess / (closing + sqrt(discriminant)), horizon);
}

// When two cores meet, if that is before `horizon`.
FUNCTION Moment meet_core(IN(Sphere) own, IN(Sphere) other, Approach approach, Growth growth, double horizon) {
    const double radii = own.radius + other.radius;
    if (growth.rate == 0) return close_in(own, other, approach, radii, horizon);

    // With a contact distance of c + s t, the equation is the same quadratic with other coefficients.
    const double contact = radii * scale_at(growth, approach.start);
    const double swelling = radii * growth.rate;
    approach.closing = multiply_add(contact, swelling, approach.closing);
    approach.speed_squared = multiply_add(-swelling, swelling, approach.speed_squared);
    if (swelling < 0 || approach.speed_squared >= 0) return close_in(own, other, approach, contact, horizon);

    // Cores that swell faster than they move meet even if they move apart.
    const double excess = max(0.0, multiply_add(-contact, contact, approach.distance_squared));
    const double root = sqrt(multiply_add(-approach.speed_squared, excess, approach.closing * approach.closing));
    return meeting_before(own, other, approach.start + excess / (approach.closing + root), horizon);
}

FUNCTION Moment meet_fixed_wall(IN(Sphere) own, IN(Plane) wall, uint index, double horizon) {
    const double closing = -dot(unpack(wall.normal), unpack(own.leg.velocity));
    if (wall.epsilon != 0 || closing <= ROUND_OFF * taxicab_length(own.leg.velocity)) return no_moment();
    const double gap = dot(unpack(wall.normal), unpack(own.leg.position)) - wall.offset - own.radius;
    const double extent = own.radius + fabs(wall.offset) + taxicab_length(own.leg.position);
    const double time = own.leg.time + (gap <= ROUND_OFF * extent ? 0 : gap / closing);
    return time < horizon ? moment_after(own.leg, own.leg, time, own.id, FIRST_WALL_ID + index) : no_moment();
}

// What an atom runs into.
typedef struct {
    Vec3 towards_atom;  // along the line of centres, or a wall's normal; of any length
    Vec3 velocity;      // of its surface, but for its spin
    double inverse_mass;
    double contact;  // the distance at which they touch
    double restitution;
    double last_collision;  // of either of the two
} Obstacle;

FUNCTION uint partner_in(Moment moment, uint id) {
    return moment.low_id == id ? moment.high_id : moment.low_id;
}

// Where a flight lies within its step.
typedef struct {
    double dt;
    double elapsed;  // from the start of the step to time 0 of the legs
} StepTime;

// How the forces at the start of the step act on a collision. All zero if there are none.
typedef struct {
    uint ordinal;       // as in the Leg
    Vec3 acceleration;  // of the sphere, less that of the obstacle
    StepTime step;
    bool may_defer;  // part of the impulse
} Forcing;

// From the middle of the step to a time of the legs.
FUNCTION double past_midstep(StepTime step, double time) {
    return step.elapsed + time - step.dt / 2;
}

FUNCTION Leg leg_from(IN(Sphere) own, Moment moment, IN(Forcing) forcing, unsigned char rule, Vec3 velocity) {
    const Leg leg = {moment.time,
                     (ushort)moment.depth,
                     rule,
                     (unsigned char)forcing.ordinal,
                     partner_in(moment, own.id),
                     pack(position_at(own.leg, moment.time)),
                     pack(velocity)};
    return leg;
}

// The leg that starts with the collision. The speed along the line of centres is reversed and scaled by the
// restitution.
//
// Under forces, a sphere flies with the velocity v of the middle of the step. At a time t into the step its true
// velocity is v + (t - dt/2) a, and that is the one to reverse: BOUNCE_AT_ONCE. It conserves energy exactly under a
// constant force.
//
// A straight flight with the new velocity ends a t (dt - t) short of where the curved path would. On a steep potential
// that heats the system at fourth order in dt. So BOUNCE_IN_TWO_PARTS lets the pair part faster by a t, which takes it
// to the right place, and takes that speed back at the end of the flight.
//
// A slow pair might still approach after either. It then reverses v as it is, like one with no forces:
// BOUNCE_PLAIN.
//
// excess.kernel.h books what each of the three does to the energy.
FUNCTION Leg bounce(IN(Sphere) own, double inverse_mass, IN(Obstacle) obstacle, Moment moment, IN(Forcing) forcing) {
    // `closing`, `push` and `gain` are times the length of the line.
    const Vec3 line = obstacle.towards_atom;
    const double length_squared = fixed_dot(line, line);
    const double closing = -fixed_dot(line, unpack(own.leg.velocity) - obstacle.velocity);
    const bool too_soon = obstacle.restitution < 1 && closing * (moment.time - obstacle.last_collision) <=
                                                          LEAST_FLIGHT * obstacle.contact * sqrt(length_squared);
    const double restitution = too_soon ? 1 : obstacle.restitution;

    const double push = fixed_dot(line, forcing.acceleration);
    const double time = forcing.step.elapsed + moment.time;
    const double gain =
        push * ((forcing.may_defer ? time : 0) - (1 + restitution) * past_midstep(forcing.step, moment.time));
    const bool is_plain = forcing.ordinal == 0 || (gain < 0 && restitution * closing + gain <= 0);
    const unsigned char rule = is_plain ? BOUNCE_PLAIN : forcing.may_defer ? BOUNCE_IN_TWO_PARTS : BOUNCE_AT_ONCE;

    const double change = is_plain ? (1 + restitution) * closing : (1 + restitution) * closing + gain;
    const double kick = inverse_mass * change / ((inverse_mass + obstacle.inverse_mass) * length_squared);
    return leg_from(own, moment, forcing, rule, unpack(own.leg.velocity) + kick * line);
}

// One smooth atom's part of r (x) impulse is `arm` (x) impulse: the arm runs from the point of contact to its centre.
FUNCTION Vec3 arm_of(Vec3 impulse, double radius) {
    const double size = sqrt(dot(impulse, impulse));
    return (size > 0 ? radius / size : 0) * impulse;
}

END_KERNELS
