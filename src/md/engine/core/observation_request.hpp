#pragma once

#include <cstdint>
#include <string_view>

#include "md/model/engine.hpp"

namespace quadrel::md {

/// A call of `Engine::observe`, as the engine passes it on to its parts.
struct ObservationRequest {
    std::string_view observer;
    std::int64_t after_step;
    std::int64_t step;  ///< the present one
    const Box& box;
};

}  // namespace quadrel::md
