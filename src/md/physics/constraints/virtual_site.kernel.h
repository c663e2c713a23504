// The formulas of virtual sites, for the engine and the reference alike: where a site lies, and how its force is spread
// onto its three parent atoms. `VirtualSite` in model/topology.hpp defines the weights.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

typedef struct {
    double along_b;
    double along_c;
    double across;
} SiteWeights;

// The vector from the first parent to the site. `b` and `c` lead from the first parent to the second and the third.
FUNCTION Vec3 site_offset(SiteWeights weights, Vec3 b, Vec3 c) {
    return weights.along_b * b + weights.along_c * c + weights.across * cross(b, c);
}

// The part of the `force` on a site that goes to parent 0, 1 or 2, by the chain rule through `site_offset`. The three
// parts add up to `force`.
FUNCTION Vec3 parents_share(SiteWeights weights, Vec3 b, Vec3 c, Vec3 force, uint parent) {
    const Vec3 on_b = weights.along_b * force + weights.across * cross(c, force);
    const Vec3 on_c = weights.along_c * force + weights.across * cross(force, b);
    return parent == 1 ? on_b : parent == 2 ? on_c : force - on_b - on_c;
}

END_KERNELS
