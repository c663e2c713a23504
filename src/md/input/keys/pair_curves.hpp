// The way from a [[pair]]'s `formula` or `table` to a spline.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// The potential that a [[pair]] table gives in place of Lennard-Jones, if any. `pair` has that table's sigma and
/// epsilon already. A file that is read is added to the files of `structure`, with any notes.
std::optional<StatedCurve> read_curve(const Setting& table, const StatedPair& pair, const Units& units,
                                      Structure& structure);

/// With the shift or the switch of `force_field`. It has no pieces if the energy is zero throughout. Throws InputError
/// if the curve does not reach `cutoff`, is not finite or jumps; what else the user should know is added to `notes`.
/// Hard cores keep every such pair at least `contact` apart, which is zero if they do not.
PairSpline spline_for(const StatedCurve& curve, double contact, double cutoff, const ForceField& force_field,
                      std::vector<std::string>& notes);

}  // namespace quadrel::md
