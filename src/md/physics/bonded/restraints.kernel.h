// The energy and forces of each kind of restraint, for the engine and the reference alike. md/model/topology.hpp
// defines the potentials. `factor` is the present stiffness of the restraint's set, or 1 if it has none.
#pragma once

#include "md/physics/axes.kernel.h"
#include "md/physics/bonded/bonded.kernel.h"

BEGIN_KERNELS

typedef struct {
    double stiffness;
    double flat_bottom;  // the distance up to which there is no force
    uint axes;           // a bit each for x, y and z
} RestraintParams;

// For a distance, an angle or a dihedral, which feels no force from `lower` to `upper`.
typedef struct {
    double stiffness;
    double lower;
    double upper;
} IntervalParams;

// A position restraint. `offset` runs from the reference position to the atom.
FUNCTION TermResult restraint_forces(RestraintParams params, double factor, Vec3 offset) {
    const Vec3 none = vec3(0, 0, 0);
    Vec3 excess = along_axes(params.axes, offset);
    if (params.flat_bottom > 0) excess = max(0.0, 1 - params.flat_bottom * finite_rsqrt(dot(excess, excess))) * excess;
    const double stiffness = factor * params.stiffness;
    return term_result(0.5 * stiffness * dot(excess, excess), -stiffness * excess, none, none, none);
}

// The lever arm of a position restraint's force in the virial. It starts at the centre of the restraint's rigid body,
// since that centre is what a barostat scales; `arm` runs from there to the reference position.
FUNCTION Vec3 restraint_lever(RestraintParams params, Vec3 offset, Vec3 arm) {
    return along_axes(params.axes, offset + arm);
}

// Outside its interval, a restraint on an internal coordinate is a harmonic term whose rest value is the nearer end.
typedef struct {
    double stiffness;  // zero within the interval
    double rest;
} Spring;

FUNCTION Spring spring_at(IntervalParams params, double factor, double value) {
    const bool is_within = value > params.lower && value < params.upper;
    const Spring spring = {is_within ? 0 : factor * params.stiffness,
                           value < params.upper ? params.lower : params.upper};
    return spring;
}

FUNCTION TermResult distance_restraint_forces(IntervalParams params, double factor, Vec3 ab) {
    const Spring spring = spring_at(params, factor, sqrt(dot(ab, ab)));
    const BondParams bond = {spring.stiffness, spring.rest, 0, 0};
    return bond_forces(bond, ab);
}

// The angle at b.
FUNCTION double angle_between(Vec3 ab, Vec3 bc) {
    const Vec3 normal = cross(ab, bc);
    return atan2(sqrt(dot(normal, normal)), -dot(ab, bc));
}

FUNCTION TermResult angle_restraint_forces(IntervalParams params, double factor, Vec3 ab, Vec3 bc) {
    const Spring spring = spring_at(params, factor, angle_between(ab, bc));
    const AngleParams angle = {spring.stiffness, spring.rest};
    return angle_forces(angle, ab, bc);
}

FUNCTION TermResult dihedral_restraint_forces(IntervalParams params, double factor, Vec3 ab, Vec3 bc, Vec3 cd) {
    const Dihedral dihedral = dihedral_of(ab, bc, cd);
    const double middle = 0.5 * (params.lower + params.upper);
    const double phi = middle + short_way_round(atan2(dihedral.angle.sine, dihedral.angle.cosine) - middle);
    const Spring spring = spring_at(params, factor, phi);
    const double excess = phi - spring.rest;
    return twisting_forces(0.5 * spring.stiffness * excess * excess, spring.stiffness * excess, dihedral);
}

END_KERNELS
