#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "md/engine/neighbour/exclusions.kernel.h"
#include "md/model/system.hpp"

namespace quadrel::md {

/// The topology's excluded pairs on the device: the buffers behind EXCLUSION_PARAMETERS in exclusions.kernel.h.
struct Exclusions {
    Exclusions(device::Device& device, const System& system);

    device::Buffer<std::uint32_t> pattern_numbers;  ///< by atom id; empty unless the system is molecular
    device::Buffer<kernels::ExclusionPattern> patterns;
    device::Buffer<std::uint32_t> partner_offsets;
};

}  // namespace quadrel::md
