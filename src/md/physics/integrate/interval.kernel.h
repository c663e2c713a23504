// The steps at which an updater acts, for the device's clock and the reference alike.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// A step that no run reaches.
#define NEVER 0x7FFFFFFFFFFFFFFF

// The steps first_step, first_step + every, first_step + 2 every, and so on. There are none if `every` is zero.
typedef struct {
    int64 first_step;
    int64 every;
} Interval;

// Whether `step`, which must not lie before `first_step`, is one of the interval's.
FUNCTION bool falls_on(Interval interval, int64 step) {
    return interval.every > 0 && (step - interval.first_step) % interval.every == 0;
}

// The first of the interval's steps after `step`, which must not lie before `first_step`.
FUNCTION int64 next_step_of(Interval interval, int64 step) {
    if (interval.every == 0) return NEVER;
    const int64 previous = step - (step - interval.first_step) % interval.every;
    return previous > NEVER - interval.every ? NEVER : previous + interval.every;
}

END_KERNELS
