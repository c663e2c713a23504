// The Monte Carlo barostat, for the engine and the reference alike. It samples the volume at constant pressure by
// Metropolis moves in ln V. A trial has two halves: `propose_volume` needs the virial before the box is scaled, and
// `accepts_volume` the virial after.
//
// The work of a move is the integral of the virial along the move, by the trapezoid rule, and not a difference of
// energies. Such a difference would carry the round-off of two large sums, and a jump for each pair that crosses a
// plain cutoff, which no force and no reported pressure knows of.
#pragma once

#include "md/physics/integrate/interval.kernel.h"
#include "md/physics/integrate/ramp.kernel.h"
#include "md/physics/random.kernel.h"

BEGIN_KERNELS

// The kinds of move, each of which has a size of its own: along all axes, along two, and along z, x or y alone.
// Checkpoints hold the sizes in this order.
enum { MOVE_ALL_AXES, MOVE_PLANE, MOVE_Z, MOVE_X, MOVE_Y, MOVE_KINDS };

// One way to change the box.
typedef struct {
    StoredVec3 shares;  // of the change in ln V that falls on x, y and z; they add up to 1
    int kind;
} BoxMove;

// The cap on the change in ln V of one trial.
#define LARGEST_VOLUME_MOVE 0.03

// The share of accepted trials that tuning aims for. It is under a half because, far from the target pressure, every
// second trial goes the right way and is accepted; the moves then grow, and the volume relaxes quickly.
#define WANTED_ACCEPTANCE 0.4

typedef struct {
    Interval trials;
    StepRamp pressure;         // in energy per volume
    StepRamp surface_tension;  // in energy per area
    StepRamp kt;
    double particles;    // N: the atoms that have a mass, with each constraint group counted once
    double least_width;  // twice the longest cutoff
    double tail_virial;  // of the tail correction along one axis, times the volume
    uint64 seed;
    BoxMove moves[3];  // a trial takes one of the first `move_count` at random
    int move_count;
} BarostatParams;

// The tuned sizes of the moves, and the counts that they were tuned from.
typedef struct {
    double largest_moves[MOVE_KINDS];  // the largest change in ln V that a trial may propose
    double trials[MOVE_KINDS];
    double accepted;
    double earliest_step;  // of the next trial: one after that of the last
} BarostatTuning;

// The box at one end of a move.
typedef struct {
    StoredVec3 virial;  // the diagonal of the virial of the particles' centres, without the tail correction
    double volume;
    double area;  // from `area_in_plane`
} BoxReading;

typedef struct {
    StoredVec3 strain;  // the logarithms of the factors along x, y and z
    double change;      // in ln V
    double threshold;   // the move is accepted if its work is under this
    BoxReading before;
    int64 step;
    int kind;
} VolumeTrial;

// The first step from `step` on that opens with a trial.
FUNCTION int64 next_trial(BarostatParams params, BarostatTuning tuning, int64 step) {
    const int64 earliest = max(step, (int64)tuning.earliest_step);
    return falls_on(params.trials, earliest) ? earliest : next_step_of(params.trials, earliest);
}

// The k-th random number of the trial at `step`, from 0 to 1.
FUNCTION double trial_draw(BarostatParams params, int64 step, uint k) {
    const uint4 counter = {2 * k, (uint)step, (uint)(step >> 32), NOISE_FOR_BAROSTAT};
    return uniform(philox(counter, params.seed).x);
}

// The area that the box vectors a and b span in the xy plane, on which a surface tension acts.
FUNCTION double area_in_plane(Vec3 a, Vec3 b) {
    return fabs(cross(a, b).z);
}

FUNCTION VolumeTrial propose_volume(BarostatParams params, BarostatTuning tuning, int64 step, BoxReading before) {
    uint draws = 0;
    const int choice = params.move_count > 1 ? (int)(params.move_count * trial_draw(params, step, ++draws)) : 0;
    const BoxMove move = params.moves[min(choice, params.move_count - 1)];
    const double change = tuning.largest_moves[move.kind] * (2 * trial_draw(params, step, ++draws) - 1);

    // The Metropolis test. The statistical weight of ln V is V^(N + 1) exp(-(U + P V - gamma A) / kT), where gamma is
    // the surface tension.
    const double threshold =
        value_at(params.kt, step) * ((params.particles + 1) * change - log(1 - trial_draw(params, step, ++draws)));
    const VolumeTrial trial = {pack(change * unpack(move.shares)), change, threshold, before, step, move.kind};
    return trial;
}

// The factors that scale the box by a trial's strain, times `direction`: 1 for the move and -1 for the way back.
FUNCTION Vec3 factors_of(VolumeTrial trial, double direction) {
    return vec3(exp(direction * trial.strain.x), exp(direction * trial.strain.y), exp(direction * trial.strain.z));
}

// Whether the box with the vectors a, b and c is wide enough for the cutoff between each pair of opposite faces.
FUNCTION bool holds_cutoff(BarostatParams params, Vec3 a, Vec3 b, Vec3 c) {
    const double volume = fabs(dot(a, cross(b, c)));
    const double largest_face =
        sqrt(max(dot(cross(a, b), cross(a, b)), max(dot(cross(b, c), cross(b, c)), dot(cross(c, a), cross(c, a)))));
    return volume >= params.least_width * largest_face;
}

// The derivative of the potential energy along the move, whose length counts as 1.
FUNCTION double energy_slope(BarostatParams params, VolumeTrial trial, BoxReading at) {
    return -dot(unpack(trial.strain), unpack(at.virial)) - trial.change * params.tail_virial / at.volume;
}

FUNCTION bool accepts_volume(BarostatParams params, VolumeTrial trial, BoxReading after) {
    const double work = 0.5 * (energy_slope(params, trial, trial.before) + energy_slope(params, trial, after)) +
                        value_at(params.pressure, trial.step) * trial.before.volume * expm1(trial.change) -
                        value_at(params.surface_tension, trial.step) * (after.area - trial.before.area);
    return work < trial.threshold;
}

// Grows the move size after an accepted trial and shrinks it after a rejected one. Tuning upsets detailed balance, so
// its gain fades as the trials add up.
FUNCTION BarostatTuning tuned(BarostatTuning tuning, VolumeTrial trial, bool is_accepted) {
    const double outcome = is_accepted ? 1 : 0;
    tuning.accepted += outcome;
    tuning.earliest_step = (double)(trial.step + 1);
    tuning.trials[trial.kind] += 1;
    const double gain = pow(tuning.trials[trial.kind], -0.6);
    tuning.largest_moves[trial.kind] =
        min(LARGEST_VOLUME_MOVE, tuning.largest_moves[trial.kind] * exp(gain * (outcome - WANTED_ACCEPTANCE)));
    return tuning;
}

END_KERNELS
