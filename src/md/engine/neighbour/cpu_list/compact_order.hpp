// Orders points so that each run of a few is a compact cluster: sort-tile-recursive packing (Leutenegger, Lopez and
// Edgington, ICDE 1997). The points are cut into slabs, the slabs into columns, and the columns into clusters. The
// CPU's neighbour search orders a tile halo in this way, so that few lanes of a listed cluster are beyond the cutoff.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace quadrel::kernels {

class CompactOrder {
public:
    struct Point {
        std::array<float, 3> position;
        std::uint32_t entry;
    };

    /// Clusters start at the multiples of `cluster_size` in `points`.
    CompactOrder(std::span<Point> points, std::size_t cluster_size) : points_(points), cluster_size_(cluster_size) {}

    /// Reorders the points from `first` up to `end`, and works best if they fill a box. The result follows from their
    /// positions and their initial order alone, so it is reproducible.
    void arrange(std::size_t first, std::size_t end) {
        if (end - first <= 1) return;
        std::array<float, 3> low = points_[first].position;
        std::array<float, 3> high = low;
        for (const Point& point : points_.subspan(first, end - first)) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                low[axis] = std::min(low[axis], point.position[axis]);
                high[axis] = std::max(high[axis], point.position[axis]);
            }
        }
        std::array<Side, 3> sides{};
        for (std::size_t axis = 0; axis < 3; ++axis) sides[axis] = {axis, low[axis], high[axis] - low[axis]};

        // The shortest side is cut first. It has the fewest cuts and so the worst rounding, which the cuts of the other
        // sides then make up for.
        std::ranges::sort(sides, {}, [](const Side& side) { return std::pair(side.length, side.axis); });
        const auto [shortest, middle, longest] = sides;
        if (middle.length == 0) return sort_along(longest, first, end);
        const double slab_shape = double{shortest.length} / middle.length * shortest.length / longest.length;
        cut(shortest, std::cbrt(slab_shape * clusters_in(first, end)), first, end, [&](auto slab, auto slab_end) {
            const double columns = std::sqrt(clusters_in(slab, slab_end) * sides[1].length / sides[2].length);
            cut(sides[1], columns, slab, slab_end, [&](auto from, auto to) { sort_along(sides[2], from, to); });
        });
    }

private:
    struct Side {
        std::size_t axis;
        float low;
        float length;
    };

    [[nodiscard]] double clusters_in(std::size_t first, std::size_t end) const {
        return static_cast<double>(end - first) / static_cast<double>(cluster_size_);
    }

    /// Cuts the points along `side` into about `wanted` parts of nearly equal counts, and calls `visit_part(from, to)`
    /// for each. Cuts fall only between clusters.
    template <class Visitor>
    void cut(Side side, double wanted, std::size_t first, std::size_t end, Visitor visit_part) {
        const auto parts = static_cast<std::size_t>(std::max(1L, std::lround(wanted)));
        if (parts > 1) sort_along(side, first, end);
        for (std::size_t part = 1, from = first; part <= parts; ++part) {
            const std::size_t even = first + (end - first) * part / parts;
            const std::size_t nearest = (even + cluster_size_ / 2) / cluster_size_ * cluster_size_;
            const std::size_t to = part == parts ? end : std::clamp(nearest, from, end);
            visit_part(from, to);
            from = to;
        }
    }

    /// A counting sort with a bucket for each point, which is nearly exact and has no branch to mispredict.
    void sort_along(Side side, std::size_t first, std::size_t end) {
        if (end - first <= 1 || side.length == 0) return;
        const std::span points = points_.subspan(first, end - first);
        const auto last_bucket = static_cast<float>(points.size() - 1);
        const float scale = last_bucket / side.length;
        const auto bucket_of = [&](const Point& point) {
            return static_cast<std::uint32_t>(std::min(last_bucket, (point.position[side.axis] - side.low) * scale));
        };
        unsorted_.assign(points.begin(), points.end());
        starts_.assign(points.size(), 0);
        for (const Point& point : unsorted_) ++starts_[bucket_of(point)];
        std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
        for (const Point& point : unsorted_) points[starts_[bucket_of(point)]++] = point;
    }

    std::span<Point> points_;
    std::size_t cluster_size_;
    std::vector<Point> unsorted_;
    std::vector<std::uint32_t> starts_;
};

}  // namespace quadrel::kernels
