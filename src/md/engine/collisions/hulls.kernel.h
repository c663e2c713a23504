// Hulls, or bounding spheres: a quick test in fp32 that picks the pairs which are worth working out in fp64. The test
// reads 16 bytes for each sphere. It may pass a pair that does not touch, but never fails one that does.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// A ball that holds a sphere wherever the sphere goes within a window, or between two rebuilds.
typedef struct ALIGNED(16) {
    float x, y, z;
    float radius;  // zero for a point, which touches no sphere
} Hull;

// A thread fetches this many hulls before it waits for the first. On an H200, 8 make the benchmark hs1m 0.6% slower.
enum { HULLS_AT_ONCE = 4 };

// The hull of a sphere that stays within `leeway` of `centre`. The margin is four times what fp32 can lose in
// `overlap`, even after a shift to another image, since such a shift is no longer than the two centres and radii
// together.
FUNCTION Hull hull_around(Vec3 centre, double radius, double leeway) {
    const double extent = radius + leeway;
    const double margin = 1e-6 * (fabs(centre.x) + fabs(centre.y) + fabs(centre.z) + extent) + 1e-18;
    const Hull hull = {(float)centre.x, (float)centre.y, (float)centre.z, radius > 0 ? (float)(extent + margin) : 0};
    return hull;
}

FUNCTION Hull shifted(Hull hull, Vec3 shift) {
    const Hull image = {hull.x + (float)shift.x, hull.y + (float)shift.y, hull.z + (float)shift.z, hull.radius};
    return image;
}

FUNCTION float distance_squared_between(Hull a, Hull b) {
    const float x = a.x - b.x;
    const float y = a.y - b.y;
    const float z = a.z - b.z;
    return x * x + y * y + z * z;
}

// Whether two hulls overlap. The comparison is negated so that the answer is also yes for numbers beyond the range of
// fp32.
FUNCTION bool overlap(Hull a, Hull b) {
    const float extent = a.radius + b.radius;
    return !(distance_squared_between(a, b) > extent * extent);
}

// The distances between which the edges of all wells lie, each moved by the least diameter d towards the safe side:
// `inner` is the least edge plus d, and `outer` the largest less d. The radius of a hull, less d / 2, bounds how far
// its sphere strays from its centre.
typedef struct {
    float inner;
    float outer;
} Shell;

// Whether the spheres in two hulls may come to an edge. Most pairs in a well are too far from any.
FUNCTION bool may_reach(Shell shell, Hull a, Hull b) {
    const float extent = a.radius + b.radius;
    const float nearest = max(0.0f, shell.inner - extent);
    const float farthest = shell.outer + extent;
    const float squared = distance_squared_between(a, b);
    return !(squared < nearest * nearest) & !(squared > farthest * farthest);
}

END_KERNELS
