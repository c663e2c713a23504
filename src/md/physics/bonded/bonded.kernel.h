// The energy and forces of each kind of bonded term, in fp64. The engine and the reference share these formulas.
// md/model/topology.hpp defines the potentials, and bonded_terms.hpp converts the topology's terms to the parameters
// here.
//
// A term's atoms are a, b, c and d, in the topology's order. Each comes as its offset from the one before: ab = b - a.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

typedef struct {
    double stiffness;
    double length;
    double steepness;  // of a Morse bond, and else zero
    int is_quartic;
} BondParams;

typedef struct {
    double stiffness;
    double r0_squared;  // R0^2, where R0 is the bond's greatest length
    double epsilon;
    double sigma_squared;
} FeneParams;

typedef struct {
    double stiffness;
    double angle;
} AngleParams;

typedef struct {
    double c0;
    double c1;
    double c2;
    int is_restricted;
} CosineAngleParams;

// An angle, as a point on the unit circle.
typedef struct {
    double cosine;
    double sine;
} SinCos;

typedef struct {
    double amplitude;
    SinCos phase;
    int periodicity;
} TorsionParams;

typedef struct {
    double stiffness;
    double angle;
    int is_unsigned;
} ImproperParams;

// One square of a CMAP's grid, as a bicubic polynomial: U is the sum of of[i][j] s^i t^j, where s and t go from 0 to 1
// across the square along phi and psi.
typedef struct {
    double of[4][4];
} MapPatch;

// A CMAP of `size` x `size` patches. The patch that is i-th along phi and j-th along psi has the index first_patch + i
// + size j.
typedef struct {
    uint first_patch;
    uint size;
} MapParams;

// A 1-4 pair: U = repulsion / r^12 - attraction / r^6 + charges / r.
typedef struct {
    double repulsion;
    double attraction;
    double charges;  // their product, Coulomb's constant included
} ScaledPairParams;

typedef struct {
    Vec3 forces[4];  // on a, b, c and d; zero past the term's last atom
    double energy;
    double coulomb;  // the Coulomb energy of a scaled or weighted pair, which `energy` leaves out
} TermResult;

// The forces of a CMAP term on the atoms of each of its two dihedrals. The whole energy is in `phi`.
typedef struct {
    TermResult phi;
    TermResult psi;
} MapResult;

FUNCTION TermResult term_result(double energy, Vec3 on_a, Vec3 on_b, Vec3 on_c, Vec3 on_d) {
    const TermResult result = {{on_a, on_b, on_c, on_d}, energy, 0};
    return result;
}

// The inverse square root, but finite at zero, so that a force with no direction comes out as zero and not as NaN.
FUNCTION double finite_rsqrt(double square) {
    return fast_rsqrt(square + 1e-200);
}

// Two atoms.

// `force_over_r` is positive if the atoms repel.
FUNCTION TermResult central_forces(double energy, double force_over_r, Vec3 ab) {
    return term_result(energy, -force_over_r * ab, force_over_r * ab, vec3(0, 0, 0), vec3(0, 0, 0));
}

FUNCTION TermResult bond_forces(BondParams params, Vec3 ab) {
    const double r2 = dot(ab, ab);
    if (params.is_quartic) {
        const double excess = r2 - params.length * params.length;
        return central_forces(0.25 * params.stiffness * excess * excess, -params.stiffness * excess, ab);
    }
    const double inverse_r = finite_rsqrt(r2);
    const double stretch = r2 * inverse_r - params.length;
    if (params.steepness != 0) {
        // Morse's bond is a harmonic one in this measure of the stretch, which levels off at 1 / steepness.
        const double levelled = -expm1(-params.steepness * stretch) / params.steepness;
        return central_forces(0.5 * params.stiffness * levelled * levelled,
                              -params.stiffness * levelled * (1 - params.steepness * levelled) * inverse_r, ab);
    }
    return central_forces(0.5 * params.stiffness * stretch * stretch, -params.stiffness * stretch * inverse_r, ab);
}

// FENE plus the WCA repulsion. The result is not finite once the bond is as long as R0.
FUNCTION TermResult fene_forces(FeneParams params, Vec3 ab) {
    const double r2 = dot(ab, ab);
    const double slack = max(1 - r2 / params.r0_squared, 0.0);
    double energy = -0.5 * params.stiffness * params.r0_squared * log(slack);
    double force_over_r = -params.stiffness / slack;

    const double cube_root_of_two = 1.2599210498948732;
    if (r2 < cube_root_of_two * params.sigma_squared) {
        const double inverse_r2 = 1 / r2;
        const double ratio2 = params.sigma_squared * inverse_r2;
        const double ratio6 = ratio2 * ratio2 * ratio2;
        energy += params.epsilon * (2 * ratio6 - 1) * (2 * ratio6 - 1);
        force_over_r += 24 * params.epsilon * ratio6 * (2 * ratio6 - 1) * inverse_r2;
    }
    return central_forces(energy, force_over_r, ab);
}

