// Counts the pairs and bytes in each kind of neighbour list, for the profiler's work counts.
#pragma once

#include "md/engine/core/work_counts.hpp"
#include "md/engine/neighbour/lists.kernel.h"
#include "md/engine/neighbour/plan.hpp"

namespace quadrel::md {

/// Adds the lists' sizes to `work_counts`. `lists.tiles` and `lists.lengths` must point to host memory. `lists.chunks`
/// is read only if the device is the CPU.
void count_lists_in(WorkCounts& work_counts, const TilePlan& plan, const device::Traits& device,
                    const kernels::Lists& lists);

}  // namespace quadrel::md
