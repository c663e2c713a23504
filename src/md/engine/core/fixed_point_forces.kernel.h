// Halved lists have each pair once. The atom that lists it gets its force as ever. The other's, the reaction, is added
// up in integers, so that the order does not matter. In a step the bonded and outside forces go there too, which
// spares them a pass through memory. All tallies are zero between steps.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// One addition has at most so many bits, and an atom is in at most 2^14 lists. A step reports a larger reaction as a
// blow-up. A measurement goes over the pairs again for those, in a unit that is so many bits coarser.
enum { MOST_FIXED_POINT_BITS = 49, COARSER_BITS = 24 };

typedef struct {
    GLOBAL int64* sums;  // laid out like Vectors
    double unit;         // a power of two; zero if the lists are whole
} FixedPointForces;

#define FIXED_POINT_PARAMETERS GLOBAL int64 *fixed_point_sums, double fixed_point_unit
#define FIXED_POINT_FORCES \
    { fixed_point_sums, fixed_point_unit }

FUNCTION GLOBAL int64* fixed_point_sum(Atoms atoms, FixedPointForces fixed_point, uint atom, int axis) {
    return fixed_point.sums + axis * atoms.count + atom;
}

FUNCTION bool fits_fixed_point(FixedPointForces fixed_point, Vec3 force) {
    const double most = fixed_point.unit * (double)((int64)1 << MOST_FIXED_POINT_BITS);
    return (fabs(force.x) < most) & (fabs(force.y) < most) & (fabs(force.z) < most);
}

FUNCTION void add_fixed_point_force(Atoms atoms, FixedPointForces fixed_point, uint atom, Vec3 force) {
    if (fits_fixed_point(fixed_point, force)) {
        const Vec3 counts = fast_divide(1, fixed_point.unit) * force;
        atomic_add_64(fixed_point_sum(atoms, fixed_point, atom, 0), (int64)rint(counts.x));
        atomic_add_64(fixed_point_sum(atoms, fixed_point, atom, 1), (int64)rint(counts.y));
        atomic_add_64(fixed_point_sum(atoms, fixed_point, atom, 2), (int64)rint(counts.z));
    } else if (class_of(atoms, atom).inverse_mass > 0 || class_of(atoms, atom).role == ROLE_SITE) {
        report_blown(atoms, atoms.tags[atom].id);
    }
}

FUNCTION Vec3 fixed_point_force_on(Atoms atoms, FixedPointForces fixed_point, uint atom) {
    return fixed_point.unit * vec3((double)*fixed_point_sum(atoms, fixed_point, atom, 0),
                                   (double)*fixed_point_sum(atoms, fixed_point, atom, 1),
                                   (double)*fixed_point_sum(atoms, fixed_point, atom, 2));
}

FUNCTION void clear_fixed_point_force(Atoms atoms, FixedPointForces fixed_point, uint atom) {
    if (fixed_point.unit == 0) return;
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) *fixed_point_sum(atoms, fixed_point, atom, axis) = 0;
}

END_KERNELS
