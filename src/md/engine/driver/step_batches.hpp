#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "device/device.hpp"

namespace quadrel::md {

/// Queues steps on the device without knowing when the neighbour lists will go stale, so that the host need not wait
/// for each step.
///
/// A step attempt is the launches that take one step, or with collisions perhaps only part of one. A step batch is some
/// attempts and then a rebuild, recorded once (as a graph, on CUDA) and queued many times. Attempts do nothing once the
/// lists have gone stale, and a rebuild does nothing while they are valid. So the length of a batch changes the time
/// that is wasted on idle launches, and never the trajectory. The length is kept a little above the number of attempts
/// that the lists have lately lasted.
class StepBatches {
public:
    /// Returns the launches of a batch of `attempts` step attempts, with its rebuild.
    using Composer = std::function<std::vector<device::Launch>(std::int64_t attempts)>;

    /// `parities` is the number of attempts after which the clock is back in StepControl::step[0]: 2, or 1 with
    /// collisions. The length of a batch is a multiple of it.
    StepBatches(device::Device& device, std::int64_t parities, Composer compose)
        : device_(device), parities_(parities), compose_(std::move(compose)) {}

    /// Queues batches that are likely to take `steps` steps, or a share of them if they are many. For zero steps it
    /// queues only a rebuild.
    void queue(std::int64_t steps);

    /// Updates the estimates with what the queued batches did.
    void learn(std::int64_t steps, std::int64_t attempts, std::int64_t rebuilds);

    /// Drops the recorded batches. Call this whenever the composer would return different launches.
    void forget() { recorded_.clear(); }

private:
    device::Device& device_;
    std::int64_t parities_;
    Composer compose_;
    std::map<std::int64_t, std::function<void()>> recorded_;  ///< by the number of attempts

    // Running totals in which old batches fade, so that their ratios follow the run. The first values are a guess.
    double steps_seen_ = 8;
    double attempts_seen_ = 8;
    double rebuilds_seen_ = 1;
};

}  // namespace quadrel::md
