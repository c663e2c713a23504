#include "md/io/lammps/regions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "base/words.hpp"

// The surface of a shape belongs to it, as in LAMMPS.

namespace quadrel::md {
namespace {

using Arguments = std::span<const std::string_view>;
using Region = LammpsRegions::Region;

/// Unions may be nested, so without a limit the work could double with each line.
constexpr std::size_t max_shapes = 1000;

struct UnitCell {
    std::string_view name;
    double atoms;
    Vec3 edges;
};

const std::array<UnitCell, 8> unit_cells{{
    {"sc", 1, {1, 1, 1}},
    {"bcc", 2, {1, 1, 1}},
    {"fcc", 4, {1, 1, 1}},
    {"diamond", 8, {1, 1, 1}},
    {"hcp", 4, {1, std::numbers::sqrt3, std::sqrt(8.0 / 3)}},
    {"sq", 1, {1, 1, 1}},
    {"sq2", 2, {1, 1, 1}},
    {"hex", 2, {1, std::numbers::sqrt3, 1}},
}};

/// Reads the lengths of one shape, and remembers if one was no constant.
class ShapeNumbers {
public:
    ShapeNumbers(Arguments words, Vec3 scale) : words_(words), scale_(scale) {}

    double length(std::size_t word, std::size_t axis) {
        const std::optional<double> value = parse_real(words_[word]);
        are_known_ = are_known_ && value;
        return scale_[axis] * value.value_or(0);
    }

    Vec3 point(std::size_t first) { return {length(first, 0), length(first + 1, 1), length(first + 2, 2)}; }

    /// A lower and an upper bound. No atom lies beyond the EDGE of the box, so that is as good as INF.
    std::array<double, 2> bounds(std::size_t first, std::size_t axis) {
        constexpr double far = std::numeric_limits<double>::infinity();
        return {is_one_of(words_[first], "INF EDGE") ? -far : length(first, axis),
                is_one_of(words_[first + 1], "INF EDGE") ? far : length(first + 1, axis)};
    }

    [[nodiscard]] bool are_known() const { return are_known_; }

private:
    Arguments words_;
    Vec3 scale_;
    bool are_known_ = true;
};

bool lies_within(double value, const std::array<double, 2>& bounds) {
    return bounds[0] <= value && value <= bounds[1];
}

/// `axis c1 c2 radius lo hi`, where c1 and c2 are along the other two axes.
Region cylinder_region(std::size_t axis, ShapeNumbers& numbers) {
    const std::size_t first = axis == 0 ? 1 : 0;
    const std::size_t second = axis == 2 ? 1 : 2;
    const std::array centre{numbers.length(1, first), numbers.length(2, second)};
    const double radius = numbers.length(3, first);
    const std::array ends = numbers.bounds(4, axis);
    return {[=](Vec3 p) {
        return norm(Vec3{p[first] - centre[0], p[second] - centre[1], 0}) <= radius && lies_within(p[axis], ends);
    }};
}

std::optional<Region> parse_shape(std::string_view style, Arguments words, Vec3 scale) {
    ShapeNumbers numbers(words, scale);
    std::optional<Region> shape;
    if (style == "block" && words.size() == 6) {
        const std::array sides{numbers.bounds(0, 0), numbers.bounds(2, 1), numbers.bounds(4, 2)};
        shape = Region{[=](Vec3 p) {
            return lies_within(p.x, sides[0]) && lies_within(p.y, sides[1]) && lies_within(p.z, sides[2]);
        }};
    } else if (style == "sphere" && words.size() == 4) {
        shape = Region{
            [centre = numbers.point(0), radius = numbers.length(3, 0)](Vec3 p) { return norm(p - centre) <= radius; }};
    } else if (style == "cylinder" && words.size() == 6 && is_one_of(words[0], "x y z")) {
        shape = cylinder_region(static_cast<std::size_t>(words[0][0] - 'x'), numbers);
    } else if (style == "plane" && words.size() == 6) {
        shape = Region{
            [point = numbers.point(0), normal = numbers.point(3)](Vec3 p) { return dot(p - point, normal) >= 0; }};
    }
    return numbers.are_known() ? shape : std::nullopt;
}

}  // namespace

void LammpsRegions::set_lattice(Arguments words, bool scale_is_density, int dimensions) {
    spacing_.reset();
    const bool is_plain = words.size() == 2 || (words.size() == 6 && words[2] == "origin");
    const double scale = is_plain ? parse_real(words[1]).value_or(0) : 0;
    if (scale <= 0) return;
    if (words[0] == "none") spacing_ = Vec3{scale, scale, scale};
    for (const auto& [name, atoms, edges] : unit_cells) {
        if (name != words[0]) continue;
        const double volume = edges.x * edges.y * edges.z;
        spacing_ = (scale_is_density ? std::pow(atoms / volume / scale, 1.0 / dimensions) : scale) * edges;
    }
}

void LammpsRegions::define(Arguments words) {
    if (words.size() < 2) return;
    std::optional<Region> region = parse(words[1], words.subspan(2));  // none for `delete` too
    regions_[std::string(words[0])] = region ? std::make_shared<const Region>(std::move(*region)) : nullptr;
}

std::shared_ptr<const Region> LammpsRegions::find(std::string_view name) const {
    const auto found = regions_.find(name);
    return found == regions_.end() ? nullptr : found->second;
}

/// The keywords `side` and `units` are taken off the end. Any other, such as `move`, leaves too many words for a shape.
std::optional<Region> LammpsRegions::parse(std::string_view style, Arguments words) const {
    std::optional<Vec3> scale = spacing_;
    bool is_outside = false;
    while (words.size() > 2 && is_one_of(words[words.size() - 2], "side units")) {
        if (!is_one_of(words.back(), "in out box lattice")) return std::nullopt;
        if (words.back() == "box") scale = Vec3{1, 1, 1};
        is_outside = is_outside || words.back() == "out";
        words = words.first(words.size() - 2);
    }
    std::optional<Region> region;
    if (is_one_of(style, "union intersect")) {
        region = join(style == "union", words);
    } else if (scale) {
        region = parse_shape(style, words, *scale);
    }
    if (region && is_outside) region->contains = std::not_fn(std::move(region->contains));
    return region;
}

/// From a count and so many names.
std::optional<Region> LammpsRegions::join(bool is_union, Arguments words) const {
    if (words.empty() || parse_integer(words[0]) != std::ssize(words) - 1) return std::nullopt;
    std::vector<std::shared_ptr<const Region>> parts;
    std::size_t shapes = 1;
    for (const std::string_view name : words.subspan(1)) {
        parts.push_back(find(name));
        if (!parts.back()) return std::nullopt;
        shapes += parts.back()->shapes;
    }
    if (shapes > max_shapes) return std::nullopt;
    const auto contains = [=](Vec3 point) {
        const auto has_point = [&](const auto& part) { return part->contains(point); };
        return is_union ? std::ranges::any_of(parts, has_point) : std::ranges::all_of(parts, has_point);
    };
    return Region{contains, shapes};
}

}  // namespace quadrel::md
