// The two updates that change all velocities alike, for the engine and the reference: the removal of centre-of-mass
// motion, and stochastic velocity rescaling (Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007)).
//
// Both act on the half-step (leapfrog) velocities, after a step's drift and before its closing kick. So they need no
// forces, and can run while the forces are being found. Those velocities also have the same temperature as the
// positions, while the ones on the step are colder by (omega dt / 2)^2.
#pragma once

#include "md/physics/axes.kernel.h"
#include "md/physics/integrate/integrator.kernel.h"
#include "md/physics/integrate/interval.kernel.h"
#include "md/physics/integrate/ramp.kernel.h"
#include "md/physics/random.kernel.h"

BEGIN_KERNELS

typedef struct {
    Interval removals;
    Interval rescalings;
    double total_mass;
    StoredVec3 to_free_directions[3];  // the rows of the projection onto md::MomentumBalance::free_directions
    double degrees_of_freedom;
    StepRamp kt;
    double memory;  // exp(-t / time), for the time t between two rescalings
    uint64 seed;

    // Rescaling may be confined to some atoms and some axes. There are then no removals, and no free directions.
    uint thermostat_group;
    uint axes;
} VelocityUpdateParams;

// Sums over the velocities that the updates act on. It must hold nothing but doubles, since it is added up as an array
// of them.
typedef struct {
    StoredVec3 momentum;
    double kinetic;
} MotionSums;

// The random numbers of one rescaling. Its factor is the change in length of the vector of all velocities under a
// Langevin step. One degree of freedom lies along that vector, and the others lie across it.
typedef struct {
    double along;   // a normal number
    double across;  // the sum of the others' squares: chi-squared
} RescalingNoise;

// Takes each velocity v to factor v + shift.
typedef struct {
    double factor;
    StoredVec3 shift;
} VelocityMap;

// The components of an atom's velocity that the updates act on. `groups` are its thermostat groups.
FUNCTION uint updated_axes(VelocityUpdateParams params, uint groups) {
    return is_in_thermostat(params.thermostat_group, groups) ? params.axes : 0;
}

FUNCTION Vec3 mapped(VelocityMap map, uint axes, Vec3 velocity) {
    return along_axes(axes, map.factor * velocity + unpack(map.shift)) + along_axes(~axes, velocity);
}

FUNCTION int64 next_velocity_update(VelocityUpdateParams params, int64 step) {
    return min(next_step_of(params.removals, step), next_step_of(params.rescalings, step));
}

FUNCTION RescalingNoise rescaling_noise(VelocityUpdateParams params, int64 step) {
    const double others = params.degrees_of_freedom - 1;
    const RescalingNoise noise = {normal_noise(params.seed, NOISE_FOR_RESCALING, step, 0).x,
                                  others > 0 ? 2 * gamma_noise(params.seed, NOISE_FOR_RESCALING, step, others / 2) : 0};
    return noise;
}

// The factor that takes the kinetic energy `kinetic` to a draw from the exact solution of its diffusion. So the
// canonical distribution stays as it is, however long the interval.
FUNCTION double rescaling_factor(VelocityUpdateParams params, int64 step, RescalingNoise noise, double kinetic) {
    const double variance = (1 - params.memory) * 0.5 * value_at(params.kt, step) / kinetic;
    const double along = sqrt(params.memory) + sqrt(variance) * noise.along;
    return copysign(sqrt(along * along + variance * noise.across), along);
}

// What the updates that fall on `step` do to the velocities whose sums are `sums`.
//
// Rescaling acts on the velocities relative to the flow of the whole system. Scaling the flow too would pump energy
// into it wherever the thermostat has to heat, until all atoms fly as one cold block: the flying ice cube.
FUNCTION VelocityMap velocity_map(VelocityUpdateParams params, int64 step, MotionSums sums, RescalingNoise noise) {
    const Vec3 centre = (1 / params.total_mass) * unpack(sums.momentum);
    const bool removes = falls_on(params.removals, step);
    const Vec3 flow = removes ? centre
                              : vec3(dot(unpack(params.to_free_directions[0]), centre),
                                     dot(unpack(params.to_free_directions[1]), centre),
                                     dot(unpack(params.to_free_directions[2]), centre));
    const double thermal = sums.kinetic - 0.5 * params.total_mass * dot(flow, flow);

    // If nearly all of the kinetic energy is the flow's, the rest is round-off, which must not be scaled up into heat.
    const bool rescales =
        falls_on(params.rescalings, step) && params.degrees_of_freedom >= 1 && thermal > 1e-12 * sums.kinetic;
    const double factor = rescales ? rescaling_factor(params, step, noise, thermal) : 1;
    const VelocityMap map = {factor, pack(((removes ? 0 : 1) - factor) * flow)};
    return map;
}

END_KERNELS
