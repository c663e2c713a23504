#pragma once

#include <memory>

#include "md/engine/driver/step_launches.hpp"
#include "md/engine/driver/work_model.hpp"

namespace quadrel::md {

/// The way that an engine gets its device through steps, updates and rebuilds.
class StepLoop {
public:
    StepLoop() = default;
    StepLoop(const StepLoop&) = delete;
    StepLoop& operator=(const StepLoop&) = delete;
    virtual ~StepLoop() = default;

    /// Does some of the work that the clock has left, waits for it, and reads the clock. The caller must deal with an
    /// overflow or a failure before it calls this again.
    virtual void go_on() = 0;

    /// Drops the launches that the loop holds. Call this whenever StepLaunches or Layout would make different ones.
    virtual void forget() = 0;
};

/// On one rank the device runs ahead by itself; step_batches.cpp says how.
std::unique_ptr<StepLoop> make_step_batches(EngineParts& parts, Layout& layout);

/// Several ranks exchange messages within each step attempt, so they queue no more than one at a time. So does an
/// engine whose forces come from the host.
std::unique_ptr<StepLoop> make_lockstep_loop(EngineParts& parts, Layout& layout);

/// What the device has done between two readings of its clock.
inline EventCounts events_between(const kernels::StepControl& before, const kernels::StepControl& after,
                                  bool drifts_apart) {
    const std::int64_t steps = after.step[0] - before.step[0];
    return {steps, drifts_apart ? std::int64_t{after.attempts - before.attempts} : steps,
            after.rebuilds - before.rebuilds};
}

}  // namespace quadrel::md
