// The events of a flight, of every kind: when a sphere next meets another or a wall, and how it goes on from there. The
// reference and the device engine call only these, and differ in how they put the events in order.
#pragma once

#include "md/physics/collision/collision.kernel.h"
#include "md/physics/collision/driven_walls.kernel.h"
#include "md/physics/collision/friction.kernel.h"
#include "md/physics/collision/wells.kernel.h"

BEGIN_KERNELS

// What a system has beyond smooth spheres of a fixed size. A GPU's kernels are compiled for one choice of these bits,
// so that a system spends no registers on what it lacks.
enum {
    WITH_FORCES = 1,
    WITH_SPINS = 2,
    WITH_WELLS = 4,
    WITH_SHAKING_WALLS = 8,
    WITH_THERMAL_WALLS = 16,
    WITH_GROWTH = 32,
    WITH_INTERNAL_STATES = WITH_SPINS | WITH_WELLS | WITH_THERMAL_WALLS,  // any of these needs them
};

// All that decides an event, beside the spheres and the walls.
typedef struct {
    uint features;
    bool is_flat;
    double restitution;
    Surface surface;
    WellTable wells;

    // Of the present flight.
    Growth growth;
    double start;    // the run's time at the start of the step
    double elapsed;  // from then to time 0 of the legs
    uint64 seed;
    int64 step;
} Laws;

FUNCTION bool has(IN(Laws) laws, uint features) {
    return (laws.features & features) != 0;
}

// What a collision leaves beside the next leg, in a system with internal states.
typedef struct ALIGNED(32) {
    InternalState state;

    // From the middle of the line of centres to the sphere's centre, so that arm (x) impulse is its part of the virial.
    StoredVec3 arm;
} Aftermath;

typedef struct {
    Leg leg;
    Aftermath aftermath;
} Rebound;

// The terms on which two bodies collide.
typedef struct {
    Moment moment;
    double inverse_mass;    // of the sphere whose rebound is wanted
    double last_collision;  // of either of the two
    Forcing forcing;
} Impact;

// When two spheres meet, if that is before `horizon`. `shift` leads to the other's periodic image.
FUNCTION Moment meet_sphere(IN(Laws) laws, IN(Sphere) own, IN(Sphere) other, Vec3 shift, double horizon) {
    const Approach approach = approach_of(own, other, shift);
    return has(laws, WITH_WELLS) ? meet_in_well(well_between(laws.wells, own, other), own, other, approach, horizon)
                                 : meet_core(own, other, approach, laws.growth, horizon);
}

FUNCTION bool shakes(IN(Laws) laws, IN(Plane) wall) {
    return has(laws, WITH_SHAKING_WALLS) && wall.amplitude != 0;
}

FUNCTION Moment meet_wall(IN(Laws) laws, IN(Sphere) own, IN(Plane) wall, uint index, double horizon) {
    return shakes(laws, wall) ? meet_shaking_wall(own, wall, index, phase_of(wall, laws.start, laws.elapsed), horizon)
                              : meet_fixed_wall(own, wall, index, horizon);
}

// A rebound on `leg` that leaves the internal state as it was.
FUNCTION Rebound rebound_on(IN(Laws) laws, IN(Sphere) own, IN(Leg) leg, Vec3 arm) {
    InternalState state = ALL_ZERO;
    if (has(laws, WITH_INTERNAL_STATES)) state = *own.state;
    const Rebound rebound = {leg, {state, pack(arm)}};
    return rebound;
}

// Adds friction to a rebound off a smooth obstacle. `other_spin` is the obstacle's spin times its radius.
FUNCTION Rebound with_friction(Rebound rebound, IN(Laws) laws, IN(Sphere) own, IN(Obstacle) obstacle, Surface surface,
                               Vec3 other_spin, IN(Impact) impact) {
    if (surface.friction == 0 || own.radius == 0) return rebound;
    const Vec3 normal = (1 / sqrt(dot(obstacle.towards_atom, obstacle.towards_atom))) * obstacle.towards_atom;
    const Vec3 before = unpack(own.leg.velocity);
    const Vec3 after = unpack(rebound.leg.velocity);
    const Vec3 spin = unpack(own.state->spin);

    // Under forces, friction acts on the true velocity if the bounce did.
    const double lead = rebound.leg.rule == BOUNCE_PLAIN ? 0 : past_midstep(impact.forcing.step, impact.moment.time);
    const Vec3 slip =
        before - obstacle.velocity + lead * impact.forcing.acceleration - cross(own.radius * spin + other_spin, normal);
    const double normal_impulse = max(0.0, dot(after - before, normal)) / impact.inverse_mass;
    const Vec3 kick = impact.inverse_mass * friction_impulse(surface, normal, slip, normal_impulse,
                                                             impact.inverse_mass + obstacle.inverse_mass, laws.is_flat);
    rebound.leg.velocity = pack(after + kick);
    rebound.aftermath.state.spin = pack(spin + spin_from_kick(kick, normal, own.radius, laws.is_flat));
    return rebound;
}

