#pragma once

#include <algorithm>
#include <vector>

#include "base/vec3.hpp"
#include "device/device.hpp"

namespace quadrel::md {

/// Device buffers with a vector for each atom, which are used again, since allocating waits for the device. A buffer is
/// free when only the pool refers to it.
class FramePool {
public:
    explicit FramePool(device::Device& device) : device_(device) {}

    /// A free buffer for at least `size` atoms. A new one is made for `capacity`.
    device::Buffer<Vec3> take(std::size_t size, std::size_t capacity) {
        std::erase_if(frames_, [&](const device::Buffer<Vec3>& frame) { return frame.size() < size; });
        const auto is_free = [](const device::Buffer<Vec3>& frame) { return frame.memory().use_count() == 1; };
        const auto frame = std::ranges::find_if(frames_, is_free);
        return frame != frames_.end() ? *frame : frames_.emplace_back(device_.allocate<Vec3>(capacity));
    }

private:
    device::Device& device_;
    std::vector<device::Buffer<Vec3>> frames_;
};

}  // namespace quadrel::md
