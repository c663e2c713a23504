// Counts the pairs and bytes of each kind of list, for the profiler.
#pragma once

#include "md/engine/core/work_counts.hpp"
#include "md/engine/neighbour/lists.kernel.h"
#include "md/engine/neighbour/plan.hpp"

namespace quadrel::md {

/// The tiles and lengths of `lists` must be on the host. Its chunks are read only if the device is the CPU.
void count_lists_in(WorkCounts& work_counts, const TilePlan& plan, const device::Traits& device,
                    const kernels::Lists& lists);

}  // namespace quadrel::md
