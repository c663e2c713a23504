// The evaluator of the second pass, which finds the forces. An atom's payload is its density. params.kernel.h has the
// formulas.
#include "md/plugins/local_density/params.kernel.h"

enum { PAYLOAD_FIELDS = 1, OUTPUTS = 3 };
typedef LocalDensity Parameters;

FUNCTION PairShare share_of_pair(Parameters params, CubicTable table, Payload own, Payload other,
                                 Separation separation) {
    (void)table;
    // Soft atoms may coincide. Their force then has no direction, and is zero.
    const real inverse_r = if_below((real)1e-37, separation.r2, inverse_sqrt(separation.r2));
    const real overlap = 1 - (real)params.inverse_cutoff * (separation.r2 * inverse_r);
    const real load = if_below(0, overlap, (own.of[0] + other.of[0]) * overlap);
    return central_force(separation, (real)params.strength * load * inverse_r,
                         (real)params.pair_energy * load * overlap);
}
