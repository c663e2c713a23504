#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "md/model/box.hpp"

namespace quadrel::md {

/// Two spheres, the lower index first, and the distance between their centres.
struct SpherePair {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    double distance = 0;
};

/// Calls `visit`, until it returns false, once for each pair of spheres whose surfaces are less than `gap` apart.
/// Spheres of diameter zero are left out. Only the nearest periodic image counts. The time is linear in the number of
/// spheres, however they differ in size and however empty the box is.
void visit_close_spheres(const Box& box, std::span<const Vec3> positions, std::span<const double> diameters, double gap,
                         const std::function<bool(const SpherePair&)>& visit);

}  // namespace quadrel::md
