#include "md/input/keys/starts/lattice_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/words.hpp"
#include "md/input/builders/packing.hpp"
#include "md/input/checks/start_check.hpp"
#include "md/input/keys/external_force_tables.hpp"
#include "md/input/keys/starts/mixture.hpp"

namespace quadrel::md {
namespace {

using std::numbers::sqrt2;
using std::numbers::sqrt3;

/// A rectangular cell. Lengths are in units of its edge along x.
struct UnitCell {
    int dimensions;
    double height;  ///< along y
    double neighbour_distance;
    std::vector<Vec3> basis;

    [[nodiscard]] double density() const { return static_cast<double>(basis.size()) / height; }
    [[nodiscard]] double closest_packing() const { return density() * sphere_volume(neighbour_distance, dimensions); }
};

UnitCell cell_of_kind(const std::string& kind) {
    if (kind == "fcc") return {3, 1, sqrt2 / 2, {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}};
    if (kind == "bcc") return {3, 1, sqrt3 / 2, {{0, 0, 0}, {0.5, 0.5, 0.5}}};
    if (kind == "hexagonal") return {2, sqrt3, 1, {{0, 0, 0}, {0.5, sqrt3 / 2, 0}}};
    return {kind == "square" ? 2 : 3, 1, 1, {{0, 0, 0}}};
}

UnitCell read_cell(const Setting& lattice, int dimensions) {
    const Setting& kind = lattice.at("kind");
    UnitCell cell = cell_of_kind(kind.choice("fcc bcc sc square hexagonal"));
    if (cell.dimensions != dimensions) {
        kind.fail(fmt::format("= {} needs dimensions = {} in [system]", quote(kind.text()), cell.dimensions));
    }
    return cell;
}

/// Exact where all are alike.
double mean_volume(const std::vector<double>& diameters, int dimensions) {
    const double first = sphere_volume(diameters.front(), dimensions);
    double excess = 0;
    for (const double diameter : diameters) excess += sphere_volume(diameter, dimensions) - first;
    return first + excess / static_cast<double>(diameters.size());
}

/// `diameters` are needed only for a packing fraction.
double read_density(const Setting& lattice, const UnitCell& cell, const std::vector<double>& diameters) {
    const Setting* density = lattice.find("density");
    const Setting* packing = lattice.find("packing");
    if ((density == nullptr) == (packing == nullptr))
        lattice.fail(R"(needs either "density" or "packing", and not both)");
    if (density != nullptr) return density->positive();

    const double highest = cell.closest_packing();
    if (packing->positive() > highest * (1 + overlap_tolerance)) {
        const double rounded_down = std::floor(highest * 1e10) / 1e10;
        packing->fail(fmt::format("must be at most {:.10g}, where the spheres of this lattice touch, not {}",
                                  rounded_down, packing->real()));
    }
    return std::min(packing->real(), highest) / mean_volume(diameters, cell.dimensions);
}

double read_edge(const Setting& lattice, const UnitCell& cell, const std::vector<double>& diameters) {
    const double scale_of_volume = cell.density() / read_density(lattice, cell, diameters);
    return cell.dimensions == 2 ? std::sqrt(scale_of_volume) : std::cbrt(scale_of_volume);
}

Mixture fill_sites(const Setting& lattice, std::size_t sites) {
    const Setting* fractions = lattice.find("fractions");
    if (fractions == nullptr) return {{{"A", lattice.place(), std::nullopt}}, std::vector<std::uint32_t>(sites)};
    Mixture mixture = mixture_by_fractions(*fractions, sites);
    shuffle_atoms(mixture);
    return mixture;
}

}  // namespace

Structure build_lattice(const Setting& lattice, const Setting& run_file, int dimensions, const Repeats& later_repeats,
                        const comm::Communicator& group) {
    const UnitCell cell = read_cell(lattice, dimensions);
    const Repeats cells = read_repeats(lattice.at("cells"), dimensions);
    auto sites = static_cast<double>(cell.basis.size());
    for (const std::int64_t count : cells) sites *= static_cast<double>(count);
    double atoms = sites;
    for (const std::int64_t copies : later_repeats) atoms *= static_cast<double>(copies);
    require_room_for(atoms, lattice.place());

    Mixture mixture = fill_sites(lattice, static_cast<std::size_t>(sites));
    if (const Setting* packing = lattice.find("packing"); packing != nullptr && lattice.find("density") == nullptr)
        require_diameters(run_file, mixture, packing->place());
    const auto has_diameter = [](const Setting& type) {
        return type.find("diameter") != nullptr || type.find("polydispersity") != nullptr;
    };
    std::vector<double> diameters;
    if (std::ranges::any_of(run_file.tables("type"), has_diameter)) diameters = draw_diameters(run_file, mixture);
    const double edge = read_edge(lattice, cell, diameters);

    Structure crystal;
    crystal.box = Box::orthorhombic({edge, edge * cell.height, edge});
    if (dimensions == 2) crystal.box = in_plane(crystal.box);
    crystal.types.assign(cell.basis.size(), 0);
    for (const Vec3 site : cell.basis) crystal.positions.push_back(edge * site);
    replicate(crystal, cells, lattice.place(), group);
    crystal.species = std::move(mixture.species);
    crystal.types = std::move(mixture.types);
    crystal.diameters = std::move(diameters);
    return crystal;
}

void make_room_for_walls(const Setting& lattice, const Setting& run_file, Structure& crystal) {
    const std::vector<Wall> walls = read_walls(run_file, crystal);
    if (walls.empty()) return;
    const UnitCell cell = read_cell(lattice, crystal.dimensions());
    const double largest_radius = read_edge(lattice, cell, crystal.diameters) * cell.neighbour_distance / 2;
    double margin = 0;
    for (const Wall& wall : walls) margin = std::max(margin, resting_height(wall, largest_radius));

    const double volume_before = crystal.box.volume();
    for (int axis = 0; axis < cell.dimensions; ++axis) {
        if (crystal.box.periodic[axis]) continue;
        const Vec3 top = std::ranges::max(crystal.positions, {}, [&](Vec3 position) { return position[axis]; });
        crystal.box.vectors[axis][axis] = top[axis] + 2 * margin;
        for (Vec3& position : crystal.positions) position[axis] += margin;
    }
    const double dilution = volume_before / crystal.box.volume();
    if (std::abs(dilution - 1) < 1e-9) return;
    crystal.notes.push_back(lattice.place().say(fmt::format(
        "the box is lengthened to keep the outer layers clear of the walls, so its mean density is {:.6g} of the "
        "crystal's",
        dilution)));
}

}  // namespace quadrel::md
