// Rough spheres: the impulse along their surfaces in a collision, by Walton's rule (Mechanics of Materials 16, 239
// (1993)). The surfaces either grip, so that their slip is reversed and scaled by the tangential restitution, or slide
// under Coulomb's friction, whichever takes the smaller impulse.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// As md::Roughness.
typedef struct {
    double friction;
    double tangential_restitution;
} Surface;

// The moment of inertia over m R^2: that of a solid sphere, or in two dimensions of a disc.
FUNCTION double inertia_ratio(bool is_flat) {
    return is_flat ? 0.5 : 0.4;
}

// The impulse on the first of two bodies. `slip` is the velocity of its surface against the other's where they touch,
// `normal` has unit length, and `inverse_masses` is the sum of the two.
FUNCTION Vec3 friction_impulse(Surface surface, Vec3 normal, Vec3 slip, double normal_impulse, double inverse_masses,
                               bool is_flat) {
    const Vec3 tangential = slip - dot(slip, normal) * normal;
    const double speed = sqrt(dot(tangential, tangential));
    const double gripping = (1 + surface.tangential_restitution) / (inverse_masses * (1 + 1 / inertia_ratio(is_flat)));
    const bool slides = gripping * speed / surface.friction > normal_impulse;  // never with an infinite friction
    return -(slides ? surface.friction * normal_impulse / speed : gripping) * tangential;
}

// The change of a sphere's spin by a change of its velocity that acts at the point -radius normal.
FUNCTION Vec3 spin_from_kick(Vec3 kick, Vec3 normal, double radius, bool is_flat) {
    return (1 / (inertia_ratio(is_flat) * radius)) * cross(kick, normal);
}

FUNCTION double energy_of_spin(Vec3 spin, double inverse_mass, double radius, bool is_flat) {
    return 0.5 * inertia_ratio(is_flat) * radius * radius * dot(spin, spin) / inverse_mass;
}

END_KERNELS
