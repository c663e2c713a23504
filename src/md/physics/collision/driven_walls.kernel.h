// Hard walls that put energy in: those that shake along their normal, and thermal walls.
#pragma once

#include "md/physics/collision/collision.kernel.h"
#include "md/physics/random.kernel.h"

BEGIN_KERNELS

#define TWO_PI 6.283185307179586

// A sphere leaves a shaking wall at no less than this share of the wall's top speed. One with no restitution would
// otherwise stay in touch with a wall that accelerates into it, and collide without end while no time passes.
#define LEAST_PARTING 1e-3

// How far a shaking wall stands in from its plane, and how fast it moves in.
typedef struct {
    double height;
    double speed;
} Stroke;

FUNCTION double top_speed_of(IN(Plane) wall) {
    return TWO_PI * wall.frequency * fabs(wall.amplitude);
}

// The part of a cycle that the wall has done at `elapsed` after the run's time `start`. Whole cycles are taken out of
// that first, so that the phase keeps its digits in a long run.
FUNCTION double phase_of(IN(Plane) wall, double start, double elapsed) {
    return multiply_add(wall.frequency, start, -floor(wall.frequency * start)) + wall.frequency * elapsed;
}

// At `time` after the wall has had this phase.
FUNCTION Stroke stroke_of(IN(Plane) wall, double phase, double time) {
    const double half_turns = 2 * (phase + wall.frequency * time);
    const Stroke stroke = {wall.amplitude * sinpi(half_turns),
                           TWO_PI * wall.frequency * wall.amplitude * cospi(half_turns)};
    return stroke;
}

// When a sphere meets a shaking wall that has `phase` at time 0, if that is before `horizon`. The gap between a
// straight line and a sine has no root in closed form. But its second derivative is bounded by the wall's top
// acceleration, so it stays above a parabola. Going to the root of one such parabola after another never passes a hit,
// and converges quadratically.
FUNCTION Moment meet_shaking_wall(IN(Sphere) own, IN(Plane) wall, uint index, double phase, double horizon) {
    const double rise = dot(unpack(wall.normal), unpack(own.leg.velocity));
    const double height = dot(unpack(wall.normal), unpack(own.leg.position)) - wall.offset - own.radius;
    if (min(height, height + rise * (horizon - own.leg.time)) > fabs(wall.amplitude)) return no_moment();

    const double acceleration = TWO_PI * wall.frequency * top_speed_of(wall);
    const double round_off = ROUND_OFF * (own.radius + fabs(wall.offset) + taxicab_length(own.leg.position) +
                                          fabs(wall.amplitude) + (fabs(rise) + top_speed_of(wall)) * horizon);
    for (double time = own.leg.time; time < horizon;) {
        const Stroke stroke = stroke_of(wall, phase, time);
        const double gap = height + rise * (time - own.leg.time) - stroke.height;
        const double parting = rise - stroke.speed;
        const bool hits = gap <= round_off && parting < 0;

        // A sphere that leaves the wall is taken to be clear of it by round-off, so that each iteration gains time.
        const double clear = max(gap, hits ? 0 : round_off);
        const double root = sqrt(parting * parting + 2 * acceleration * clear);
        time += parting > 0 ? (parting + root) / acceleration : 2 * clear / (root - parting);
        if (hits && time < horizon) return moment_after(own.leg, own.leg, time, own.id, FIRST_WALL_ID + index);
    }
    return no_moment();
}

// One of the three sets of normal numbers for a sphere's next hit of a thermal wall.
FUNCTION Vec3 noise_at_wall(IN(Sphere) own, uint64 seed, int64 step, uint set) {
    return normal_noise(seed, NOISE_FOR_WALLS + 256 * (3 * own.state->thermal_hits + set), step, own.id);
}

// The velocity with which a sphere leaves a thermal wall, in units of sqrt(kT / m): that of one which comes through a
// hole from a gas at the wall's temperature. Along the wall it has Maxwell's distribution. Fast spheres come more
// often, so along the normal it has Rayleigh's, which is that of the length of two normal numbers.
FUNCTION Vec3 effusion_velocity(IN(Sphere) own, Vec3 normal, bool is_flat, uint64 seed, int64 step) {
    Vec3 drawn = noise_at_wall(own, seed, step, 0);
    if (is_flat) drawn.z = 0;
    const double first = dot(drawn, normal);
    const double second = noise_at_wall(own, seed, step, 1).x;
    return drawn + (sqrt(first * first + second * second) - first) * normal;
}

END_KERNELS
