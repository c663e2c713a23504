// The energy of each kind of bias, and its derivative by the variables. md/model/variables.hpp defines the potentials.
#pragma once

#include "md/physics/bonded/bonded.kernel.h"
#include "md/physics/integrate/ramp.kernel.h"

BEGIN_KERNELS

typedef struct {
    double stiffness;
    double flat_bottom;
    StepRamp centre;
    uint variable;
    uint is_periodic;
    uint pulls;  // whether the work of its moving centre is summed
} HarmonicParams;

typedef struct {
    double energy;
    double slopes[2];  // by its first and its second variable
} BiasResult;

FUNCTION double centre_at(HarmonicParams bias, int64 step) {
    return value_at(bias.centre, step > bias.centre.first_step ? step : bias.centre.first_step);
}

FUNCTION BiasResult harmonic_bias(HarmonicParams bias, int64 step, double value) {
    const double plain = value - centre_at(bias, step);
    const double offset = bias.is_periodic ? short_way_round(plain) : plain;
    const double excess = copysign(max(0.0, fabs(offset) - bias.flat_bottom), offset);
    const BiasResult result = {0.5 * bias.stiffness * excess * excess, {bias.stiffness * excess, 0}};
    return result;
}

// The bias of metadynamics is a cubic B-spline, so its force is smooth and is the exact slope of its energy. Along an
// axis, coefficient j belongs to the point from + (j - 1) spacing. A value takes four coefficients: those of its
// interval's ends, and one more on either side. A periodic axis wraps round to get them, and any other has spare ones.
typedef struct {
    double from;
    double inverse_spacing;
    uint intervals;
    uint points;  // 1 for the second axis of a grid that has only one
    uint variable;
} HillAxis;

typedef struct {
    uint first;  // the first of the four coefficients
    double weights[4];
    double slopes[4];
} SplineStencil;

FUNCTION bool lies_on(HillAxis axis, double value) {
    const double place = (value - axis.from) * axis.inverse_spacing;
    return place > -1e-9 && place < axis.intervals + 1e-9;
}

FUNCTION SplineStencil stencil_at(HillAxis axis, double value) {
    const double place = lies_on(axis, value) ? (value - axis.from) * axis.inverse_spacing : 0;
    const uint interval = min((uint)max(place, 0.0), axis.intervals - 1);
    const double t = place - interval;
    const double u = 1 - t;
    const double rate = axis.inverse_spacing / 2;
    const SplineStencil stencil = {
        interval,
        {u * u * u / 6, (4 - 3 * t * t * (1 + u)) / 6, (4 - 3 * u * u * (1 + t)) / 6, t * t * t / 6},
        {-rate * u * u, rate * t * (3 * t - 4), rate * u * (4 - 3 * u), rate * t * t}};
    return stencil;
}

// In `coefficients`, the first axis runs fastest. The weights of a stencil add up to 1, so an axis with a single point
// needs no case of its own.
FUNCTION BiasResult grid_bias(HillAxis first, HillAxis second, GLOBAL const double* coefficients, double first_value,
                              double second_value) {
    const SplineStencil x = stencil_at(first, first_value);
    const SplineStencil y = stencil_at(second, second_value);
    BiasResult result = ALL_ZERO;
    UNROLLED
    for (uint index = 0; index < 16; ++index) {
        const uint i = index % 4;
        const uint j = index / 4;
        const double coefficient =
            coefficients[(x.first + i) % first.points + first.points * ((y.first + j) % second.points)];
        result.energy += coefficient * x.weights[i] * y.weights[j];
        result.slopes[0] += coefficient * x.slopes[i] * y.weights[j];
        result.slopes[1] += coefficient * x.weights[i] * y.slopes[j];
    }
    return result;
}

END_KERNELS
