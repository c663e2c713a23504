// The sum of an atom's PairShares, for the loops that take one pair at a time. It follows pair_share.kernel.h, and like
// that file has no include guard.

typedef struct {
    real outputs[MOST_OUTPUTS];
    real sums[SUM_KINETIC];
} PairTotals;

FUNCTION void add_share(PairTotals* totals, PairShare share) {
    UNROLLED
    for (int output = 0; output < MOST_OUTPUTS; ++output) totals->outputs[output] += share.to_own[output];
    UNROLLED
    for (int term = 0; term < SUM_KINETIC; ++term) totals->sums[term] += share.sums[term];
}

FUNCTION void add_sums(Sums* sums, PairTotals totals) {
    UNROLLED
    for (int term = 0; term < SUM_KINETIC; ++term) sums->of[term] += totals.sums[term];
}

FUNCTION Vec3 outputs_of(PairTotals totals) {
    return vec3(totals.outputs[0], totals.outputs[1], totals.outputs[2]);
}
