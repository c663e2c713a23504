#include "device/device.hpp"

#include <fmt/core.h>

#include "base/memory.hpp"
#include "quadrel/error.hpp"

namespace quadrel::device {

std::function<void()> Device::record_loops(std::vector<Loop> loops) {
    std::vector<std::function<void()>> recorded;
    recorded.reserve(loops.size());
    for (Loop& loop : loops) {
        recorded.emplace_back(
            [start = record({std::move(loop.start)}), flag = loop.flag, body = record({std::move(loop.body)})] {
                start();
                while (flag.memory() && flag.read().front() != 0) body();
            });
    }
    return [recorded = std::move(recorded)] {
        for (const auto& loop : recorded) loop();
    };
}

Launch Device::concurrently(std::vector<std::vector<Launch>> branches) {
    Launch whole;
    for (auto& branch : branches) whole.parts.push_back(in_sequence(std::move(branch)));
    return whole;
}

Launch Device::stack(std::span<const Layer> /*layers*/, ArgumentTable& /*table*/) {
    throw RunError(fmt::format("{} cannot stack launches", name()));
}

std::shared_ptr<Memory> Device::borrow(void* /*address*/) {
    throw InputError(fmt::format("{} cannot use memory by its address; let it allocate the array", name()));
}

std::shared_ptr<std::byte[]> Device::allocate_pinned(std::size_t bytes) {
    return std::make_shared<std::byte[]>(bytes);
}

void Device::refuse_allocation(std::size_t bytes) const {
    throw InputError(fmt::format("the system is too large for the memory of {} ({}): a block of {} could not be had",
                                 name(), description(), describe_bytes(static_cast<double>(bytes))));
}

}  // namespace quadrel::device
