#include "md/physics/integrate/momentum.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "md/physics/integrate/integrator.kernel.h"
#include "md/physics/integrate/thermodynamics.hpp"

namespace quadrel::md {
namespace {

/// A net charge below this fraction of the sum of |q| counts as zero: it comes from the rounding of charges in a file.
constexpr double least_net_charge = 1e-6;

Vec3 net_force_of_fields(const System& system) {
    double charge = 0;
    double sizes = 0;
    for (const double own : system.charges) {
        charge += own;
        sizes += std::abs(own);
    }
    if (std::abs(charge) < least_net_charge * sizes) charge = 0;
    const double mass = std::reduce(system.masses.begin(), system.masses.end());
    return mass * system.external_forces.gravity + charge * system.external_forces.electric_field;
}

}  // namespace

MomentumBalance::MomentumBalance(const System& system)
    : total_mass_(std::reduce(system.masses.begin(), system.masses.end())),
      external_forces_(system.external_forces),
      net_force_of_fields_(net_force_of_fields(system)),
      always_held_(system.is_held_by_more_than_restraints() ? all_axes : 0),
      sets_(system.topology.restraint_sets),
      held_by_set_(sets_.size()),
      all_freedoms_(md::degrees_of_freedom(system, false)),
      freedoms_at_fixed_momentum_(md::degrees_of_freedom(system, true)) {
    for (const Restraint& restraint : system.topology.restraints)
        (restraint.set == no_restraint_set ? always_held_ : held_by_set_[restraint.set]) |= restraint.axes;
    for (std::size_t id = 0; id < system.size(); ++id) {
        freedoms_by_groups_[system.thermostat_groups_of(id)] += along(moving_axes(system, id), {1, 1, 1});
    }
    for (const auto& [atoms, length] : system.topology.constraints)
        freedoms_by_groups_[system.thermostat_groups_of(atoms[0]) | system.thermostat_groups_of(atoms[1])].x -= 1;
}

Axes MomentumBalance::held_axes(const Dynamics& dynamics) const {
    Axes held = dynamics.has_partial_thermostat() ? all_axes : always_held_;
    for (std::size_t set = 0; set < sets_.size(); ++set) {
        if (dynamics.stiffnesses[set].value_or(sets_[set].stiffness).highest() > 0) held |= held_by_set_[set];
    }
    return held;
}

std::vector<Vec3> MomentumBalance::held_directions(const Dynamics& dynamics) const {
    const Axes held = held_axes(dynamics);
    std::vector<Vec3> directions{along(held, {1, 0, 0}), along(held, {0, 1, 0}), along(held, {0, 0, 1})};
    for (const Wall& wall : external_forces_.walls) directions.push_back(wall.normal);
    return directions;
}

Directions MomentumBalance::free_directions(const Dynamics& dynamics) const {
    return Directions::across(held_directions(dynamics));
}

Directions MomentumBalance::conserved_directions(const Dynamics& dynamics) const {
    std::vector<Vec3> changed = held_directions(dynamics);
    changed.push_back(net_force_of_fields_);
    return Directions::across(changed);
}

double MomentumBalance::degrees_of_freedom(const Dynamics& dynamics, bool steps_conserve_it) const {
    const bool is_fixed = steps_conserve_it && !external_forces_.act() && held_axes(dynamics) == 0;
    return is_fixed ? freedoms_at_fixed_momentum_ : all_freedoms_;
}

/// Rescaling never stands beside a Langevin bath, so only the system can keep the momentum from being fixed.
double MomentumBalance::rescaled_freedoms(const Dynamics& dynamics) const {
    if (!dynamics.has_partial_thermostat()) return degrees_of_freedom(dynamics, true);
    double freedoms = 0;
    for (const auto& [groups, by_axis] : freedoms_by_groups_) {
        if (kernels::is_in_thermostat(dynamics.thermostat_group, groups))
            freedoms += dot(by_axis, along(dynamics.updates.rescaling->axes, {1, 1, 1}));
    }
    return freedoms;
}

}  // namespace quadrel::md
