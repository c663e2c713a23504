#include "md/model/grains.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace quadrel::md {

// The centres of the small grains that touch a large one lie on a sphere of radius R + r. Each takes at least the area
// 2 sqrt(3) r^2 of it, as in a hexagonal layer. For equal grains that allows 15, where 12 can touch with no overlap.
std::size_t Grains::contact_capacity() const {
    const auto [smallest, largest] = std::ranges::minmax(diameters);
    const double layer = 2 * std::numbers::pi / std::numbers::sqrt3 * std::pow(1 + largest / smallest, 2);
    return static_cast<std::size_t>(std::ceil(layer));
}

}  // namespace quadrel::md
