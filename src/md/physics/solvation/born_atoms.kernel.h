// Generalised Born solvation (Onufriev, Bashford and Case, Proteins 55, 383): the formulas for single atoms.
// born_pairs.kernel.h has those for pairs.
//
// An atom of intrinsic radius R has rho = R - offset. The others displace solvent around it, which its integral I sums
// up. That gives its Born radius B:
//
//   1 / B = 1 / rho - tanh(alpha psi - beta psi^2 + gamma psi^3) / R,   with psi = rho I.
//
// The forces take three passes over all pairs: for the radii; for the energy, with its derivatives by the distances and
// by the radii; and for the forces that come from the latter by the chain rule.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

typedef struct {
    double inverse_solute;  // of the two dielectric constants
    double inverse_solvent;
    double kappa;
    double surface;
    double neck_reach;   // counted from the sum of two rho
    double far_squared;  // beyond this squared distance, `far_sphere_share` holds for all pairs
    int has_necks;
} BornRules;

typedef struct {
    double radius;
    double rho;
    double alpha, beta, gamma;
} BornSphere;

typedef struct {
    double radius;  // B
    double slope;   // dB/dI
} BornRadius;

FUNCTION BornRadius born_radius(BornSphere sphere, double integral) {
    const double psi = sphere.rho * integral;
    const double share = tanh(psi * (sphere.alpha + psi * (sphere.gamma * psi - sphere.beta)));
    const double radius = fast_divide(sphere.rho * sphere.radius, sphere.radius - share * sphere.rho);
    const double rate = (1 - share * share) * (sphere.alpha + psi * (3 * sphere.gamma * psi - 2 * sphere.beta));
    const BornRadius found = {radius, radius * radius * rate * fast_divide(sphere.rho, sphere.radius)};
    return found;
}

// The ACE estimate of the non-polar energy (Schaefer, Bartels and Karplus, J. Mol. Biol. 284, 835), with a probe of
// 0.14 nm. Its derivative by B is -6 / B times this.
FUNCTION double surface_energy(BornRules rules, BornSphere sphere, double born_radius) {
    const double ratio = fast_divide(sphere.radius, born_radius);
    const double cube = ratio * ratio * ratio;
    return rules.surface * (sphere.radius + 0.14) * (sphere.radius + 0.14) * cube * cube;
}

// dE/dI, from the derivative of the polar energy by B.
FUNCTION double energy_by_integral(BornRules rules, BornSphere sphere, BornRadius born, double polar_by_radius) {
    return (polar_by_radius - fast_divide(6 * surface_energy(rules, sphere, born.radius), born.radius)) * born.slope;
}

END_KERNELS
