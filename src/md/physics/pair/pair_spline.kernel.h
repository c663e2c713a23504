// Tabulated pair potentials, as cubic splines. This file must be included after pair_potential.kernel.h, and like that
// file is written over `real` and has no include guard. The includer must also provide floor(), the type PairTable, and
// row_at(table, index), which loads the row whose index is given as a `real`.
//
// Splines lie in the table of LennardJonesTerms. A tabulated pair of types has its usual row, and each cubic piece has
// a row further on. These rows give the four fields other meanings:
//
//                     repulsion           attraction       cutoff_squared     switch_rate
//   a pair of types   pieces per length   first distance   -(its pieces)      index of the row before its first piece
//   a piece           c0                  c1               c2                 c3, the coefficients of PairSpline::Piece
//
// So a negative cutoff_squared marks a tabulated pair, and interact() finds no Lennard-Jones force for it. The row
// before the first piece is all NaN, so a pair that is closer than the spline's first distance stops the run.

// The whole interaction of a pair: that of interact(), plus the spline if `terms` is the row of a tabulated pair.
FUNCTION PairResult interact_with_splines(PairRules rules, PairTable table, LennardJonesTerms terms, real charges,
                                          real r2) {
    PairResult result = interact(rules, terms, charges, r2);
    if (!rules.tabulated) return result;

    // `pieces` and `pieces_per_length` are zero for a Lennard-Jones pair, to which the spline then adds nothing.
    const real pieces = if_below(terms.cutoff_squared, (real)0, 0 - terms.cutoff_squared);
    const real pieces_per_length = if_below(terms.cutoff_squared, (real)0, terms.repulsion);

    // Soft atoms may coincide. Their force then has no direction, and is zero.
    const real inverse_r = if_below((real)1e-37, r2, inverse_sqrt(r2));
    // x is the distance from the spline's start, in pieces, and t goes from 0 to 1 across one piece.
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
