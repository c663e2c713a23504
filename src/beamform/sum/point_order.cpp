#include "beamform/sum/point_order.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace quadrel::ultrasound {

namespace {

/// A step in depth changes the time of an echo about three times as much as one sideways.
constexpr Point time_per_length{1, 1, 3};

}  // namespace

// It splits them as a k-d tree does, but at powers of two.
void put_in_compact_order(std::span<PlacedPoint> points) {
    if (points.size() <= 4) return;
    Point low = points.front().point;
    Point high = low;
    for (const PlacedPoint& each : points) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], each.point[axis]);
            high[axis] = std::max(high[axis], each.point[axis]);
        }
    }
    const auto spread = [&](int axis) { return time_per_length[axis] * (high[axis] - low[axis]); };
    const int widest = std::ranges::max(std::array{0, 1, 2}, {}, spread);
    const std::size_t half = std::bit_floor(points.size() - 1);
    std::nth_element(points.begin(), points.begin() + half, points.end(), [=](const auto& a, const auto& b) {
        return std::pair(a.point[widest], a.place) < std::pair(b.point[widest], b.place);
    });
    put_in_compact_order(points.first(half));
    put_in_compact_order(points.subspan(half));
}

std::vector<PlacedPoint> in_compact_order(const Grid& grid) {
    std::vector<PlacedPoint> points(grid.size());
    for (std::uint32_t place = 0; place < points.size(); ++place) points[place] = {grid.point(place), place};
    put_in_compact_order(points);
    return points;
}

}  // namespace quadrel::ultrasound
