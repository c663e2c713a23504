#include "md/input/keys/dimensions.hpp"

#include <fmt/core.h>

#include "md/input/builders/term_imaging.hpp"

namespace quadrel::md {

void require_flat(const std::vector<Vec3>& vectors, std::string_view what, const Place& place) {
    for (std::size_t i = 0; i < vectors.size(); ++i) {
        if (vectors[i].z == 0) continue;
        place.fail(
            fmt::format("in two dimensions every z must be 0, but the {} of atom {}, counting from 1, has z = {}", what,
                        i + 1, vectors[i].z));
    }
}

namespace {

void flatten(Structure& structure, const Place& place) {
    require_flat(structure.positions, "position", place);
    require_flat(structure.velocities, "velocity", place);
    require_flat(structure.momenta, "momentum", place);
    Box& box = structure.box;
    if (!box.has_cell()) return;
    if (box.vectors[0].z != 0 || box.vectors[1].z != 0) {
        place.fail("in two dimensions the first two vectors of the box must have z = 0");
    }
    box = in_plane(box);
}

}  // namespace

int read_dimensions(const Setting& system) {
    const Setting* dimensions = system.find("dimensions");
    return dimensions != nullptr ? static_cast<int>(dimensions->whole(2, 3)) : 3;
}

void apply_dimensions(const Setting& system, Structure& structure) {
    if (const Setting* dimensions = system.find("dimensions")) {
        structure.stated_dimensions = {read_dimensions(system), dimensions->place()};
    }
    if (structure.dimensions() == 2) flatten(structure, structure.stated_dimensions->place);
}

void apply_periodicity(const Setting& system, Structure& structure) {
    const Setting* periodic = system.find("periodic");
    if (periodic == nullptr) return;
    const std::span<const Setting> flags = periodic->items(structure.dimensions());
    make_molecules_whole(structure);  // while the faces that split them are still periodic
    for (std::size_t axis = 0; axis < flags.size(); ++axis) structure.box.periodic[axis] = flags[axis].flag();
    if (structure.box.any_periodic() && !structure.box.has_cell()) {
        periodic->fail("makes an axis periodic, but the system has no box");
    }
}

}  // namespace quadrel::md
