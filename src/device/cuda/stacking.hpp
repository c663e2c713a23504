// Stacked launches in CUDA. The layers lie along the grid's y, which no kernel uses by itself. kernel/cuda_stacking.h
// is the device's side, and has the layout of the arguments. ProgramText wraps each kernel in it.
#pragma once

#include <span>

#include "device/device.hpp"

namespace quadrel::device::cuda {

/// See `Device::stack`.
Launch stack_layers(std::span<const Layer> layers, ArgumentTable& table);

}  // namespace quadrel::device::cuda
