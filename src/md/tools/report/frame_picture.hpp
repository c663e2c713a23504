#pragma once

#include <vector>

#include "base/vec3.hpp"
#include "formats/png.hpp"

namespace quadrel::md {

struct Ball {
    Vec3 centre;
    double radius = 0;
    Rgb colour{};
};

/// Shaded balls and the edges of a box, with no perspective. A flat system is seen from above, and any other at an
/// angle, with z up.
Picture portray(const std::vector<Ball>& balls, const Mat3& box, bool is_flat);

}  // namespace quadrel::md
