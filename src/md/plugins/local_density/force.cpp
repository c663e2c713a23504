#include "md/plugins/local_density/force.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "md/model/sphere_grid.hpp"
#include "md/plugins/readers.hpp"

namespace quadrel::md::local_density {

const std::string_view keys = "cutoff strength";

std::shared_ptr<const PluginForce> read(const Setting& table, const System& system,
                                        std::span<const Vec3> /*positions*/) {
    if (system.dimensions == 2) table.place().refuse("[local_density] in two dimensions");
    const double cutoff = table.at("cutoff").positive();
    return std::make_shared<Force>(cutoff, table.at("strength").positive());
}

double Force::central_weight() const {
    return 15 / (2 * std::numbers::pi * std::pow(cutoff, 3));
}

double Force::evaluate(const System& system, const std::vector<Vec3>& positions, std::vector<Vec3>& forces,
                       Mat3& virial) const {
    std::vector<SpherePair> pairs;
    std::vector<double> densities(system.size());
    visit_close_spheres(system.box, positions, std::vector(system.size(), cutoff), 0, [&](SpherePair pair) {
        if (std::ranges::binary_search(system.topology.exclusions, AtomIds<2>{pair.first, pair.second})) return true;
        pairs.push_back(pair);
        const double weight = central_weight() * std::pow(1 - pair.distance / cutoff, 2);
        densities[pair.first] += weight;
        densities[pair.second] += weight;
        return true;
    });

    const Images images(system.box);
    for (const auto& [i, j, distance] : pairs) {
        if (distance == 0) continue;
        const Vec3 separation = images.nearest(positions[i] - positions[j]);
        const Vec3 force = strength * (densities[i] + densities[j]) * (1 / distance - 1 / cutoff) * separation;
        forces[i] += force;
        forces[j] -= force;
        for (std::size_t axis = 0; axis < 3; ++axis) virial[axis] += separation[axis] * force;
    }
    double squares = 0;
    for (const double density : densities) squares += density * density;
    return std::numbers::pi * std::pow(cutoff, 4) * strength * squares / 30;
}

}  // namespace quadrel::md::local_density
