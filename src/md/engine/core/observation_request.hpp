#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "device/device.hpp"
#include "md/model/engine.hpp"

namespace quadrel::md {

/// A call of `Engine::observe`, as the engine passes it on to its parts.
struct ObservationRequest {
    std::string_view observer;
    std::int64_t after_step;
    std::int64_t step;  ///< the present one
    const Box& box;
};

/// Launches that keep an observation on the device for a later `Engine::observe`, at each multiple of `interval` steps.
struct PeriodicObservation {
    std::int64_t interval;
    std::function<device::Launch()> make_launch;  ///< for the present plan
};

}  // namespace quadrel::md
