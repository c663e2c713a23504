// Fits the force tables of force_table.kernel.h to a force field's splines.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "md/model/force_field.hpp"
#include "md/physics/pair/force_table.kernel.h"

namespace quadrel::md {

struct ForceTable {
    int low_bits = 0;                         ///< see `place_in_table`
    std::vector<kernels::ForceCurve> curves;  ///< types x types; that of a pair with no spline gives no force
    std::vector<kernels::ForcePiece> rows;
};

/// The coarsest table whose forces are within half of `spline_error_bound` of the splines', as `SplineError` measures
/// it. An error within the round-off of the distance in fp32 does not count. There is no table if that takes over
/// `most_rows`, as with a kink or with noisy data, or if the force field has no spline.
std::optional<ForceTable> fit_force_table(const ForceField& force_field, std::size_t most_rows);

}  // namespace quadrel::md
