// Virtual sites; model/topology.hpp has the definition.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

typedef struct {
    double along_b;
    double along_c;
    double across;
} SiteWeights;

// `b`, `c` and the result are all from the first parent.
FUNCTION Vec3 site_offset(SiteWeights weights, Vec3 b, Vec3 c) {
    return weights.along_b * b + weights.along_c * c + weights.across * cross(b, c);
}

// What parent 0, 1 or 2 gets of the force on the site.
FUNCTION Vec3 parents_share(SiteWeights weights, Vec3 b, Vec3 c, Vec3 force, uint parent) {
    const Vec3 on_b = weights.along_b * force + weights.across * cross(c, force);
    const Vec3 on_c = weights.along_c * force + weights.across * cross(force, b);
    return parent == 1 ? on_b : parent == 2 ? on_c : force - on_b - on_c;
}

END_KERNELS
