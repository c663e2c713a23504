// Rounding on a GPU, by addition. Its own instructions for that, and for turning a number into an integer, run at an
// eighth of the rate, and in the unit that the roots and the sines need. All numbers here are under 2^22 in size.
#pragma once

#include "kernel/dialect.h"

// Numbers from this one to its double lie 1 apart.
#if DOUBLE_PRECISION
#define ROUNDER 4503599627370496.0
typedef uint64 RealBits;
#else
#define ROUNDER 8388608.0f
typedef uint RealBits;
#endif

FUNCTION real whole_near(real x) {
    return (x + (real)1.5 * ROUNDER) - (real)1.5 * ROUNDER;
}

typedef struct {
    real number;
    uint index;  // the same
} Whole;

// For an x of 1/2 or more. Of a whole x it may give x - 1; interpolation gives the same from either side.
FUNCTION Whole whole_below(real x) {
    const union {
        real number;
        RealBits bits;
    } sum = {x + (ROUNDER - (real)0.5)}, zero = {ROUNDER};
    const Whole whole = {sum.number - ROUNDER, (uint)sum.bits - (uint)zero.bits};
    return whole;
}
