#pragma once

#include <functional>
#include <memory>

#include "device/device.hpp"
#include "md/model/analysis.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// Gives the analysis a copy of an engine's present state, on its device and in input order. A buffer keeps its content
/// for as long as the caller holds it.
struct FrameSource {
    std::function<device::Buffer<Vec3>()> positions;  ///< unwrapped
    std::function<device::Buffer<Vec3>()> velocities;
};

/// The Analysis of a device engine: pair counts for g(r), displacements and the kinetic tensor, of which only the sums
/// leave the device. It keeps references to `device`, `system` and `box`, and so follows changes of the box.
std::unique_ptr<Analysis> make_device_analysis(device::Device& device, const System& system, const Box& box,
                                               FrameSource frames);

}  // namespace quadrel::md
