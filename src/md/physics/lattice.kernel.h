// Periodic geometry for kernels: coordinates along three vectors, which may be triclinic, and the minimum image
// convention. A Lattice describes either the box or the torus that the cells cover.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// Three lattice vectors, and the rows that give a point's fractional coordinates along them. A row of zeros leaves its
// axis out of `nearest_image`, as an open axis needs.
typedef struct {
    StoredVec3 a, b, c;
    StoredVec3 to_a, to_b, to_c;
} Lattice;

FUNCTION Vec3 lattice_point(Lattice lattice, Vec3 s) {
    return s.x * unpack(lattice.a) + s.y * unpack(lattice.b) + s.z * unpack(lattice.c);
}

FUNCTION Vec3 lattice_coordinates(Lattice lattice, Vec3 point) {
    return vec3(dot(unpack(lattice.to_a), point), dot(unpack(lattice.to_b), point), dot(unpack(lattice.to_c), point));
}

// The Cartesian gradient of a function, from its derivatives by the three fractional coordinates.
FUNCTION Vec3 lattice_gradient(Lattice lattice, Vec3 slopes) {
    return slopes.x * unpack(lattice.to_a) + slopes.y * unpack(lattice.to_b) + slopes.z * unpack(lattice.to_c);
}

// The minimum image of a separation, found by rounding its fractional coordinates. The host's version is
// Images::nearest in md/model/box.hpp.
FUNCTION Vec3 nearest_image(Lattice lattice, Vec3 separation) {
    const Vec3 s = lattice_coordinates(lattice, separation);
    if (fabs(s.x) < 0.5 && fabs(s.y) < 0.5 && fabs(s.z) < 0.5) return separation;
    return separation - lattice_point(lattice, vec3(rint(s.x), rint(s.y), rint(s.z)));
}

FUNCTION Vec3 scaled_by(Vec3 point, Vec3 factors) {
    return vec3(factors.x * point.x, factors.y * point.y, factors.z * point.z);
}

#ifdef KERNELS_ON_HOST
inline Lattice make_lattice(const Mat3& vectors, const Mat3& to_coordinates) {
    return {vectors[0], vectors[1], vectors[2], to_coordinates[0], to_coordinates[1], to_coordinates[2]};
}
#endif

END_KERNELS
