// The smooth part of Coulomb's potential, erf(alpha r) / r, which the mesh gives to every pair of charges.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// The orders that the mesh's B-splines may have.
enum { USUAL_ORDER = 5, MOST_ORDER = 8 };

typedef struct {
    double energy;
    double force_over_r;
} SmoothPart;

// The smooth part for two unit charges at the squared distance `r2`, which may be zero.
FUNCTION SmoothPart smooth_part(double alpha, double r2) {
    const double at_zero = 1.1283791670955126 * alpha;  // 2 alpha / sqrt(pi)
    const double x2 = alpha * alpha * r2;
    SmoothPart part;
    if (x2 < 1e-3) {  // Taylor's series, since the closed form loses its digits to cancellation
        part.energy = at_zero * (1 - x2 * (1.0 / 3 - x2 * (1.0 / 10 - x2 * (1.0 / 42))));
        part.force_over_r = at_zero * alpha * alpha * (2.0 / 3 - x2 * (2.0 / 5 - x2 * (1.0 / 7 - x2 * (1.0 / 27))));
    } else {
        const double r = sqrt(r2);
        part.energy = erf(alpha * r) / r;
        part.force_over_r = (part.energy - at_zero * exp(-x2)) / r2;
    }
    return part;
}

END_KERNELS
