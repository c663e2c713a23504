// Force tables: the force of a spline again, in the form that a GPU looks up fastest. force_table.hpp makes them.
//
// A spline has thousands of pieces of equal length in r, and gives the force as the derivative of the energy. A step
// needs only force / r, and has r^2 at hand. So a force table has cubics for force / r in s = scale r^2 + offset, which
// is 1 at the spline's start and a power of two at its cutoff. Each octave of s has the same number of pieces. They are
// thus short where a potential is steep, a few hundred are enough, and the leading bits of the float s number them.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// The part of a force table for one pair of types. The row before its pieces is NaN, so a pair that is closer than the
// spline's start stops the run. The row after them is zero.
typedef struct ALIGNED(16) {
    float scale;
    float offset;
    float end;      // s at the cutoff
    int row_shift;  // the row of a piece, less the leading bits of its s
} ForceCurve;

// force / r = c0 + c1 d + c2 d^2 + c3 d^3, where d is s less its value at the start of the piece.
typedef struct ALIGNED(16) {
    float c0, c1, c2, c3;
} ForcePiece;

typedef struct {
    int leading_bits;
    float d;
} TablePlace;

// Where a squared distance lies in the table. `low_bits` is the number of bits of s that vary within a piece.
FUNCTION TablePlace place_in_table(ForceCurve curve, int low_bits, float r2) {
    union {
        float number;
        int bits;
    } s = {min(max(curve.scale * r2 + curve.offset, 0.99999F), curve.end)}, start;
    start.bits = s.bits & -(1 << low_bits);
    const TablePlace place = {s.bits >> low_bits, s.number - start.number};
    return place;
}

FUNCTION float force_over_r_in(ForcePiece piece, float d) {
    return piece.c0 + d * (piece.c1 + d * (piece.c2 + d * piece.c3));
}

END_KERNELS
