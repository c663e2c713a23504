// The look-up in the splines of distance, which both passes of EAM include. Like them it is written over `real`, and
// has no include guard.

// Where a pair's distance falls in each spline.
typedef struct {
    real inverse_r;
    real piece;
    real t;  // from 0 to 1 across the piece
} SplinePoint;

// A cutoff may lie a little beyond the last piece, whose end then stands for the rest. A pair beyond the cutoff gets
// the first piece.
FUNCTION SplinePoint spline_point(EamPairs params, real r2) {
    const real inverse_r = inverse_sqrt(r2);
    const real x = if_below(r2, (real)params.cutoff_squared, r2 * inverse_r * (real)params.inverse_step);
    const real is_within = if_below(x, (real)params.pieces, (real)1);
    const real last = (real)(params.pieces - 1);
    const SplinePoint point = {inverse_r, last + is_within * (floor(x) - last), 1 + is_within * (x - floor(x) - 1)};
    return point;
}

// The row of `point` in the spline of what the element of `from` gives to that of `to`.
FUNCTION real row_for(EamPairs params, Payload from, Payload to, SplinePoint point) {
    if (params.elements == 1) return point.piece;
    return (from.of[EAM_ELEMENT] * (real)params.elements + to.of[EAM_ELEMENT]) * (real)params.pieces + point.piece;
}

FUNCTION real value_of(Cubic piece, real t) {
    return piece.c0 + t * (piece.c1 + t * (piece.c2 + t * piece.c3));
}

// By t.
FUNCTION real slope_of(Cubic piece, real t) {
    return piece.c1 + t * (2 * piece.c2 + 3 * t * piece.c3);
}
