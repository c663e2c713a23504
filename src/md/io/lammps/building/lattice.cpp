#include "md/io/lammps/building/lattice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {
namespace {

/// In the order in which LAMMPS numbers the atoms of a cell.
std::vector<Vec3> basis_of(std::string_view style) {
    if (is_one_of(style, "sc sq")) return {{0, 0, 0}};
    if (is_one_of(style, "sq2 hex")) return {{0, 0, 0}, {0.5, 0.5, 0}};
    if (style == "bcc") return {{0, 0, 0}, {0.5, 0.5, 0.5}};
    if (style == "fcc") return {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    if (style == "hcp") return {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}};
    if (style != "diamond") return {};
    std::vector<Vec3> sites{{0, 0, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 0.5, 0}};
    for (std::size_t site = 0; site < 4; ++site) sites.push_back(sites[site] + Vec3{0.25, 0.25, 0.25});
    return sites;
}

Vec3 read_fractions(CommandWords& words, std::string_view meaning) {
    const Vec3 fractions = words.vector(meaning);
    if (std::min({fractions.x, fractions.y, fractions.z}) < 0 || std::max({fractions.x, fractions.y, fractions.z}) >= 1)
        words.place().fail(fmt::format("{} takes three fractions, each from 0 to under 1", meaning));
    return fractions;
}

}  // namespace

std::array<Vec3, 8> Extent::corners() const {
    std::array<Vec3, 8> all;
    for (std::size_t k = 0; k < all.size(); ++k) {
        for (std::size_t axis = 0; axis < 3; ++axis) all[k][axis] = (k >> axis & 1) != 0 ? upper[axis] : lower[axis];
    }
    return all;
}

Extent Extent::cut_to(const Extent& other) const {
    Extent cut;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        cut.lower[axis] = std::max(lower[axis], other.lower[axis]);
        cut.upper[axis] = std::max(cut.lower[axis], std::min(upper[axis], other.upper[axis]));
    }
    return cut;
}

Extent Extent::around(std::span<const Vec3> points) {
    Extent extent;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto [lowest, highest] = std::ranges::minmax(points, {}, [&](Vec3 point) { return point[axis]; });
        extent.lower[axis] = lowest[axis];
        extent.upper[axis] = highest[axis];
    }
    return extent;
}

LammpsLattice::LammpsLattice(CommandWords words, bool scale_is_density, int dimensions) {
    const std::string_view style = words.choice("its style", "none sc bcc fcc hcp diamond sq sq2 hex custom");
    scale_ = words.positive("its scale");
    if (style == "none") {
        spacing_ = scale_ * spacing_;
        words.finish();
        return;
    }
    if (style != "custom" && is_one_of(style, "sq sq2 hex") != (dimensions == 2))
        words.place().fail(fmt::format("the lattice {} is not for {} dimensions", style, dimensions));
    basis_ = basis_of(style);
    if (is_one_of(style, "hex hcp")) cell_[1].y = std::sqrt(3.0);
    if (style == "hcp") cell_[2].z = std::sqrt(8.0 / 3);

    Vec3 origin;
    std::optional<Vec3> spacing;
    read_keywords(words, style == "custom", origin, spacing);
    if (basis_.empty() || !spans_volume(cell_))
        words.place().fail("a custom lattice needs a basis, and three independent vectors");
    const auto& [x, y, z] = orientation_;
    if (dot(x, y) != 0 || dot(y, z) != 0 || dot(x, z) != 0 || determinant(orientation_) <= 0)
        words.place().fail("the directions of `orient` must be at right angles, and right-handed");
    for (Vec3& direction : orientation_) direction = direction / norm(direction);
    if (scale_is_density)
        scale_ = std::pow(static_cast<double>(basis_.size()) / std::abs(determinant(cell_)) / scale_, 1.0 / dimensions);

    std::array<Vec3, 8> corners = Extent{{0, 0, 0}, {1, 1, 1}}.corners();
    for (Vec3& corner : corners) corner = position_of(corner);
    const Extent cell = Extent::around(corners);
    spacing_ = spacing ? scale_ * *spacing : cell.upper - cell.lower;
    offset_ = times_each(spacing_, origin);
}

void LammpsLattice::read_keywords(CommandWords& words, bool is_custom, Vec3& origin, std::optional<Vec3>& spacing) {
    while (!words.empty()) {
        const std::string_view keyword =
            words.choice("a keyword", is_custom ? "origin orient spacing a1 a2 a3 basis" : "origin orient spacing");
        if (keyword == "origin") {
            origin = read_fractions(words, "origin");
        } else if (keyword == "orient") {
            const std::size_t axis = words.axis("the axis of orient");
            orientation_[axis] = words.vector("a direction");
        } else if (keyword == "spacing") {
            spacing = {words.positive("a spacing"), words.positive("a spacing"), words.positive("a spacing")};
        } else if (keyword == "basis") {
            basis_.push_back(read_fractions(words, "basis"));
        } else {
            cell_.at(keyword[1] - '1') = words.vector("a vector of the cell");
        }
    }
}

Vec3 LammpsLattice::position_of(Vec3 coordinates) const {
    return project(orientation_, scale_ * combine(cell_, coordinates)) + offset_;
}

Extent LammpsLattice::cells_in(const Extent& space) const {
    std::array<Vec3, 8> corners = space.corners();
    for (Vec3& corner : corners) corner = project(reciprocal(cell_), combine(orientation_, corner - offset_) / scale_);
    Extent cells = Extent::around(corners);
    for (std::size_t axis = 0; axis < 3; ++axis) {  // one more on either side, for round-off
        cells.lower[axis] = std::floor(cells.lower[axis]) - 1;
        cells.upper[axis] = std::floor(cells.upper[axis]) + 1;
    }
    return cells;
}

}  // namespace quadrel::md
