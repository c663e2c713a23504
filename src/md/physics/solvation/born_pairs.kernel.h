// The formulas of generalised Born solvation for pairs; born_atoms.kernel.h has the rest. Like pair_potential.kernel.h,
// this is written over a type `real` that may be a SIMD vector, and has no include guard.

// One atom's share of another's integral, and its derivative by their distance.
typedef struct {
    real integral;
    real slope;
} Descreening;

// The integral of 1 / (4 pi x^4) over the part of a sphere of radius s, at a distance r, that lies outside the atom's
// own radius rho (Hawkins, Cramer and Truhlar, Chem. Phys. Lett. 246, 122). It runs over shells from `low` to `high`.
FUNCTION Descreening sphere_share(real rho, real s, real r, real inverse_r) {
    const real gap = r - s - if_below(r, s, 2 * (r - s));  // |r - s|
    const real low = gap + if_below(gap, rho, rho - gap);
    const real high = r + s;
    const real inverse_product = reciprocal(low * high);
    const real inverse_low = high * inverse_product;
    const real inverse_high = low * inverse_product;
    const real difference = (high - low) * inverse_product;
    const real squares = difference * (inverse_low + inverse_high) * (real)0.125;
    const real logarithm = log(low * inverse_high) * inverse_r * (real)0.25;
    const real ratio = s * inverse_r;

    // If the atom lies wholly inside the sphere, the shells up to `low` are full.
    const real inside = if_below(rho, s - r, reciprocal(rho) - inverse_low);
    const Descreening share = {
        if_below(rho, high, (real)0.5 * difference - (r - s * ratio) * squares + logarithm + inside),
        if_below(rho, high, 0 - (1 + ratio * ratio) * squares - logarithm * inverse_r)};
    return share;
}

// The same for a sphere that is clear of the atom and at least 3 |s| away, as most are. The integral is then
// (x / (1 - x^2) - atanh x) / 2 r with x = s / r, or the sum of k / (2 k + 1) x^(2 k + 1) / r over k from 1 on. This
// series needs no logarithm, and loses no digits to the difference. It ends where its terms are under the round-off.
FUNCTION Descreening far_sphere_share(real s, real inverse_r) {
    const int terms = sizeof(real) == sizeof(float) ? 8 : 18;
    const real x = s * inverse_r;
    const real x2 = x * x;
    real integral = (real)(terms / (2 * terms + 1.0));
    real decline = (real)(terms * (2 * terms + 2) / (2 * terms + 1.0));
    UNROLLED
    for (int k = terms - 1; k > 0; --k) {
        integral = integral * x2 + (real)(k / (2 * k + 1.0));
        decline = decline * x2 + (real)(k * (2 * k + 2) / (2 * k + 1.0));
    }
    const real leading = x * x2 * inverse_r;
    const Descreening share = {leading * integral, -leading * inverse_r * decline};
    return share;
}

// GBn's correction for the neck between two spheres (Mongan et al., J. Chem. Theory Comput. 3, 156), up to the distance
// `end`: height / (1 + 100 x^2 + 3e5 x^6), with x = r - peak in nm.
FUNCTION Descreening neck_share(real peak, real height, real end, real r) {
    const real x = r - peak;
    const real x4 = x * x * x * x;
    const real inverse = reciprocal(1 + x * x * (100 + (real)3e5 * x4));
    const real value = if_below(r, end, height * inverse);
    const Descreening share = {value, if_below(r, end, 0 - value * inverse * x * (200 + (real)18e5 * x4))};
    return share;
}

// Both together. `other_rho` and `s` are those of the atom that descreens. `is_far` may be set for a pair beyond
// `BornRules::far_squared`.
FUNCTION Descreening descreening(BornRules rules, real rho, real other_rho, real s, real peak, real height, real r,
                                 real inverse_r, bool is_far) {
    const Descreening sphere = is_far ? far_sphere_share(s, inverse_r) : sphere_share(rho, s, r, inverse_r);
    if (!rules.has_necks) return sphere;
    const Descreening neck = neck_share(peak, height, rho + other_rho + (real)rules.neck_reach, r);
    const Descreening both = {sphere.integral + neck.integral, sphere.slope + neck.slope};
    return both;
}

typedef struct {
    real energy;
    real force_over_r;
    real by_radius;  // the derivative of the energy by the first atom's Born radius, over the second's
} PolarPair;

// Still's formula, -q q' (1 / solute - exp(-kappa f) / solvent) / f, with f^2 = r^2 + B B' exp(-r^2 / 4 B B').
// `charges` is q q' times Coulomb's constant, and `radii` is B B'. At r = 0 this is twice an atom's energy with itself.
FUNCTION PolarPair polar_pair(BornRules rules, real charges, real radii, real inverse_radii, real r2) {
    const real exponent = (real)0.25 * r2 * inverse_radii;
    const real overlap = exp(0 - exponent);
    const real f2 = r2 + radii * overlap;
    const real inverse_f = inverse_sqrt(f2);
    real screened = (real)rules.inverse_solvent;
    if (rules.kappa != 0) screened = screened * exp((real)-rules.kappa * f2 * inverse_f);
    const real potential = ((real)rules.inverse_solute - screened) * inverse_f;
    const real by_f_over_f = charges * (potential - (real)rules.kappa * screened) * inverse_f * inverse_f;
    const PolarPair pair = {0 - charges * potential, by_f_over_f * ((real)0.25 * overlap - 1),
                            (real)0.5 * by_f_over_f * overlap * (1 + exponent)};
    return pair;
}
