#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "md/engine/neighbour/exclusions.kernel.h"
#include "md/model/system.hpp"

namespace quadrel::md {

/// The topology's excluded pairs on the device: the buffers behind EXCLUSION_PARAMETERS in exclusions.kernel.h.
struct Exclusions {
    Exclusions(device::Device& device, const System& system);

    device::Buffer<kernels::ExclusionRange> exclusion_ranges;  ///< by atom id; empty unless the system is molecular
    device::Buffer<std::uint32_t> ids;                         ///< the excluded partners of one atom after another
};

}  // namespace quadrel::md
