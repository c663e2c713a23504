// The evaluator of EAM's first pass, which sums each atom's density.
#include "md/plugins/eam/params.kernel.h"

#include "md/plugins/eam/look_up.kernel.h"

enum { PAYLOAD_FIELDS = 2, OUTPUTS = 1 };
typedef EamPairs Parameters;

FUNCTION PairShare share_of_pair(Parameters params, CubicTable table, Payload own, Payload other,
                                 Separation separation) {
    const SplinePoint point = spline_point(params, separation.r2);
    const real to_own = value_of(cubic_at(table, row_for(params, other, own, point)), point.t);
    real to_other = to_own;
    if (params.elements > 1) to_other = value_of(cubic_at(table, row_for(params, own, other, point)), point.t);
    const real cutoff_squared = (real)params.cutoff_squared;
    return scalar_share(if_below(separation.r2, cutoff_squared, to_own),
                        if_below(separation.r2, cutoff_squared, to_other));
}
