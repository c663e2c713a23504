#pragma once

#include "device/profile/profiler.hpp"
#include "md/engine/core/work_counts.hpp"

namespace quadrel::md {

/// What the engine has done. Most kernels have work on one of these occasions, and are idle otherwise.
struct EventCounts {
    std::int64_t steps = 0;
    std::int64_t attempts = 0;
    std::int64_t rebuilds = 0;
    std::int64_t measurements = 0;
};

/// Tells a profiler what the engine's kernels did, so that it can find their ideal times.
void book_work(device::Profiler& profiler, const WorkCounts& work_counts, const EventCounts& event_counts);

}  // namespace quadrel::md
