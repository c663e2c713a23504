#include "beamform/sum/bundles.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

#include "beamform/sum/echo_bounds.hpp"

namespace quadrel::ultrasound {

namespace {

/// Cuts a grid into equal blocks along its axes. A block that juts out is filled up with the points at the edge.
class Blocks {
public:
    /// Of one point each.
    explicit Blocks(const Grid& grid) : grid_(&grid), shape_(grid.shape()), extents_(shape_.size(), 1) {}

    [[nodiscard]] std::size_t axes() const { return shape_.size(); }
    [[nodiscard]] std::size_t size() const {
        return std::reduce(extents_.begin(), extents_.end(), std::size_t{1}, std::multiplies());
    }

    [[nodiscard]] std::size_t count() const {
        std::size_t product = 1;
        for (std::size_t axis = 0; axis < axes(); ++axis) product *= count_along(axis);
        return product;
    }

    [[nodiscard]] Blocks doubled_along(std::size_t axis) const {
        Blocks larger = *this;
        larger.extents_[axis] *= 2;
        return larger;
    }

    [[nodiscard]] PlacedPoint point(std::size_t block, std::size_t member) const {
        std::size_t place = 0;
        std::size_t stride = 1;
        bool is_filler = false;
        for (std::size_t axis = axes(); axis-- > 0;) {
            const std::size_t index = block % count_along(axis) * extents_[axis] + member % extents_[axis];
            is_filler = is_filler || index >= shape_[axis];
            place += stride * std::min(index, shape_[axis] - 1);
            stride *= shape_[axis];
            block /= count_along(axis);
            member /= extents_[axis];
        }
        return {grid_->point(place), static_cast<std::uint32_t>(place), is_filler};
    }

private:
    [[nodiscard]] std::size_t count_along(std::size_t axis) const {
        return (shape_[axis] + extents_[axis] - 1) / extents_[axis];
    }

    const Grid* grid_;
    std::vector<std::size_t> shape_;
    std::vector<std::size_t> extents_;  ///< of a block
};

bool suit_as_bundles(const Blocks& blocks, const Scan& scan) {
    const std::size_t count = blocks.count();
    const std::size_t fillers = count * blocks.size() - scan.grid.size();
    if (8 * fillers > scan.grid.size()) return false;  // they cost as much as points
    const EchoBounds bounds(scan);
    std::vector<PlacedPoint> members(blocks.size());
    for (std::size_t block = 0; block < count; ++block) {
        for (std::size_t member = 0; member < members.size(); ++member) members[member] = blocks.point(block, member);
        if (!bounds.are_within_a_sample(members)) return false;
    }
    return true;
}

std::optional<Blocks> find_bundles(const Scan& scan) {
    static_assert(kernels::POINTS_IN_BUNDLE == 4);
    const Blocks points(scan.grid);
    for (std::size_t first = 0; first < points.axes(); ++first) {
        for (std::size_t second = first; second < points.axes(); ++second) {
            const Blocks blocks = points.doubled_along(first).doubled_along(second);
            if (suit_as_bundles(blocks, scan)) return blocks;
        }
    }
    return std::nullopt;
}

}  // namespace

std::vector<PlacedPoint> in_bundles(const Scan& scan) {
    const std::optional<Blocks> blocks = find_bundles(scan);
    if (!blocks) return {};
    std::vector<PlacedPoint> corners(blocks->count());
    for (std::uint32_t block = 0; block < corners.size(); ++block)
        corners[block] = {blocks->point(block, 0).point, block};
    put_in_compact_order(corners);

    std::vector<PlacedPoint> points;
    points.reserve(corners.size() * blocks->size());
    for (const PlacedPoint& corner : corners) {
        for (std::size_t member = 0; member < blocks->size(); ++member)
            points.push_back(blocks->point(corner.place, member));
    }
    return points;
}

}  // namespace quadrel::ultrasound