FUNCTION TermResult scaled_pair_forces(ScaledPairParams params, Vec3 ab) {
    const double inverse_r = fast_rsqrt(dot(ab, ab));
    const double inverse_r2 = inverse_r * inverse_r;
    const double inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    const double repulsion = params.repulsion * inverse_r6 * inverse_r6;
    const double attraction = params.attraction * inverse_r6;
    const double coulomb = params.charges * inverse_r;
    TermResult result =
        central_forces(repulsion - attraction, (12 * repulsion - 6 * attraction + coulomb) * inverse_r2, ab);
    result.coulomb = coulomb;
    return result;
}

// Three atoms.

FUNCTION TermResult bending_forces(double energy, Vec3 on_a, Vec3 on_c) {
    return term_result(energy, on_a, -1.0 * (on_a + on_c), on_c, vec3(0, 0, 0));
}

// The angle comes from both its sine and its cosine, so it keeps its digits when it is nearly straight.
FUNCTION TermResult angle_forces(AngleParams params, Vec3 ab, Vec3 bc) {
    const Vec3 normal = cross(ab, bc);
    const double area_squared = dot(normal, normal);
    const double inverse_area = finite_rsqrt(area_squared);
    const double excess = atan2(area_squared * inverse_area, -dot(ab, bc)) - params.angle;
    const double scale = params.stiffness * excess * inverse_area / (dot(ab, ab) * dot(bc, bc));
    return bending_forces(0.5 * params.stiffness * excess * excess, (scale * dot(bc, bc)) * cross(normal, ab),
                          (scale * dot(ab, ab)) * cross(normal, bc));
}

FUNCTION TermResult cosine_angle_forces(CosineAngleParams params, Vec3 ab, Vec3 bc) {
    const double inverse_ab = fast_rsqrt(dot(ab, ab));
    const double inverse_bc = fast_rsqrt(dot(bc, bc));
    const Vec3 to_a = -inverse_ab * ab;
    const Vec3 to_c = inverse_bc * bc;
    const double cosine = dot(to_a, to_c);
    double energy = params.c0 + cosine * (params.c1 + cosine * params.c2);
    double slope = params.c1 + 2 * params.c2 * cosine;  // by the cosine
    if (params.is_restricted) {
        const double inverse_sine_squared = 1 / (1 - cosine * cosine);
        energy *= inverse_sine_squared;
        slope = (slope + 2 * cosine * energy) * inverse_sine_squared;
    }
    return bending_forces(energy, (slope * inverse_ab) * (cosine * to_a - to_c),
                          (slope * inverse_bc) * (cosine * to_c - to_a));
}

// Four atoms.

// A dihedral angle and its gradient, after Blondel and Karplus (J. Comput. Chem. 17, 1132).
typedef struct {
    Vec3 by_a;  // the gradient of the angle by the position of a
    Vec3 by_d;  // and by that of d
    SinCos angle;
    double lever_a;  // how far a lies before b along the axis bc, in lengths of that axis
    double lever_d;  // how far d lies past c, in the same unit
} Dihedral;

// Where three of the atoms lie in a line to within round-off, the angle is undefined. It then counts as zero, and has
// no gradient.
FUNCTION Dihedral dihedral_of(Vec3 ab, Vec3 bc, Vec3 cd) {
    const Vec3 near_normal = cross(ab, bc);
    const Vec3 far_normal = cross(bc, cd);
    const double near_squared = dot(near_normal, near_normal);
    const double far_squared = dot(far_normal, far_normal);
    const double axis_squared = dot(bc, bc);
    const double inverse_axis = fast_rsqrt(axis_squared);
    const double axis = axis_squared * inverse_axis;

    const double least_areas = 1e-10 * axis_squared * axis_squared;
    const bool is_straight = near_squared * far_squared < least_areas * least_areas;
    const double inverse_areas = is_straight ? 0.0 : fast_rsqrt(near_squared * far_squared);
    const double scale = axis * inverse_areas * inverse_areas;

    Dihedral dihedral;
    dihedral.angle.cosine = is_straight ? 1.0 : dot(near_normal, far_normal) * inverse_areas;
    dihedral.angle.sine = axis * dot(ab, far_normal) * inverse_areas;
    dihedral.by_a = (-scale * far_squared) * near_normal;
    dihedral.by_d = (scale * near_squared) * far_normal;
    dihedral.lever_a = dot(ab, bc) * inverse_axis * inverse_axis;
    dihedral.lever_d = dot(cd, bc) * inverse_axis * inverse_axis;
    return dihedral;
}

