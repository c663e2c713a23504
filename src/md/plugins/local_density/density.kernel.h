// The evaluator of the first pass, which sums each atom's density. params.kernel.h has the formulas.
#include "md/plugins/local_density/params.kernel.h"

enum { PAYLOAD_FIELDS = 0, OUTPUTS = 1 };
typedef LocalDensity Parameters;

FUNCTION PairShare share_of_pair(Parameters params, CubicTable table, Payload own, Payload other,
                                 Separation separation) {
    (void)table, (void)own, (void)other;
    const real r = if_below((real)1e-37, separation.r2, separation.r2 * inverse_sqrt(separation.r2));
    const real overlap = 1 - (real)params.inverse_cutoff * r;
    const real weight = if_below(0, overlap, (real)params.central_weight * overlap * overlap);
    return scalar_share(weight, weight);
}
