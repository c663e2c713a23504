#include "md/engine/neighbour/torus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

/// The most periods of the torus that an atom may lie from the origin. Image counts are 32-bit, and must be able to
/// grow during the run.
constexpr double most_laps = 1 << 29;

/// The mean number of atoms in an atom's own bin, itself included.
double crowding(const std::vector<std::int64_t>& bins, std::size_t atoms) {
    double sum = 0;
    for (const std::int64_t count : bins) sum += static_cast<double>(count * count);
    return sum / static_cast<double>(atoms);
}

/// The bin of a coordinate that is wrapped into [0, 1), with that interval cut into `count` equal bins.
std::size_t bin_of(double coordinate, std::size_t count) {
    const double fraction = coordinate - std::floor(coordinate);
    return std::min(static_cast<std::size_t>(fraction * static_cast<double>(count)), count - 1);
}

/// The width that the atoms fill along `normal`: the number of atoms over the mean linear density that an atom sees.
/// Gaps and stray atoms hardly count, as they would in the distance between the outermost atoms.
double filled_width(const DistributedPositions& all_positions, Vec3 normal, double period, double list_radius) {
    // The histogram has slabs about `list_radius` thick. On a long axis distant slabs share a bin, to bound the memory.
    const double span = std::min(period, list_radius * static_cast<double>(16 + all_positions.size));
    const std::size_t count = std::max<std::size_t>(1, static_cast<std::size_t>(span / list_radius));
    const auto slabs = all_positions.histogram(count, [&](Vec3 at) { return bin_of(dot(normal, at) / span, count); });
    return span / static_cast<double>(slabs.size()) * static_cast<double>(all_positions.size) /
           crowding(slabs, all_positions.size);
}

/// Shrinks the widths, but none below `least`, until they enclose about `volume`. This folds a thin gas onto itself.
Vec3 shrink_to(Vec3 widths, double volume, double least) {
    for (int pass = 0; pass < 8; ++pass) {
        const double scale = std::min(1.0, std::cbrt(volume / (widths.x * widths.y * widths.z)));
        for (std::size_t axis = 0; axis < 3; ++axis) widths[axis] = std::max(least, scale * widths[axis]);
    }
    return widths;
}

/// The number density that a typical atom sees around it on the torus `cell`. For a droplet or a slab it is higher than
/// the mean density, and it is the one that sets the sizes of halos and lists.
double typical_density(const Box& cell, const DistributedPositions& all_positions, double list_radius) {
    const Mat3 to_fractions = reciprocal(cell.vectors);
    std::array<std::size_t, 3> counts{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        counts[axis] = std::max<std::size_t>(1, static_cast<std::size_t>(cell.widths()[axis] / list_radius));
    }
    const auto bins = all_positions.histogram(counts[0] * counts[1] * counts[2], [&](const Vec3& position) {
        const Vec3 s = project(to_fractions, position);
        if (norm(s) > most_laps) {
            const std::size_t id = all_positions.communicator.share_of(all_positions.size).first +
                                   (&position - all_positions.positions.data());
            throw InputError(
                fmt::format("atom {} is too far from the origin: {:.3g}, where the limit for this system is "
                            "about {:.1g}",
                            id + 1, norm(position), most_laps * cell.narrowest_period()));
        }
        return (bin_of(s.z, counts[2]) * counts[1] + bin_of(s.y, counts[1])) * counts[0] + bin_of(s.x, counts[0]);
    });

    // Counts in bins scatter even in a uniform system, where the mean is the better figure.
    const double mean = static_cast<double>(all_positions.size) / cell.volume();
    const double local = (crowding(bins, all_positions.size) - 1) * static_cast<double>(bins.size()) / cell.volume();
    return local > 1.25 * mean ? local : mean;
}

}  // namespace

Torus fit_torus(const Box& box, const DistributedPositions& all_positions, double list_radius) {
    const Box frame = box.any_periodic() ? box : Box::orthorhombic({1, 1, 1});
    const Vec3 frame_widths = frame.widths();
    const Mat3 to_fractions = reciprocal(frame.vectors);

    Vec3 wanted;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double period = box.periodic[axis] ? frame_widths[axis] : std::numeric_limits<double>::infinity();
        // The filled width of a ball is 5/6 of its diameter, so the factor 1.3 makes space for a whole droplet.
        const double filled = filled_width(all_positions, frame_widths[axis] * to_fractions[axis], period, list_radius);
        wanted[axis] = std::min(period, 1.3 * filled + list_radius);
    }
    wanted = shrink_to(wanted, static_cast<double>(all_positions.size) * std::pow(list_radius, 3), list_radius);

    Torus torus{.list_radius = list_radius};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double times = frame_widths[axis] / wanted[axis];
        const double folds = std::max(1.0, std::floor(times));
        // With this many folds, no two image counts can differ by a period of the box, so the axis is as good as open.
        const bool wraps = box.periodic[axis] && folds < 4 * most_laps;
        torus.folds[axis] = wraps ? static_cast<int>(folds) : 0;
        torus.periods[axis] = frame.vectors[axis] / (wraps ? folds : times);
    }
    torus.density = typical_density(torus.cell(), all_positions, list_radius);
    return torus;
}

}  // namespace quadrel::md
