// CUDA graphs, which queue many launches for the cost of one. They are recorded by stream capture.
#pragma once

#include <functional>
#include <vector>

#include "device/cuda/context.hpp"
#include "device/device.hpp"

namespace quadrel::device::cuda {

/// See `Device::record`. The function must not outlive `context`.
std::function<void()> record_graph(const Context& context, std::vector<Launch> launches);

/// Whether a graph can hold a loop, as a conditional node. The headers of this build, the driver and NVRTC must all be
/// of CUDA 12.4 or later. `compiler_version` is as `compiler_version_for` gives it.
bool graphs_can_loop(int compiler_version);

/// The program that `record_graph_of_loops` needs, with the kernel that tells a conditional node whether to go on.
Source loop_source();

/// See `Device::record_loops`. It needs `graphs_can_loop`, and `program` must be compiled from `loop_source`.
std::function<void()> record_graph_of_loops(const Context& context, Program& program, const std::vector<Loop>& loops);

}  // namespace quadrel::device::cuda
