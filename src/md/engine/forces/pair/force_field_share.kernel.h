// The force field's pair potential as a PairShare. It follows pair_share.kernel.h, and has no include guard.

FUNCTION PairShare share_of(PairResult result, Separation separation) {
    PairShare share = central_force(separation, result.force_over_r, result.lennard_jones);
    share.sums[SUM_COULOMB] = result.coulomb;
    return share;
}
