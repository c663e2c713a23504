// Force accumulators in fixed point, for half lists on a GPU.
//
// A half list has each pair once. The atom that lists the pair sums its force in floating point, as with a full list.
// The force on the other atom, the j-force, is added with atomics, and in integers so that the order of the additions
// does not change the result. In a step the bonded and external forces go to the same accumulators, which spares them a
// pass through memory. All accumulators are zero between steps.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// One addition has at most MOST_FIXED_POINT_BITS bits, and an atom is in at most 2^14 lists, so a sum fits 64 bits with
// its sign. A step reports a larger j-force as a blow-up. A measurement goes over the pairs again for such forces, in a
// unit that is 2^COARSER_BITS times larger.
enum { MOST_FIXED_POINT_BITS = 49, COARSER_BITS = 24 };

typedef struct {
    GLOBAL int64* sums;  // laid out like Vectors
    double unit;         // the force of one count, a power of two; zero with full lists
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

// A force too large for the accumulator is a blow-up, except on a frozen atom, which no force moves.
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
