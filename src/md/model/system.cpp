#include "md/model/system.hpp"

#include <algorithm>

namespace quadrel::md {

void System::add_plugin(std::shared_ptr<const PluginForce> force) {
    force_field.plugin_range = std::max(force_field.plugin_range, force->pair_range());
    plugin_forces.push_back(std::move(force));
}

double System::largest_diameter() const {
    return diameters.empty() ? 0 : std::ranges::max(diameters);
}

std::size_t System::frozen_count() const {
    return std::ranges::count(masses, 0.0) - topology.sites.size();
}

bool System::is_held_by_more_than_restraints() const {
    return frozen_count() > 0 || !coasting_axes.empty() || (grains && !grains->walls.empty()) ||
           !std::ranges::all_of(plugin_forces, &PluginForce::conserves_momentum);
}

bool System::conserves_momentum() const {
    return !external_forces.act() && topology.restraints.empty() && !is_held_by_more_than_restraints();
}

bool System::has_collisions() const {
    return !diameters.empty() || std::ranges::any_of(external_forces.walls, &Wall::is_hard);
}

double System::collision_range() const {
    double range = largest_diameter();
    for (const auto& [pair, steps] : wells) range = std::max(range, steps.back().distance);
    return range;
}

std::span<const WellStep> System::well_between(std::uint32_t a, std::uint32_t b) const {
    const auto found = wells.find({std::min(a, b), std::max(a, b)});
    return found != wells.end() ? found->second : std::span<const WellStep>{};
}

double System::core_volume() const {
    double filled = 0;
    for (const double diameter : diameters) filled += sphere_volume(diameter, dimensions);
    return filled;
}

bool System::has_rough_cores() const {
    const auto is_rough = [](const Wall& wall) { return wall.is_hard() && wall.roughness.acts(); };
    return !diameters.empty() && (roughness.acts() || std::ranges::any_of(external_forces.walls, is_rough));
}

bool System::collisions_conserve_energy() const {
    return (diameters.empty() || (restitution == 1 && roughness.conserves_energy())) &&
           std::ranges::all_of(external_forces.walls, &Wall::conserves_energy);
}

bool System::has_more_than_pairs() const {
    return !topology.empty() || !plugin_forces.empty() || implicit_solvent || grains || !variables.list.empty() ||
           alchemy;
}

bool System::has_varying_forces() const {
    return force_field.range() > 0 || has_more_than_pairs() ||
           !std::ranges::all_of(external_forces.walls, &Wall::is_hard);
}

bool System::has_forces() const {
    return has_varying_forces() || external_forces.gravity != Vec3{} || external_forces.electric_field != Vec3{};
}

double most_core_growth(const System& system) {
    const double mean_over_largest = system.core_volume() / static_cast<double>(system.size()) /
                                     sphere_volume(system.largest_diameter(), system.dimensions);
    return 0.01 * std::pow(mean_over_largest, 1.0 / system.dimensions);
}

double atom_size(const System& system) {
    double size = 0;
    for (const LennardJones& pair : system.force_field.pairs) size = std::max(size, pair.acts() ? pair.sigma : 0);
    if (size == 0) size = system.force_field.range() / 3;
    return size == 0 || std::isinf(size) ? 3 * system.units.angstrom : size;
}

}  // namespace quadrel::md
