#pragma once

#include <functional>
#include <memory>

#include "device/device.hpp"
#include "md/model/engine.hpp"

namespace quadrel::md {

device::Source minimizer_source();

/// The device memory that a minimiser takes for each atom: 16 arrays for L-BFGS's correction pairs, and a dozen for its
/// points and directions.
inline constexpr std::size_t minimizer_bytes_per_atom = 28 * sizeof(Vec3);

/// Puts an engine's atoms at rest at `positions`, fills `forces`, and returns the energies. Both arrays are by id.
using EvaluateOnDevice =
    std::function<Measurement(const device::Buffer<Vec3>& positions, const device::Buffer<Vec3>& forces)>;

/// A MinimizerSpace in the memory of `device`, which must outlive it. The box must not change meanwhile.
std::unique_ptr<MinimizerSpace> make_device_space(device::Device& device, const System& system, const Box& box,
                                                  EvaluateOnDevice evaluate);

}  // namespace quadrel::md
