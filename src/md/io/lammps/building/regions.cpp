#include "md/io/lammps/building/regions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/words.hpp"

// The surface of a shape belongs to it, as in LAMMPS.

namespace quadrel::md {
namespace {

/// Unions may be nested, so without a limit the work could double with each line.
constexpr std::size_t max_shapes = 1000;

/// What INF stands for.
constexpr double boundless = 1e20;
constexpr Extent all_space{{-boundless, -boundless, -boundless}, {boundless, boundless, boundless}};

class ShapeReader {
public:
    ShapeReader(CommandWords& words, Vec3 scale, const LammpsBox* box) : words_(words), scale_(scale), box_(box) {}

    /// `xlo xhi ylo yhi zlo zhi`
    LammpsRegion block() {
        Extent sides;
        for (std::size_t axis = 0; axis < 3; ++axis) read_bounds(axis, sides);
        return {[=](Vec3 p) { return spans(sides, p, 0) && spans(sides, p, 1) && spans(sides, p, 2); }, sides};
    }

    /// The same, and `xy xz yz`.
    LammpsRegion prism() {
        const Extent sides = block().extent;
        const Vec3 tilt = times_each({scale_.x, scale_.x, scale_.y}, words_.vector("a tilt"));
        const LammpsBox box = LammpsBox::between(sides.lower, sides.upper, tilt);
        if (box.vectors[0].x == 0 || box.vectors[1].y == 0 || box.vectors[2].z == 0)
            words_.place().fail("a prism must have a volume");
        const auto contains = [lower = box.lower, to_fractions = reciprocal(box.vectors)](Vec3 p) {
            const Vec3 s = project(to_fractions, p - lower);
            return std::min({s.x, s.y, s.z}) >= 0 && std::max({s.x, s.y, s.z}) <= 1;
        };
        return {contains, extent_of(box), 1, box};
    }

    /// `x y z radius`
    LammpsRegion sphere() {
        const Vec3 centre = point("the centre");
        const double radius = scale_.x * words_.number("the radius");
        const Vec3 reach{radius, radius, radius};
        return {[=](Vec3 p) { return norm(p - centre) <= radius; }, {centre - reach, centre + reach}};
    }

    /// `axis c1 c2 radius lo hi`, where c1 and c2 are along the other two axes.
    LammpsRegion cylinder() {
        const std::size_t axis = words_.axis("the axis");
        const std::size_t first = axis == 0 ? 1 : 0;
        const std::size_t second = axis == 2 ? 1 : 2;
        Vec3 centre;
        for (const std::size_t across : {first, second}) centre[across] = scale_[across] * words_.number("the centre");
        const double radius = scale_[first] * words_.number("the radius");
        const Vec3 reach{radius, radius, radius};
        Extent extent{centre - reach, centre + reach};
        read_bounds(axis, extent);
        const auto contains = [=](Vec3 p) {
            return norm(Vec3{p[first] - centre[first], p[second] - centre[second], 0}) <= radius &&
                   spans(extent, p, axis);
        };
        return {contains, extent};
    }

    /// A point, and a normal that points inwards.
    LammpsRegion plane() {
        const Vec3 origin = point("a point");
        return {[origin, normal = point("the normal")](Vec3 p) { return dot(p - origin, normal) >= 0; }, all_space};
    }

private:
    static bool spans(const Extent& extent, Vec3 point, std::size_t axis) {
        return extent.lower[axis] <= point[axis] && point[axis] <= extent.upper[axis];
    }

    Vec3 point(std::string_view meaning) { return times_each(scale_, words_.vector(meaning)); }

    void read_bounds(std::size_t axis, Extent& extent) {
        for (Vec3 Extent::*side : {&Extent::lower, &Extent::upper}) {
            if (words_.take("INF")) {
                (extent.*side)[axis] = (all_space.*side)[axis];
            } else if (words_.take("EDGE")) {
                if (box_ == nullptr)
                    words_.place().fail("EDGE needs a box, so it must come after create_box or read_data");
                (extent.*side)[axis] = (extent_of(*box_).*side)[axis];
            } else {
                (extent.*side)[axis] = scale_[axis] * words_.number("a bound");
            }
        }
        if (extent.lower[axis] > extent.upper[axis])
            words_.place().fail("a region's lower bound must not lie above its upper one");
    }

