#pragma once

#include <cstdint>
#include <vector>

#include "md/engine/neighbour/grid.kernel.h"

namespace quadrel::md {

/// An owner for each tile, such that the ranks have about equal weights and compact domains. It cuts across the longest
/// axis, and then each part again, so any number of ranks will do. A cut may have a step in it, to fall between any two
/// tiles.
std::vector<int> bisect_tiles(const kernels::Grid& grid, const std::vector<std::int64_t>& weights, int ranks);

}  // namespace quadrel::md
