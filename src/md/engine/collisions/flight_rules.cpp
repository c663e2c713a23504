#include "md/engine/collisions/flight_rules.hpp"

#include <algorithm>

#include "md/physics/collision/laws.hpp"

namespace quadrel::md {
namespace {

/// Covers the round-off of fp32, and the width of an edge.
constexpr double margin = 1e-5;

double least_diameter(const System& system) {
    double least = system.largest_diameter();
    for (const double diameter : system.diameters) least = diameter > 0 ? std::min(least, diameter) : least;
    return least;
}

kernels::Shell shell_of(const System& system) {
    double nearest = system.collision_range();
    for (const auto& [pair, steps] : system.wells) nearest = std::min(nearest, steps.front().distance);
    return {static_cast<float>((1 - margin) * (nearest + least_diameter(system))),
            static_cast<float>(reach_of_wells(system))};
}

}  // namespace

double reach_of_wells(const System& system) {
    return system.wells.empty() ? 0 : (1 + margin) * system.collision_range() - least_diameter(system);
}

kernels::FlightRules flight_rules_of(const System& system) {
    const std::vector<Wall>& walls = system.external_forces.walls;
    const auto is_elastic = [](const Wall& wall) { return wall.restitution == 1; };
    kernels::FlightRules rules{};
    rules.restitution = system.restitution;
    rules.surface = {system.roughness.friction, system.roughness.tangential_restitution};
    rules.largest_radius = system.largest_diameter() / 2;
    rules.shell = shell_of(system);
    rules.features = collision_features(system);
    rules.type_count = static_cast<std::uint32_t>(system.force_field.type_names.size());
    rules.is_flat = system.dimensions == 2 ? 1 : 0;
    rules.has_walls = walls.empty() ? 0 : 1;
    rules.is_elastic = system.restitution == 1 && std::ranges::all_of(walls, is_elastic) ? 1 : 0;
    rules.defers = defers_impulses(system) ? 1 : 0;
    return rules;
}

}  // namespace quadrel::md
