#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "device/device.hpp"

namespace quadrel::md {

/// Queues steps without knowing when the lists will go stale.
///
/// A beat is the launches that take one step, or with collisions perhaps only part of one. A round is some beats and
/// then a rebuild. Beats after the lists have gone stale do nothing, and so does a rebuild while they hold. So the
/// length of a round changes the time that is wasted on idle launches, and never the trajectory. It is kept a little
/// above the beats that a list has lately lasted.
class StepBatches {
public:
    /// Gives the launches of a round of so many beats.
    using Composer = std::function<std::vector<device::Launch>(std::int64_t attempts)>;

    /// The clock takes so many `parities` in a cycle, and a round holds whole cycles.
    StepBatches(device::Device& device, std::int64_t parities, Composer compose)
        : device_(device), parities_(parities), compose_(std::move(compose)) {}

    /// Queues rounds that are likely to take `steps` steps, or a share of them if they are many. For no steps it
    /// queues a rebuild.
    void queue(std::int64_t steps);

    /// Takes note of what the queued rounds did.
    void learn(std::int64_t steps, std::int64_t attempts, std::int64_t rebuilds);

    /// Drops the recorded launches. Needed when the composer would give others.
    void forget() { recorded_.clear(); }

private:
    device::Device& device_;
    std::int64_t parities_;
    Composer compose_;
    std::map<std::int64_t, std::function<void()>> recorded_;  ///< by the number of beats

    // Sums that fade, so that their ratios follow the run.
    double steps_seen_ = 8;
    double attempts_seen_ = 8;
    double rebuilds_seen_ = 1;
};

}  // namespace quadrel::md
