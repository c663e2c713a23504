#include "md/input/keys/starts/pack_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "md/input/builders/packing.hpp"
#include "md/input/keys/external_force_tables.hpp"
#include "md/input/keys/starts/mixture.hpp"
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

Box box_of_volume(double volume, Vec3 aspect, int dimensions) {
    const double scale = std::pow(volume / (aspect.x * aspect.y * aspect.z), 1.0 / dimensions);
    const Box box = Box::orthorhombic(scale * aspect);
    return dimensions == 2 ? in_plane(box) : box;
}

/// That of a box which the spheres fill to this fraction.
double volume_around(const std::vector<double>& diameters, double fraction, int dimensions) {
    double volume = 0;
    for (const double diameter : diameters) volume += sphere_volume(diameter, dimensions) / fraction;
    return volume;
}

Mixture read_mixture(const Setting& pack) {
    const Setting* counts = pack.find("counts");
    const Setting* fractions = pack.find("fractions");
    if ((counts == nullptr) == (fractions == nullptr))
        pack.fail(R"(needs either "counts" or "fractions", and not both)");
    if (counts != nullptr) {
        if (const Setting* stray = pack.find("atoms")) stray->fail("goes with `fractions`, and not with `counts`");
        return mixture_by_counts(*counts);
    }
    const std::int64_t atoms = pack.at("atoms").whole(1);
    require_room_for(static_cast<double>(atoms), pack.at("atoms").place());
    return mixture_by_fractions(*fractions, static_cast<std::size_t>(atoms));
}

/// The diameters by which atoms are kept apart. An atom with no core takes its sigma, or else the mean spacing. Those
/// are shrunk together where the box would otherwise be hard to fill.
std::vector<double> sizes_for_placing(const Setting& run_file, const Structure& structure) {
    const int dimensions = structure.dimensions();
    const double volume = structure.box.volume();
    const double spacing = std::pow(volume / static_cast<double>(structure.size()), 1.0 / dimensions);
    std::vector<double> by_species;
    for (const Species& species : structure.species) {
        const Setting* type = table_of_type(run_file, species.name);
        const Setting* sigma = type != nullptr ? type->find("sigma") : nullptr;
        by_species.push_back(sigma != nullptr && sigma->non_negative() > 0 ? sigma->real() : spacing);
    }

    double soft_volume = 0;
    for (std::size_t id = 0; id < structure.size(); ++id)
        soft_volume += structure.diameters[id] > 0 ? 0 : sphere_volume(by_species[structure.types[id]], dimensions);
    const double loose_volume = loose_fraction(dimensions) * volume;
    const double room = std::max(loose_volume - volume_around(structure.diameters, 1, dimensions), loose_volume / 100);
    const double scale = std::min(1.0, std::pow(room / soft_volume, 1.0 / dimensions));

    std::vector<double> sizes = structure.diameters;
    for (std::size_t id = 0; id < sizes.size(); ++id) {
        if (sizes[id] == 0) sizes[id] = scale * by_species[structure.types[id]];
    }
    return sizes;
}

void require_packed(const Packing& packing, const Setting& pack) {
    if (!packing.positions.empty()) return;
    const Setting& asked = pack.find("density") != nullptr ? pack.at("density") : pack.at("fraction");
    asked.fail(
        fmt::format("= {} cannot be reached: the random packing jammed after reaching {}{:.3g}; lower it, or "
                    "start from a `lattice`",
                    asked.real(), asked.key() == "density" ? "a packing fraction of " : "", packing.fraction_reached));
}

void require_wide_box(const Setting& pack, const Structure& structure, const std::vector<double>& sizes) {
    const double largest = std::ranges::max(sizes);
    const double period = structure.box.narrowest_period();
    if (largest < period / 2) return;
    pack.fail(fmt::format(
        "makes a box only {:.10g} wide, and the diameter {:.10g} must be under half the box; ask for more spheres",
        period, largest));
}

/// Jamming hardly depends on the size of a system, so a small one refuses in a second what would take minutes.
void try_a_sample(const Setting& pack, const Structure& structure, const std::vector<double>& sizes,
                  std::uint64_t seed) {
    std::size_t stride = structure.size() / least_sample;
    std::vector<std::size_t> counts(structure.species.size());
    for (const std::uint32_t type : structure.types) ++counts[type];
    for (const std::size_t spheres : counts) {
        if (spheres > 0) stride = std::min(stride, spheres / least_sample_per_type);
    }
    if (stride < 4) return;
    std::vector<double> diameters;
    for (std::size_t i = 0; i < structure.size(); i += stride) diameters.push_back(sizes[i]);
    const int dimensions = structure.dimensions();
    const double fraction = volume_around(sizes, 1, dimensions) / structure.box.volume();
    const Box box = box_of_volume(volume_around(diameters, fraction, dimensions), {1, 1, 1}, dimensions);
    require_packed(pack_spheres({box, dimensions, {}}, diameters, seed), pack);
}

}  // namespace

Structure unplaced_spheres(const Setting& pack, const Setting& run_file, int dimensions) {
    const Setting* density = pack.find("density");
    Mixture mixture = read_mixture(pack);
    if ((density == nullptr) == (pack.find("fraction") == nullptr))
        pack.fail(R"(needs either "fraction" or "density", and not both)");
    if (density == nullptr) require_diameters(run_file, mixture, pack.at("fraction").place());

    Structure spheres;
    spheres.diameters = draw_diameters(run_file, mixture);
    spheres.species = std::move(mixture.species);
    spheres.types = std::move(mixture.types);
    spheres.positions.resize(spheres.size());
    const double volume = density != nullptr ? static_cast<double>(spheres.size()) / density->positive()
                                             : volume_around(spheres.diameters, read_fraction(pack), dimensions);
    spheres.box = box_of_volume(volume, read_aspect(pack, dimensions), dimensions);
    if (!spans_volume(spheres.box.vectors)) pack.place().fail("the volume of the box is out of range");
    if (density != nullptr && volume_around(spheres.diameters, 1, dimensions) >= volume)
        density->fail("leaves less room than the hard cores take");
    return spheres;
}

void place_spheres(const Setting& pack, const Setting& run_file, std::uint64_t seed, Structure& structure) {
    const Container container{structure.box, structure.dimensions(), read_walls(run_file, structure)};
    const std::vector<double> sizes = sizes_for_placing(run_file, structure);
    require_wide_box(pack, structure, sizes);
    try_a_sample(pack, structure, sizes, seed);
    Packing packing = pack_spheres(container, sizes, seed);
    require_packed(packing, pack);
    structure.positions = std::move(packing.positions);
}

}  // namespace quadrel::md
