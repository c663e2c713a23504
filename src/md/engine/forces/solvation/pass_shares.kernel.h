// What a pair adds to its own atom's sums in each pass of passes.kernel.h. This follows pair_share.kernel.h and
// born_pairs.kernel.h, and like them is written over `real` and has no include guard.

FUNCTION PairShare solvation_share(BornRules rules, int pass, Payload own, Payload other, const real* row,
                                   Separation separation, bool is_far) {
    if (pass == POLAR_PASS) {
        const PolarPair pair =
            polar_pair(rules, own.of[BORN_CHARGE] * other.of[BORN_CHARGE], own.of[BORN_RADIUS] * other.of[BORN_RADIUS],
                       own.of[BORN_INVERSE_RADIUS] * other.of[BORN_INVERSE_RADIUS], separation.r2);
        PairShare share = central_force(separation, pair.force_over_r, pair.energy);
        share.sums[SUM_BY_RADIUS] = pair.by_radius * other.of[BORN_RADIUS];
        return share;
    }
    const real inverse_r = inverse_sqrt(separation.r2);
    const real r = separation.r2 * inverse_r;
    const Descreening of_own = descreening(rules, own.of[BORN_RHO], other.of[BORN_RHO], other.of[BORN_SCALED],
                                           row[OWN_PEAK], row[OWN_HEIGHT], r, inverse_r, is_far);
    if (pass == RADIUS_PASS) return scalar_share(of_own.integral, 0);
    const Descreening of_other = descreening(rules, other.of[BORN_RHO], own.of[BORN_RHO], own.of[BORN_SCALED],
                                             row[OTHER_PEAK], row[OTHER_HEIGHT], r, inverse_r, is_far);
    const real by_r = own.of[BORN_BY_INTEGRAL] * of_own.slope + other.of[BORN_BY_INTEGRAL] * of_other.slope;
    return central_force(separation, 0 - by_r * inverse_r, 0);
}
