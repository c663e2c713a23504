#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "base/thread_pool.hpp"
#include "device/device.hpp"

namespace quadrel::device {

class Meeting;

/// Shares a device among members that do much the same work, such as the replicas of a simulation. Each member has what
/// looks like a device of its own.
///
/// Where launches can be stacked, each member has a thread, and one launch does the work of all; see Meeting. On the
/// CPU, the threads are dealt out to the members. On any other device, and under a profiler there, the members take
/// turns.
class Batch {
public:
    Batch(const std::shared_ptr<Device>& device, std::size_t members);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch();

    [[nodiscard]] std::size_t size() const { return devices_.size(); }

    /// Nothing that is made on it may outlive the batch.
    [[nodiscard]] const std::shared_ptr<Device>& device_of(std::size_t member) const { return devices_[member]; }

    /// Calls `job` with each member's index, on other threads, and returns when all calls have. If any throw, the first
    /// member's exception is thrown again. Meanwhile this thread calls `watch`, several times a second.
    void for_each(const std::function<void(std::size_t)>& job, const std::function<void()>& watch = {});

private:
    std::unique_ptr<Meeting> meeting_;
    std::vector<std::shared_ptr<Device>> devices_;
    std::unique_ptr<ThreadPool> pool_;
};

}  // namespace quadrel::device
