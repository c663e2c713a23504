// Counts the pairs and bytes in each kind of neighbour list, for load balancing and for the profiler's work counts.
// `lists.lengths` must point to host memory. `lists.chunks` is read only if the device is the CPU.
#pragma once

#include "md/engine/core/work_counts.hpp"
#include "md/engine/neighbour/lists.kernel.h"
#include "md/engine/neighbour/plan.hpp"

namespace quadrel::md {

/// The pairs that a walk of the tile's lists goes over, padding included.
std::int64_t listed_pairs(const kernels::Tile& tile, const TilePlan& plan, const device::Traits& device,
                          const kernels::Lists& lists);

/// Adds the sizes of the tile's lists to `work_counts`.
void count_lists_in(WorkCounts& work_counts, const kernels::Tile& tile, const TilePlan& plan,
                    const device::Traits& device, const kernels::Lists& lists);

}  // namespace quadrel::md
