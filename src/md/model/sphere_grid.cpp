#include "md/model/sphere_grid.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace quadrel::md {
namespace {

/// So that a cell's number fits 64 bits.
constexpr double max_cells_per_axis = 1 << 20;

/// Each holds diameters within a factor of two; the last also holds all that are smaller.
constexpr int size_classes = 24;

std::size_t prime_from(std::size_t number) {
    const auto is_prime = [](std::size_t n) {
        for (std::size_t divisor = 2; divisor * divisor <= n; ++divisor) {
            if (n % divisor == 0) return false;
        }
        return true;
    };
    while (!is_prime(number)) ++number;
    return number;
}

/// One direction, cut into slices at least `reach` thick. An open axis wraps round too, which only adds candidates.
class Slices {
public:
    Slices() = default;
    Slices(const Box& box, std::size_t axis, std::span<const Vec3> positions, double reach) {
        Vec3 across;
        across[axis] = 1;
        if (box.has_cell()) across = reciprocal(box.vectors)[axis];
        const double per_unit = 1 / (norm(across) * reach);
        if (box.periodic[axis]) {
            count_ = std::clamp(std::floor(per_unit), 1.0, max_cells_per_axis);
            to_slices_ = count_ * across;
            return;
        }
        to_slices_ = per_unit * across;
        const auto [low, high] = std::ranges::minmax(positions, {}, [&](Vec3 point) { return dot(across, point); });
        count_ = std::fmin(std::ceil(dot(to_slices_, high - low)) + 1, max_cells_per_axis);
    }

    [[nodiscard]] std::uint64_t count() const { return static_cast<std::uint64_t>(count_); }

    [[nodiscard]] std::uint64_t of(Vec3 point) const {
        const double slice = std::floor(dot(to_slices_, point));
        const double wrapped = slice - count_ * std::floor(slice / count_);
        return wrapped >= 0 && wrapped < count_ ? static_cast<std::uint64_t>(wrapped) : 0;  // 0 if out of all range
    }

    /// A point's slice and its two neighbours. With fewer than three slices, only the first `count` differ.
    [[nodiscard]] std::array<std::uint64_t, 3> around(Vec3 point) const {
        const std::uint64_t own = of(point);
        return {own, own + 1 == count() ? 0 : own + 1, (own == 0 ? count() : own) - 1};
    }

private:
    Vec3 to_slices_;
    double count_ = 1;
};

/// Spheres sorted by cell. Cells share buckets by their number modulo a prime, so empty space takes no memory, and
/// neighbouring cells stay close in memory.
class Grid {
public:
    struct Member {
        std::uint64_t cell;
        std::uint32_t index;
    };

    Grid(const Box& box, std::span<const Vec3> positions, const std::vector<std::uint32_t>& indices, double reach)
        : buckets_(prime_from(2 * indices.size())), starts_(buckets_ + 1), members_(indices.size()) {
        for (std::size_t axis = 0; axis < 3; ++axis) slices_[axis] = Slices(box, axis, positions, reach);
        for (const std::uint32_t index : indices) ++starts_[cell_of(positions[index]) % buckets_];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (const std::uint32_t index : indices) {
            const std::uint64_t cell = cell_of(positions[index]);
            members_[--starts_[cell % buckets_]] = {cell, index};
        }
    }

    [[nodiscard]] const std::vector<Member>& members() const { return members_; }

    /// Appends every member that may be within reach of `point`.
    void gather(Vec3 point, std::vector<std::uint32_t>& found) const {
        const std::array near{slices_[0].around(point), slices_[1].around(point), slices_[2].around(point)};
        const auto distinct = [&](std::size_t axis) {
            return std::span(near[axis]).first(std::min<std::size_t>(3, slices_[axis].count()));
        };
        for (const std::uint64_t z : distinct(2)) {
            for (const std::uint64_t y : distinct(1)) {
                for (const std::uint64_t x : distinct(0)) gather_cell(number(x, y, z), found);
            }
        }
    }

private:
    [[nodiscard]] std::uint64_t number(std::uint64_t x, std::uint64_t y, std::uint64_t z) const {
        return x + slices_[0].count() * (y + slices_[1].count() * z);
    }

    [[nodiscard]] std::uint64_t cell_of(Vec3 point) const {
        return number(slices_[0].of(point), slices_[1].of(point), slices_[2].of(point));
    }

    void gather_cell(std::uint64_t cell, std::vector<std::uint32_t>& found) const {
        const std::size_t bucket = cell < buckets_ ? cell : cell % buckets_;
        for (std::uint32_t slot = starts_[bucket]; slot < starts_[bucket + 1]; ++slot) {
            if (members_[slot].cell == cell) found.push_back(members_[slot].index);
        }
    }

    std::array<Slices, 3> slices_;
    std::size_t buckets_;
    std::vector<std::uint32_t> starts_;
    std::vector<Member> members_;
};

/// One for each class of sizes that occurs, the largest first.
std::vector<Grid> grids_by_size(const Box& box, std::span<const Vec3> positions, std::span<const double> diameters,
                                double gap) {
    const double largest = std::ranges::max(diameters);
    std::array<std::vector<std::uint32_t>, size_classes> classes;
    std::array<double, size_classes> widest{};
    for (std::uint32_t index = 0; index < diameters.size(); ++index) {
        if (diameters[index] == 0) continue;
        const int size_class = std::min(std::ilogb(largest / diameters[index]), size_classes - 1);
        classes[size_class].push_back(index);
        widest[size_class] = std::max(widest[size_class], diameters[index]);
    }
    std::vector<Grid> grids;
    for (int size_class = 0; size_class < size_classes; ++size_class) {
        if (classes[size_class].empty()) continue;
        grids.emplace_back(box, positions, classes[size_class], widest[size_class] + gap);
    }
    return grids;
}

}  // namespace

void visit_close_spheres(const Box& box, std::span<const Vec3> positions, std::span<const double> diameters, double gap,
                         const std::function<bool(const SpherePair&)>& visit) {
    if (diameters.empty()) return;
    const std::vector<Grid> grids = grids_by_size(box, positions, diameters, gap);
    const Images images(box);
    std::vector<std::uint32_t> candidates;

    // A sphere looks among its like and among larger ones, whose cells are wide enough for the pair.
    for (std::size_t own = 0; own < grids.size(); ++own) {
        for (const Grid::Member& member : grids[own].members()) {
            const std::uint32_t i = member.index;
            candidates.clear();
            grids[own].gather(positions[i], candidates);
            std::erase_if(candidates, [&](std::uint32_t j) { return j <= i; });
            for (std::size_t larger = 0; larger < own; ++larger) grids[larger].gather(positions[i], candidates);

            for (const std::uint32_t j : candidates) {
                const double distance = norm(images.nearest(positions[i] - positions[j]));
                const bool is_close = distance < (diameters[i] + diameters[j]) / 2 + gap;
                if (is_close && !visit({std::min(i, j), std::max(i, j), distance})) return;
            }
        }
    }
}

}  // namespace quadrel::md
