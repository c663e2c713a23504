#include "md/input/builders/packing.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <random>
#include <tuple>

#include "md/input/builders/soft_spheres.hpp"

namespace quadrel::md {
namespace {

/// In packing fraction.
constexpr double growth_per_stage = 0.02;

std::vector<Wall> walls_and_open_faces(const Container& container) {
    std::vector<Wall> walls = container.walls;
    for (int axis = 0; axis < container.dimensions; ++axis) {
        if (container.box.periodic[axis]) continue;
        const double length = container.box.vectors[axis][axis];
        const Vec3 up = container.box.vectors[axis] / length;
        walls.push_back({.normal = up, .offset = 0});
        walls.push_back({.normal = -1 * up, .offset = -length});
    }
    return walls;
}

/// Uniform over the part of the cell that is in front of the walls, unless that part is tiny.
std::vector<Vec3> scatter(const Container& container, std::size_t count, std::uint64_t seed) {
    constexpr int tries = 100;
    std::mt19937_64 bits(seed);  // its numbers are the same everywhere, unlike those of the standard distributions
    std::vector<Vec3> points(count);
    for (Vec3& point : points) {
        const auto is_behind = [&](const Wall& wall) { return wall.height_of(point) < 0; };
        for (int attempt = 0; attempt < tries; ++attempt) {
            for (int axis = 0; axis < container.dimensions; ++axis) {
                point[axis] = std::ldexp(bits() >> 11, -53) * container.box.vectors[axis][axis];
            }
            if (std::ranges::none_of(container.walls, is_behind)) break;
        }
    }
    return points;
}

/// An order in which points that are close in space are mostly close in memory.
std::vector<std::uint32_t> order_in_rows(const std::vector<Vec3>& points, double row_width) {
    std::vector<std::uint32_t> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) {
        return std::tuple{std::floor(points[i].z / row_width), std::floor(points[i].y / row_width), points[i].x};
    });
    return order;
}

/// Returns the packing fraction at which the spheres were last free of overlaps.
double grow(SoftSpheres& spheres, double target, int dimensions) {
    if (spheres.push_apart(1)) return target;  // growing in one go is quickest, and fails only near jamming

    double reached = 0;
    double trial = std::min(target, loose_fraction(dimensions));
    while (reached < target) {
        if (spheres.push_apart(std::pow(trial / target, 1.0 / dimensions))) {
            reached = trial;
            trial = std::min(target, trial + growth_per_stage);
        } else if (reached == 0 && trial > growth_per_stage) {
            trial /= 2;  // the walls leave less room than the cell has
        } else {
            break;
        }
    }
    return reached;
}

}  // namespace

Packing pack_spheres(const Container& container, std::span<const double> diameters, std::uint64_t seed) {
    const std::vector<Vec3> points = scatter(container, diameters.size(), seed);
    const double spacing =
        std::pow(container.box.volume() / static_cast<double>(points.size()), 1.0 / container.dimensions);
    const std::vector<std::uint32_t> order = order_in_rows(points, 2 * spacing);

    std::vector<Vec3> centres;
    std::vector<double> sizes;
    double target = 0;
    for (const std::uint32_t i : order) {
        centres.push_back(points[i]);
        sizes.push_back(diameters[i]);
        target += sphere_volume(diameters[i], container.dimensions) / container.box.volume();
    }
    SoftSpheres spheres(container.box, walls_and_open_faces(container), std::move(centres), std::move(sizes));

    Packing packing{{}, grow(spheres, target, container.dimensions)};
    if (packing.fraction_reached < target) return packing;
    const Images images(container.box);
    packing.positions.resize(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) packing.positions[order[i]] = images.wrap(spheres.positions()[i]);
    return packing;
}

}  // namespace quadrel::md
