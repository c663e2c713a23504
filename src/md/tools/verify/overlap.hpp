#pragma once

#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// How far two cores, or a core and a hard wall, reach into each other at worst, as a share of the largest diameter
/// (or of the atoms' distance from the origin, if that is far greater: round-off grows with it). Visits all pairs.
double deepest_overlap(const System& system, const std::vector<Vec3>& positions);

}  // namespace quadrel::md
