#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// The fixed-point force accumulators of half lists: the buffer and the unit behind FIXED_POINT_PARAMETERS. See
/// fixed_point_forces.kernel.h.
struct FixedPointForceBuffer {
    static constexpr std::size_t bytes_per_atom = 3 * sizeof(std::int64_t);

    /// Full lists need no accumulators: with zero `atoms` the buffer is empty and its unit is zero.
    FixedPointForceBuffer(device::Device& device, std::size_t atoms, double unit);

    device::Buffer<std::int64_t> sums;
    double unit;
};

/// The force that one count of a fixed-point sum stands for: the last bit, in fp32, of the typical force between two of
/// the system's atoms in contact. Zero if the system must keep full lists, because it has splines or no Coulomb force,
/// or that typical force is outside 1 to 1e15.
double fixed_point_unit_for(const System& system);

}  // namespace quadrel::md
