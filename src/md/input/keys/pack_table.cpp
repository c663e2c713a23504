#include "md/input/keys/pack_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "md/input/builders/packing.hpp"
#include "md/input/keys/external_force_tables.hpp"
#include "md/input/keys/type_tables.hpp"

namespace quadrel::md {
namespace {

// A sample that stands for a large system has at least so many spheres, and so many of each type.
constexpr std::size_t least_sample = 2000;
constexpr std::size_t least_sample_per_type = 50;

double read_fraction(const Setting& pack) {
    const Setting& fraction = pack.at("fraction");
    if (fraction.positive() >= 1) fraction.fail(fmt::format("must be under 1, not {}", fraction.real()));
    return fraction.real();
}

Vec3 read_aspect(const Setting& pack, int dimensions) {
    Vec3 aspect{1, 1, 1};
    if (const Setting* setting = pack.find("aspect")) {
        for (int axis = 0; axis < dimensions; ++axis) aspect[axis] = setting->items(dimensions)[axis].positive();
    }
    return aspect;
}

Box box_around(const std::vector<double>& diameters, double fraction, Vec3 aspect, int dimensions) {
    double volume = 0;
    for (const double diameter : diameters) volume += sphere_volume(diameter, dimensions) / fraction;
    const double scale = std::pow(volume / (aspect.x * aspect.y * aspect.z), 1.0 / dimensions);
    const Box box = Box::orthorhombic(scale * aspect);
    return dimensions == 2 ? in_plane(box) : box;
}

void require_packed(const Packing& packing, const Setting& pack) {
    if (!packing.positions.empty()) return;
    pack.at("fraction")
        .fail(fmt::format("= {} cannot be reached: the random packing jammed after reaching {:.3g}; lower it, or "
                          "start from a `lattice`",
                          read_fraction(pack), packing.fraction_reached));
}

void require_wide_box(const Setting& pack, const Structure& structure) {
    const double largest = std::ranges::max(structure.diameters);
    const double period = structure.box.narrowest_period();
    if (largest < period / 2) return;
    pack.fail(fmt::format(
        "makes a box only {:.10g} wide, and the diameter {:.10g} must be under half the box; ask for more spheres",
        period, largest));
}

/// Jamming hardly depends on the size of a system, so a small one refuses in a second what would take minutes.
void try_a_sample(const Setting& pack, const Structure& structure, std::uint64_t seed) {
    std::size_t stride = structure.size() / least_sample;
    for (const Setting& count : pack.at("counts").entries()) {
        const auto spheres = static_cast<std::size_t>(count.whole(0));
        if (spheres > 0) stride = std::min(stride, spheres / least_sample_per_type);
    }
    if (stride < 4) return;
    std::vector<double> diameters;
    for (std::size_t i = 0; i < structure.size(); i += stride) diameters.push_back(structure.diameters[i]);
    const int dimensions = structure.dimensions();
    const Box box = box_around(diameters, read_fraction(pack), {1, 1, 1}, dimensions);
    require_packed(pack_spheres({box, dimensions, {}}, diameters, seed), pack);
}

}  // namespace

Structure unplaced_spheres(const Setting& pack, const Setting& run_file, int dimensions) {
    const Setting& counts = pack.at("counts");
    double total = 0;
    for (const Setting& count : counts.entries()) total += static_cast<double>(count.whole(0));
    if (total == 0) counts.fail("must ask for at least 1 sphere, as in { A = 1000 }");
    require_room_for(total, counts.place());

    Structure spheres;
    for (const Setting& count : counts.entries()) {
        const auto size = spheres.size() + static_cast<std::size_t>(count.whole(0));
        spheres.diameters.resize(size, diameter_of_type(run_file, count.key(), count.place()));
        spheres.types.resize(size, static_cast<std::uint32_t>(spheres.species.size()));
        spheres.species.push_back({count.key(), count.place(), std::nullopt});
    }
    spheres.positions.resize(spheres.size());
    spheres.box = box_around(spheres.diameters, read_fraction(pack), read_aspect(pack, dimensions), dimensions);
    if (!spans_volume(spheres.box.vectors)) pack.place().fail("the volume of the box is out of range");
    return spheres;
}

void place_spheres(const Setting& pack, const Setting& run_file, std::uint64_t seed, Structure& structure) {
    const Container container{structure.box, structure.dimensions(), read_walls(run_file, structure)};
    require_wide_box(pack, structure);
    try_a_sample(pack, structure, seed);
    Packing packing = pack_spheres(container, structure.diameters, seed);
    require_packed(packing, pack);
    structure.positions = std::move(packing.positions);
}

}  // namespace quadrel::md
