// Tabulated pair potentials. Like pair_potential.kernel.h, which comes first, this is written over `real` and has no
// guard. It also needs floor(), the type PairTable, and row_at(table, index).
//
// Splines lie in the table of LennardJonesTerms, and give the four numbers of a row other meanings:
//
//                     repulsion           attraction        cutoff_squared    switch_rate
//   a pair of types   pieces per length   where it starts   - its pieces      the row before its first piece
//   a piece           c0                  c1                c2                c3, as in PairSpline
//
// interact() finds no Lennard-Jones force within a negative cutoff. The row before the first piece is all NaN, so a
// pair that is too close stops the run.

FUNCTION PairResult interact_with_splines(PairRules rules, PairTable table, LennardJonesTerms terms, real charges,
                                          real r2) {
    PairResult result = interact(rules, terms, charges, r2);
    if (!rules.tabulated) return result;

    // Both are zero for a Lennard-Jones pair.
    const real pieces = if_below(terms.cutoff_squared, (real)0, 0 - terms.cutoff_squared);
    const real pieces_per_length = if_below(terms.cutoff_squared, (real)0, terms.repulsion);

    // Soft atoms may coincide. Their force then has no direction, and is zero.
    const real inverse_r = if_below((real)1e-37, r2, inverse_sqrt(r2));
    const real x = (r2 * inverse_r - terms.attraction) * pieces_per_length;
    const real t = x - floor(x);
    const real row = terms.switch_rate + if_below(-1, floor(x), floor(x) + (real)1);
    const LennardJonesTerms piece = row_at(table, if_below(x, pieces, row));

    const real energy = piece.repulsion + t * (piece.attraction + t * (piece.cutoff_squared + t * piece.switch_rate));
    const real slope = piece.attraction + t * (2 * piece.cutoff_squared + 3 * t * piece.switch_rate);
    result.force_over_r = result.force_over_r - if_below(x, pieces, slope * pieces_per_length * inverse_r);
    result.lennard_jones = result.lennard_jones + if_below(x, pieces, energy);
    return result;
}
