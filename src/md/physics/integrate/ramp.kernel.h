// A parameter that changes linearly with the step. Kernels work its value out from the clock, so a ramp costs no word
// from the host, and a run that resumes meets the same values.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// It is `from` at `first_step`, and `to` from `steps` later on. A constant has no steps.
typedef struct {
    double from;
    double to;
    int64 first_step;
    int64 steps;
} StepRamp;

// `step` must not lie before the ramp's first.
FUNCTION double value_at(StepRamp ramp, int64 step) {
    const int64 elapsed = step - ramp.first_step;
    if (elapsed >= ramp.steps) return ramp.to;
    return ramp.from + (ramp.to - ramp.from) * ((double)elapsed / (double)ramp.steps);
}

END_KERNELS