// `slope` is dU / dphi.
FUNCTION TermResult twisting_forces(double energy, double slope, Dihedral dihedral) {
    const Vec3 on_a = -slope * dihedral.by_a;
    const Vec3 on_d = -slope * dihedral.by_d;
    const Vec3 along_axis = dihedral.lever_d * on_d - dihedral.lever_a * on_a;
    return term_result(energy, on_a, along_axis - on_a, -1.0 * (along_axis + on_d), on_d);
}

// The angle a - b.
FUNCTION SinCos angle_difference(SinCos a, SinCos b) {
    const SinCos difference = {a.cosine * b.cosine + a.sine * b.sine, a.sine * b.cosine - a.cosine * b.sine};
    return difference;
}

FUNCTION TermResult torsion_forces(TorsionParams params, Vec3 ab, Vec3 bc, Vec3 cd) {
    const Dihedral dihedral = dihedral_of(ab, bc, cd);
    SinCos lag = params.phase;  // becomes phase - periodicity phi
    for (int turn = 0; turn < params.periodicity; ++turn) lag = angle_difference(lag, dihedral.angle);
    return twisting_forces(params.amplitude * (1 + lag.cosine), params.amplitude * params.periodicity * lag.sine,
                           dihedral);
}

// A difference of two angles, less the whole turns that bring it between -pi and pi.
FUNCTION double short_way_round(double difference) {
    const double full_turn = 6.283185307179586;
    return difference - full_turn * rint(difference / full_turn);
}

FUNCTION TermResult improper_forces(ImproperParams params, Vec3 ab, Vec3 bc, Vec3 cd) {
    const Dihedral dihedral = dihedral_of(ab, bc, cd);
    const double phi = atan2(dihedral.angle.sine, dihedral.angle.cosine);

    // An unsigned improper is a function of |phi|. That has a kink where the atoms lie in a plane, and no force on it.
    const double sign = dihedral.angle.sine > 0 ? 1.0 : dihedral.angle.sine < 0 ? -1.0 : 0.0;
    const double excess = params.is_unsigned ? fabs(phi) - params.angle : short_way_round(phi - params.angle);
    const double slope = params.stiffness * excess * (params.is_unsigned ? sign : 1.0);
    return twisting_forces(0.5 * params.stiffness * excess * excess, slope, dihedral);
}

// Two dihedral angles: CMAP.

typedef struct {
    double within;  // how far across the patch, from 0 to 1
    uint patch;
} MapPlace;

// Where an angle falls along one axis of a CMAP. The patch lies inside the map even if the angle is not finite, so that
// a blow-up cannot cause a read out of bounds.
FUNCTION MapPlace place_on_map(SinCos angle, uint size, double patches_per_radian) {
    const double signed_place = atan2(angle.sine, angle.cosine) * patches_per_radian;
    const double place = signed_place < 0 ? signed_place + size : signed_place;
    const uint patch = place < size - 1 ? (uint)place : size - 1;
    const MapPlace result = {place - patch, patch};
    return result;
}

// `phi` and `psi` come from dihedral_of().
FUNCTION MapResult map_forces(MapParams params, GLOBAL const MapPatch* patches, Dihedral phi, Dihedral psi) {
    const double patches_per_radian = params.size * (1 / 6.283185307179586);
    const MapPlace along_phi = place_on_map(phi.angle, params.size, patches_per_radian);
    const MapPlace along_psi = place_on_map(psi.angle, params.size, patches_per_radian);
    GLOBAL const MapPatch* patch = patches + params.first_patch + along_phi.patch + params.size * along_psi.patch;
    const double s = along_phi.within;
    const double t = along_psi.within;

    double energy = 0;
    double by_s = 0;
    double by_t = 0;
    UNROLLED
    for (int i = 3; i >= 0; --i) {
        GLOBAL const double* row = patch->of[i];
        by_s = by_s * s + energy;
        by_t = by_t * s + row[1] + t * (2 * row[2] + 3 * t * row[3]);
        energy = energy * s + row[0] + t * (row[1] + t * (row[2] + t * row[3]));
    }
    const MapResult result = {twisting_forces(energy, by_s * patches_per_radian, phi),
                              twisting_forces(0, by_t * patches_per_radian, psi)};
    return result;
}

END_KERNELS
