// Stacked launches in CUDA. The layers lie along the grid's y, which no kernel uses by itself. kernel/cuda_stacking.h
// is the device's side, and has the layout of the arguments.
#pragma once

#include <span>
#include <string>

#include "device/device.hpp"

namespace quadrel::device::cuda {

/// The flattened source, with each kernel made a function, and in its place a kernel that calls it with the arguments
/// of its own layer.
std::string stacked_text(const Source& source);

/// See `Device::stack`.
Launch stack_layers(std::span<const Layer> layers, ArgumentTable& table);

}  // namespace quadrel::device::cuda
