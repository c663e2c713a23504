#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "md/engine/neighbour/exclusions.kernel.h"
#include "md/model/system.hpp"

namespace quadrel::md {

/// The buffers behind EXCLUSION_PARAMETERS.
struct Exclusions {
    Exclusions(device::Device& device, const System& system);

    device::Buffer<kernels::ExclusionRange> exclusion_ranges;
    device::Buffer<std::uint32_t> ids;
};

}  // namespace quadrel::md
