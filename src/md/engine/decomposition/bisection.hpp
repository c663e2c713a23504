#pragma once

#include <cstdint>
#include <vector>

#include "md/engine/neighbour/grid.kernel.h"

namespace quadrel::md {

/// Load balancing by recursive coordinate bisection. Returns the owning rank of each tile, such that the ranks have
/// about equal weights and compact domains. The tiles are cut across their longest axis, and then each part again, with
/// weights in proportion to the parts' ranks, so any number of ranks will do. A cut need not be a plane: it may have a
/// step in it, and so fall between any two tiles.
std::vector<int> bisect_tiles(const kernels::Grid& grid, const std::vector<std::int64_t>& weights, int ranks);

}  // namespace quadrel::md
