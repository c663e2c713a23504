// A spherical container: a harmonic wall that keeps a droplet or a cluster together in open space. An atom that is d
// beyond the radius has the energy stiffness d^2 / 2.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

typedef struct {
    StoredVec3 centre;
    double radius;
    double stiffness;
} Container;

typedef struct {
    Vec3 force;
    double energy;
} ContainerResult;

FUNCTION ContainerResult container_force(Container container, Vec3 position) {
    const Vec3 offset = position - unpack(container.centre);
    const double distance = sqrt(dot(offset, offset));
    const double depth = max(0.0, distance - container.radius);
    const ContainerResult result = {(-container.stiffness * depth / max(distance, container.radius)) * offset,
                                    0.5 * container.stiffness * depth * depth};
    return result;
}

END_KERNELS
