#include "md/input/keys/grain_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "md/input/checks/start_check.hpp"

namespace quadrel::md {

void apply_grain_table(const Setting& run_file, Structure& structure) {
    const Setting* table = run_file.find("grains");
    if (const Setting* collisions = run_file.find("collisions");
        collisions != nullptr && (table != nullptr || structure.grains))
        collisions->fail("is for hard spheres, and these are soft grains");
    if (table == nullptr) return;

    const bool is_new = !structure.grains;
    if (is_new) structure.grains = {{}, table->place()};
    if (structure.diameters.empty()) structure.diameters = std::exchange(structure.optional_cores, {});
    ContactLaw& law = structure.grains->value.law;
    const auto read = [&](const char* key, double& value, double usual) {
        const Setting* setting = table->find(key);
        value = setting != nullptr ? setting->non_negative() : is_new ? usual : value;
    };
    if (const Setting* model = table->find("model")) law.is_hertzian = model->choice("hooke hertz") == "hertz";
    if (is_new || table->find("stiffness") != nullptr) law.stiffness = table->at("stiffness").positive();
    read("tangential_stiffness", law.tangential_stiffness, usual_tangential_share * law.stiffness);
    read("damping", law.damping, 0);
    read("tangential_damping", law.tangential_damping, law.damping / 2);
    read("friction", law.friction, 0);
}

std::optional<Grains> take_grains(Structure& structure) {
    if (!structure.grains) return {};
    auto& [grains, place] = *structure.grains;
    if (structure.diameters.empty() || std::ranges::min(structure.diameters) <= 0)
        place.fail("every grain needs a diameter above 0, from the system's file or from its [[type]]");
    grains.diameters = std::exchange(structure.diameters, {});
    grains.spins = std::move(structure.spins);
    grains.spins.resize(grains.diameters.size());
    for (std::size_t id = 0; id < grains.spins.size(); ++id) {
        Vec3& spin = grains.spins[id];
        if (structure.dimensions() == 2 && (spin.x != 0 || spin.y != 0))
            place.fail(fmt::format("in two dimensions grains spin only about z, and grain {} does not", id + 1));
        if (structure.masses[id] == 0) spin = {};
    }
    return std::move(grains);
}

void check_grains(const System& system, std::span<const Vec3> positions, const Place& place) {
    if (system.has_collisions()) place.refuse("a hard wall beside grains", R"(take kind = "granular")");
    if (!system.topology.constraints.empty() || !system.topology.sites.empty())
        place.refuse("a constraint or a virtual site beside grains");
    if (!system.topology.exclusions.empty())
        place.refuse("an excluded pair among grains",
                     "bonded grains still touch, as under special_bonds lj/coul 1 1 1");

    const auto [smallest, largest] = std::ranges::minmax(system.grains->diameters);
    if (largest > max_grain_size_ratio * smallest) {
        place.fail(fmt::format("the largest grain is {:.3g} times as wide as the smallest, and the limit is {}",
                               largest / smallest, max_grain_size_ratio));
    }
    if (2 * largest >= system.box.narrowest_period()) {
        place.fail(
            fmt::format("a grain's diameter of {:g} must be under half of the box's narrowest width, which is {:g}",
                        largest, system.box.narrowest_period()));
    }
    for (const GranularWall& wall : system.grains->walls)
        check_clear_of({.normal = wall.normal, .offset = wall.offset, .epsilon = wall.law.stiffness}, system, positions,
                       place);
}

}  // namespace quadrel::md
