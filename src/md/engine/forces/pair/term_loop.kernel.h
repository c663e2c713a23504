// What the kernels of a PairLoop (pair_loop.hpp) have in common, whatever their evaluator.
#pragma once

#include "md/engine/core/totals.kernel.h"
#include "md/engine/neighbour/exclusions.kernel.h"
#include "md/engine/neighbour/lists.kernel.h"
#include "md/physics/pair/scalar_pair_potential.kernel.h"

BEGIN_KERNELS

// A piece of a spline: c0 + c1 t + c2 t^2 + c3 t^3.
typedef struct ALIGNED(16) {
    real c0, c1, c2, c3;
} Cubic;

typedef GLOBAL const Cubic* CubicTable;

FUNCTION Cubic cubic_at(CubicTable table, real index) {
    return table[(uint)index];
}

// `parameters` points to the evaluator's struct, and `table` to Cubics in the loop's precision. A measurement fills
// `parts`: one for each tile, or a fixed number of them if there are no lists.
#define TERM_LOOP_PARAMETERS                                                                    \
    GLOBAL const double *parameters, GLOBAL const double *table, GLOBAL const double *payloads, \
        GLOBAL double *outputs, GLOBAL TermSums *parts, uint parity

// A pair loop's sums, which count each pair twice, as those of a term with one energy.
FUNCTION TermSums as_term_sums(Sums doubled) {
    const double* of = doubled.of;
    const TermSums sums = {
        {of[SUM_LENNARD_JONES] / 2},
        {of[SUM_XX] / 2, of[SUM_YY] / 2, of[SUM_ZZ] / 2, of[SUM_XY] / 2, of[SUM_XZ] / 2, of[SUM_YZ] / 2}};
    return sums;
}

END_KERNELS
