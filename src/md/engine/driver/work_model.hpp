#pragma once

#include "device/profile/profiler.hpp"
#include "md/engine/core/work_counts.hpp"

namespace quadrel::md {

/// How often the engine has done each thing since it last told the profiler. Most kernels have work once for each event
/// of one kind, and their other launches are idle.
struct EventCounts {
    std::int64_t steps = 0;
    std::int64_t attempts = 0;  ///< step attempts that had work; with collisions, a step may take several
    std::int64_t rebuilds = 0;
    std::int64_t measurements = 0;
    std::int64_t velocity_updates = 0;
};

/// Tells a profiler what the engine's kernels did, so that it can find their ideal times.
void book_work(device::Profiler& profiler, const WorkCounts& work_counts, const EventCounts& event_counts);

}  // namespace quadrel::md
