#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "device/batch/argument_table.hpp"
#include "device/batch/merger.kernel.h"

namespace quadrel::device {

/// What a member of a Batch has queued.
struct Write {
    std::shared_ptr<Memory> target;
    std::vector<std::byte> bytes;
};

struct Read {
    std::shared_ptr<Memory> source;
    std::span<std::byte> target;
};

using Recording = std::shared_ptr<const std::vector<Loop>>;
using Order = std::variant<Write, Read, Launch, Recording>;

device::Source merger_source();

/// Does the work of several queues that do not depend on each other, in about as many launches and copies as one of
/// them has. It takes the first order of every queue, then the second, and so on. Launches of one kernel are stacked,
/// and whatever finds no match runs alone.
///
/// Loops are merged as a GPU merges those of its threads: the loop goes on while any member needs it, and the others
/// rest.
class Merger {
public:
    /// `device` must stack launches.
    explicit Merger(Device& device);

    /// Returns when all is done.
    void run(std::span<const std::vector<Order>> queues);

private:
    /// The loops of some members as one.
    struct MergedRecording {
        std::vector<std::weak_ptr<const std::vector<Loop>>> sources;
        std::unique_ptr<ArgumentTable> table;
        std::function<void()> queue{};
    };

    using Steps = std::vector<std::function<void()>>;

    /// Adds to `steps` what does the orders at one place of the queues.
    void plan_round(std::span<const Order* const> orders, Steps& steps);

    void plan_transfer(const Order& order, std::vector<kernels::WordCopy>& copies, Steps& steps);
    const MergedRecording& merged(const std::vector<Recording>& recordings);

    /// With `keeps_forks`, branches still run side by side, which takes longer to set up.
    Launch merge(const std::vector<Layer>& layers, ArgumentTable& table, bool keeps_forks);
    std::vector<Launch> merge_alike(const std::vector<Layer>& alike, ArgumentTable& table, bool keeps_forks);
    std::vector<Launch> join(std::vector<std::vector<Launch>> branches, bool side_by_side);

    Device& device_;
    std::shared_ptr<Program> program_;
    ArgumentTable table_;  ///< for all that is not recorded, and the bytes of small writes

    // Small reads are collected on the device, and come back in one copy.
    Buffer<std::byte> outbox_;
    std::shared_ptr<std::byte[]> inbox_;  ///< on the host, and as large
    std::vector<std::span<std::byte>> collected_;
    std::size_t collected_bytes_ = 0;

    std::map<std::vector<const void*>, MergedRecording> recordings_;  ///< by their sources
};

}  // namespace quadrel::device
