// The host's side of reduction.kernel.h.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "device/device.hpp"
#include "md/engine/core/reduction.kernel.h"

namespace quadrel::md {

/// The launch shape of a summing kernel with this many groups.
inline device::Shape summing_shape(std::size_t groups) {
    return {groups, kernels::SUM_GROUP, std::size_t{kernels::SUM_GROUP} * kernels::SUMS_AT_ONCE * sizeof(double)};
}

/// The number of parts, for a kernel that has its own way to cut the items.
struct PartCount {
    std::size_t value;
};

/// The parts of a sum: one T, a struct of nothing but doubles, for each part of the items. They start at zero.
template <class T>
class PartialSums {
public:
    /// A part has about `items_for_thread` items for each thread of a group, unless that would make more than
    /// `most_parts` of them.
    PartialSums(device::Device& device, std::size_t items, std::size_t items_for_thread = 1,
                std::size_t most_parts = 2048)
        : parts_(device.upload(
              std::vector<T>(std::min(items / (items_for_thread * kernels::SUM_GROUP) + 1, most_parts)))) {}

    PartialSums(device::Device& device, PartCount count) : parts_(device.upload(std::vector<T>(count.value))) {}

    [[nodiscard]] const device::Buffer<T>& parts() const { return parts_; }
    [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(parts_.size()); }

    /// The shape of a kernel that fills the parts.
    [[nodiscard]] device::Shape shape() const { return summing_shape(count()); }

private:
    device::Buffer<T> parts_;
};

}  // namespace quadrel::md
