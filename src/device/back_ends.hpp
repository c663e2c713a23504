#pragma once

#include <memory>
#include <vector>

#include "device/catalogue.hpp"
#include "device/device.hpp"

// `list` gives at least one device, or throws an InputError that says why there is none.
// `open` takes the index of a usable device in that list. `threads` is how many of the host's a back end may keep busy.

namespace quadrel::device::cuda {
std::vector<Listing> list();
std::shared_ptr<Device> open(std::size_t index, int threads);
}  // namespace quadrel::device::cuda

namespace quadrel::device::opencl {
std::vector<Listing> list();
std::shared_ptr<Device> open(std::size_t index);
}  // namespace quadrel::device::opencl

namespace quadrel::device::cpu {
std::shared_ptr<Device> open(int threads);
}  // namespace quadrel::device::cpu