// For a pair that is `line` apart, on this level, at an edge of its well. Under forces this takes the velocities as
// they are, and the accounts of excess energy make up for that.
FUNCTION Rebound rebound_off_edge(IN(Laws) laws, IN(Sphere) own, IN(Sphere) other, Vec3 line, uint level,
                                  bool is_outward, double other_inverse_mass, IN(Impact) impact) {
    const Vec3 normal = (1 / sqrt(fixed_dot(line, line))) * line;
    const Vec3 velocity = unpack(own.leg.velocity);
    const double inverse_masses = impact.inverse_mass + other_inverse_mass;
    const Crossing crossing = cross_edge(well_between(laws.wells, own, other), level, is_outward,
                                         fixed_dot(normal, velocity - unpack(other.leg.velocity)), inverse_masses);
    const Leg leg = leg_from(own, impact.moment, impact.forcing, BOUNCE_PLAIN,
                             velocity + (impact.inverse_mass / inverse_masses * crossing.change) * normal);
    Rebound rebound = rebound_on(laws, own, leg, 0.5 * line);
    if (crossing.level != level) {
        rebound.aftermath.state.crossed_with = other.id;
        rebound.aftermath.state.level = (ushort)crossing.level;
    }
    return rebound;
}

// How `own` goes on from the moment that `meet_sphere` has given.
FUNCTION Rebound rebound_off_sphere(IN(Laws) laws, IN(Sphere) own, IN(Sphere) other, Vec3 shift,
                                    double other_inverse_mass, IN(Impact) impact) {
    const double time = impact.moment.time;
    const Vec3 line = position_at(own.leg, time) - position_at(other.leg, time) - shift;
    if (has(laws, WITH_WELLS)) {
        const Well well = well_between(laws.wells, own, other);
        const uint level = level_of(well, own, other, approach_of(own, other, shift));
        const bool is_outward =
            level < well.count &&
            2 * sqrt(fixed_dot(line, line)) > inner_bound(well, level, own, other) + well.edges[level].distance;
        if (is_outward || level > 0)
            return rebound_off_edge(laws, own, other, line, level, is_outward, other_inverse_mass, impact);
    }

    Obstacle obstacle = {line,
                         unpack(other.leg.velocity),
                         other_inverse_mass,
                         own.radius + other.radius,
                         laws.restitution,
                         impact.last_collision};
    if (laws.growth.rate != 0)
        obstacle.velocity = obstacle.velocity + (laws.growth.rate / scale_at(laws.growth, time)) * line;
    const Rebound smooth =
        rebound_on(laws, own, bounce(own, impact.inverse_mass, obstacle, impact.moment, impact.forcing), 0.5 * line);
    if (!has(laws, WITH_SPINS)) return smooth;
    return with_friction(smooth, laws, own, obstacle, laws.surface, other.radius * unpack(other.state->spin), impact);
}

// A thermal wall forgets how the sphere came, and draws its velocity and its spin anew. Under forces that is the true
// velocity, unless the straight flight that goes with it would run into the wall.
FUNCTION Rebound rebound_off_thermal_wall(IN(Laws) laws, IN(Sphere) own, IN(Obstacle) wall, double kt,
                                          IN(Impact) impact) {
    const double speed = sqrt(kt * impact.inverse_mass);
    const Vec3 drawn = speed * effusion_velocity(own, wall.towards_atom, laws.is_flat, laws.seed, laws.step);
    const Vec3 flown = drawn - past_midstep(impact.forcing.step, impact.moment.time) * impact.forcing.acceleration;
    const bool is_plain = impact.forcing.ordinal == 0 || dot(flown, wall.towards_atom) <= 0;
    const Leg leg = leg_from(own, impact.moment, impact.forcing, is_plain ? BOUNCE_PLAIN : BOUNCE_AT_ONCE,
                             wall.velocity + (is_plain ? drawn : flown));

    Rebound rebound = rebound_on(laws, own, leg, vec3(0, 0, 0));
    if (has(laws, WITH_SPINS) && own.radius > 0) {
        Vec3 spin = noise_at_wall(own, laws.seed, laws.step, 2);
        if (laws.is_flat) spin.x = spin.y = 0;
        rebound.aftermath.state.spin = pack((speed / (sqrt(inertia_ratio(laws.is_flat)) * own.radius)) * spin);
    }
    rebound.aftermath.state.thermal_hits += 1;
    return rebound;
}

// How `own` goes on from the moment that `meet_wall` has given.
FUNCTION Rebound rebound_off_wall(IN(Laws) laws, IN(Sphere) own, IN(Plane) wall, IN(Impact) impact) {
    const Vec3 normal = unpack(wall.normal);
    const double wall_speed =
        shakes(laws, wall) ? stroke_of(wall, phase_of(wall, laws.start, laws.elapsed), impact.moment.time).speed : 0;
    const Obstacle obstacle = {normal, wall_speed * normal, 0, own.radius, wall.restitution, impact.last_collision};
    if (has(laws, WITH_THERMAL_WALLS) && wall.kt > 0)
        return rebound_off_thermal_wall(laws, own, obstacle, wall.kt, impact);

    Leg leg = bounce(own, impact.inverse_mass, obstacle, impact.moment, impact.forcing);
    if (shakes(laws, wall)) {
        const double lacking = wall_speed + LEAST_PARTING * top_speed_of(wall) - dot(normal, unpack(leg.velocity));
        leg.velocity = pack(unpack(leg.velocity) + max(0.0, lacking) * normal);
    }
    const Rebound smooth = rebound_on(laws, own, leg, vec3(0, 0, 0));
    const Surface surface = {wall.friction, wall.tangential_restitution};
    return has(laws, WITH_SPINS) ? with_friction(smooth, laws, own, obstacle, surface, vec3(0, 0, 0), impact) : smooth;
}

END_KERNELS
