#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// The vector with its other components set to zero. `axes` has a bit each for x, y and z, as md::Axes does.
FUNCTION Vec3 along_axes(uint axes, Vec3 vector) {
    return vec3(axes & 1 ? vector.x : 0, axes & 2 ? vector.y : 0, axes & 4 ? vector.z : 0);
}

END_KERNELS