    CommandWords& words_;
    Vec3 scale_;
    const LammpsBox* box_;
};

}  // namespace

Extent extent_of(const LammpsBox& box) {
    const auto [xy, xz, yz] = box.tilt();
    return {box.lower + Vec3{std::min(xy, 0.0) + std::min(xz, 0.0), std::min(yz, 0.0), 0},
            box.upper + Vec3{std::max(xy, 0.0) + std::max(xz, 0.0), std::max(yz, 0.0), 0}};
}

void LammpsRegions::set_lattice(Arguments words, bool scale_is_density, int dimensions, const Place& place) {
    lattice_ = Attempt<LammpsLattice>::of([&] {
        return LammpsLattice({"lattice", words, place}, scale_is_density, dimensions);
    });
}

void LammpsRegions::define(Arguments words, const LammpsBox* box, const Place& place) {
    if (words.size() < 2) place.fail("region needs a name and a style");
    if (words[1] == "delete") {
        regions_.erase(std::string(words[0]));
        return;
    }
    regions_[std::string(words[0])] = Attempt<std::shared_ptr<const LammpsRegion>>::of(
        [&] { return std::make_shared<const LammpsRegion>(parse(words.subspan(1), box, place)); });
}

std::shared_ptr<const LammpsRegion> LammpsRegions::find(std::string_view name) const {
    const auto found = regions_.find(name);
    return found == regions_.end() ? nullptr : found->second.value;
}

const std::shared_ptr<const LammpsRegion>& LammpsRegions::require(std::string_view name, const Place& place) const {
    const auto found = regions_.find(name);
    if (found == regions_.end()) place.fail("there is no region " + quote(name));
    return found->second.get();
}

/// From the style on. The keywords `side` and `units` are taken off the end first, since the lengths depend on them.
LammpsRegion LammpsRegions::parse(Arguments words, const LammpsBox* box, const Place& place) const {
    bool is_in_cells = true;
    bool is_outside = false;
    for (; words.size() > 2 && is_one_of(words[words.size() - 2], "side units");
         words = words.first(words.size() - 2)) {
        CommandWords keyword("region", words.last(2), place);
        if (keyword.word("a keyword") == "side") {
            is_outside = keyword.choice("its side", "in out") == "out";
        } else {
            is_in_cells = keyword.choice("its units", "lattice box") == "lattice";
        }
    }

    CommandWords rest("region", words, place);
    const std::string_view style = rest.choice("its style", "block prism sphere cylinder plane union intersect");
    LammpsRegion region;
    if (is_one_of(style, "union intersect")) {
        region = join(style == "union", rest);
    } else {
        ShapeReader shape(rest, is_in_cells ? lattice().spacing() : Vec3{1, 1, 1}, box);
        region = style == "block"      ? shape.block()
                 : style == "prism"    ? shape.prism()
                 : style == "sphere"   ? shape.sphere()
                 : style == "cylinder" ? shape.cylinder()
                                       : shape.plane();
    }
    rest.finish();
    if (!is_outside) return region;
    return {std::not_fn(std::move(region.contains)), all_space, region.shapes};
}

/// From a count and so many names.
LammpsRegion LammpsRegions::join(bool is_union, CommandWords& words) const {
    std::vector<std::shared_ptr<const LammpsRegion>> parts;
    std::vector<Vec3> bounds;
    Extent shared = all_space;
    std::size_t shapes = 1;
    for (std::int64_t left = words.whole("the number of regions", 1); left > 0; --left) {
        const LammpsRegion& part = *parts.emplace_back(require(words.word("a region"), words.place()));
        bounds.insert(bounds.end(), {part.extent.lower, part.extent.upper});
        shared = shared.cut_to(part.extent);
        shapes += part.shapes;
    }
    if (shapes > max_shapes) words.place().fail(fmt::format("a region may be made of at most {} shapes", max_shapes));
    const auto contains = [=](Vec3 point) {
        const auto has_point = [&](const auto& part) { return part->contains(point); };
        return is_union ? std::ranges::any_of(parts, has_point) : std::ranges::all_of(parts, has_point);
    };
    return {contains, is_union ? Extent::around(bounds) : shared, shapes};
}

}  // namespace quadrel::md
