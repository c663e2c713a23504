#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// What is behind FIXED_POINT_PARAMETERS.
struct FixedPointForceBuffer {
    static constexpr std::size_t bytes_per_atom = 3 * sizeof(std::int64_t);

    /// With no atoms, for whole lists.
    FixedPointForceBuffer(device::Device& device, std::size_t atoms, double unit);

    device::Buffer<std::int64_t> sums;
    double unit;
};

/// The last bit, in fp32, of the force between two of the system's atoms in contact. Zero if it has splines or no
/// charges, whose lists stay whole.
double fixed_point_unit_for(const System& system);

}  // namespace quadrel::md
