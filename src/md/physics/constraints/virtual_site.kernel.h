// The formulas of virtual sites, for the engine and the reference alike: where a site lies, and how its force is spread
// onto its parent atoms. `VirtualSite` in model/topology.hpp defines the construction.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// A parent's weights in the origin and in the vectors b and c.
typedef struct {
    double origin;
    double b;
    double c;
} ParentWeights;

// Where a site lies from its origin.
typedef struct {
    StoredVec3 along_axes;  // VirtualSite::local
    double across;
} SitePlace;

// The three weighted sums of the parents' positions, or the forces that act on those sums.
typedef struct {
    Vec3 origin;
    Vec3 b;
    Vec3 c;
} SiteFrame;

// `arm` leads to the parent from the site's first parent.
FUNCTION void add_parent(SiteFrame* frame, ParentWeights weights, Vec3 arm) {
    frame->origin = frame->origin + weights.origin * arm;
    frame->b = frame->b + weights.b * arm;
    frame->c = frame->c + weights.c * arm;
}

// Whether the site needs the axes Y and Z. Without them, b and c need not span a plane.
FUNCTION bool leaves_axis(SitePlace place) {
    return unpack(place.along_axes).y != 0 || unpack(place.along_axes).z != 0;
}

FUNCTION bool has_axes(SitePlace place) {
    return unpack(place.along_axes).x != 0 || leaves_axis(place);
}

// The vector from the first parent to the site.
FUNCTION Vec3 site_offset(SitePlace place, SiteFrame frame) {
    const Vec3 along_axes = unpack(place.along_axes);
    const Vec3 normal = cross(frame.b, frame.c);
    const Vec3 offset = frame.origin + place.across * normal;
    if (!has_axes(place)) return offset;
    const Vec3 x = rsqrt(dot(frame.b, frame.b)) * frame.b;
    if (!leaves_axis(place)) return offset + along_axes.x * x;
    const Vec3 z = rsqrt(dot(normal, normal)) * normal;
    return offset + along_axes.x * x + along_axes.y * cross(z, x) + along_axes.z * z;
}

// The force on a vector, from the `force` on the unit vector along it.
FUNCTION Vec3 through_unit_vector(Vec3 vector, Vec3 force) {
    const double inverse = rsqrt(dot(vector, vector));
    return inverse * (force - (inverse * inverse * dot(vector, force)) * vector);
}

// The forces on the three sums, from the `force` on the site, by the chain rule through `site_offset`.
FUNCTION SiteFrame forces_on_frame(SitePlace place, SiteFrame frame, Vec3 force) {
    const Vec3 along_axes = unpack(place.along_axes);
    Vec3 on_normal = place.across * force;
    Vec3 on_x = along_axes.x * force;
    if (leaves_axis(place)) {
        const Vec3 normal = cross(frame.b, frame.c);
        const Vec3 x = rsqrt(dot(frame.b, frame.b)) * frame.b;
        const Vec3 z = rsqrt(dot(normal, normal)) * normal;
        on_x = on_x + along_axes.y * cross(force, z);
        on_normal = on_normal + through_unit_vector(normal, along_axes.z * force + along_axes.y * cross(x, force));
    }
    const Vec3 by_axis = has_axes(place) ? through_unit_vector(frame.b, on_x) : vec3(0, 0, 0);
    const SiteFrame forces = {force, by_axis + cross(frame.c, on_normal), cross(on_normal, frame.b)};
    return forces;
}

// One parent's part of those. The parts of all parents add up to the force on the site.
FUNCTION Vec3 parents_share(ParentWeights weights, SiteFrame forces) {
    return weights.origin * forces.origin + weights.b * forces.b + weights.c * forces.c;
}

END_KERNELS
