#pragma once

#include <cstdint>
#include <string>

#include "base/vec3.hpp"

namespace quadrel::md {

/// Some of the Cartesian axes, as a mask: bit 0 is x, bit 1 is y and bit 2 is z.
using Axes = std::uint32_t;

inline constexpr Axes x_axis = 1;
inline constexpr Axes y_axis = 2;
inline constexpr Axes z_axis = 4;
inline constexpr Axes all_axes = x_axis | y_axis | z_axis;

inline bool has_axis(Axes axes, std::size_t axis) {
    return (axes >> axis & 1U) != 0;
}

/// The vector with its other components set to zero.
inline Vec3 along(Axes axes, Vec3 vector) {
    return {has_axis(axes, 0) ? vector.x : 0, has_axis(axes, 1) ? vector.y : 0, has_axis(axes, 2) ? vector.z : 0};
}

/// Such as "xz".
inline std::string letters_of(Axes axes) {
    std::string letters;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (has_axis(axes, axis)) letters += "xyz"[axis];
    }
    return letters;
}

}  // namespace quadrel::md
