// The evaluator of EAM's second pass, which finds the forces and the pairs' energy.
#include "md/plugins/eam/params.kernel.h"

#include "md/plugins/eam/look_up.kernel.h"

enum { PAYLOAD_FIELDS = 2, OUTPUTS = 3 };
typedef EamPairs Parameters;

FUNCTION PairShare share_of_pair(Parameters params, CubicTable table, Payload own, Payload other,
                                 Separation separation) {
    const SplinePoint point = spline_point(params, separation.r2);
    const real row = row_for(params, other, own, point);
    const real to_own = slope_of(cubic_at(table, row), point.t);
    real to_other = to_own;
    if (params.elements > 1) to_other = slope_of(cubic_at(table, row_for(params, own, other, point)), point.t);

    // The table has r phi, so phi' = ((r phi)' - phi) / r.
    const Cubic product = cubic_at(table, row + (real)(params.elements * params.elements * params.pieces));
    const real energy = value_of(product, point.t) * point.inverse_r;
    const real by_t =
        own.of[EAM_SLOPE] * to_own + other.of[EAM_SLOPE] * to_other + slope_of(product, point.t) * point.inverse_r;
    const real force_over_r = (energy * point.inverse_r - (real)params.inverse_step * by_t) * point.inverse_r;
    const real cutoff_squared = (real)params.cutoff_squared;
    return central_force(separation, if_below(separation.r2, cutoff_squared, force_over_r),
                         if_below(separation.r2, cutoff_squared, energy));
}
