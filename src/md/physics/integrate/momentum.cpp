#include "md/physics/integrate/momentum.hpp"

#include <cmath>
#include <numeric>

namespace quadrel::md {
namespace {

/// A net charge below this fraction of the sum of |q| counts as zero: it comes from the rounding of charges in a file.
constexpr double least_net_charge = 1e-6;

std::vector<Vec3> held_directions(const System& system) {
    if (system.is_held()) return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    std::vector<Vec3> normals;
    normals.reserve(system.external_forces.walls.size());
    for (const Wall& wall : system.external_forces.walls) normals.push_back(wall.normal);
    return normals;
}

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

Directions free_directions(const System& system) {
    return Directions::across(held_directions(system));
}

Directions conserved_directions(const System& system) {
    std::vector<Vec3> changed = held_directions(system);
    changed.push_back(net_force_of_fields(system));
    return Directions::across(changed);
}

}  // namespace quadrel::md
