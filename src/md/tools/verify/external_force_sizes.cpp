#include "md/tools/verify/external_force_sizes.hpp"

#include <cmath>

namespace quadrel::md {

ExternalForceSizes external_force_sizes(const System& system, const std::vector<Vec3>& positions) {
    const ExternalForces& around = system.external_forces;
    ExternalForceSizes sizes;
    for (std::size_t id = 0; id < system.size(); ++id) {
        const double pull =
            system.masses[id] * norm(around.gravity) + std::abs(system.charges[id]) * norm(around.electric_field);
        sizes.force += pull;
        sizes.fields += pull * norm(positions[id]);
        for (const Wall& wall : around.walls) {
            const double height = wall.height_of(positions[id]);
            if (wall.is_hard() || height >= wall.cutoff) continue;
            if (wall.shape == WallShape::harmonic) continue;  // nothing cancels in it
            const double attraction = wall.epsilon * std::pow(wall.sigma / height, 3);
            sizes.walls += attraction;
            sizes.force += 3 * attraction / height;
        }
    }
    for (const auto& plugin : system.plugin_forces) {
        std::vector<Vec3> forces(system.size());
        Mat3 virial{};
        plugin->evaluate(system, positions, forces, virial);
        for (const Vec3& force : forces) sizes.force += norm(force);

        // On a perfect lattice the forces of an atom's pairs cancel, but their round-off does not. The virial's trace
        // is the sum of r f over the pairs, so this is about the sum of f, counted for both atoms.
        if (plugin->pair_range() > 0)
            sizes.force += 2 * std::abs(virial[0].x + virial[1].y + virial[2].z) / plugin->pair_range();
    }
    sizes.force /= static_cast<double>(system.size());
    return sizes;
}

}  // namespace quadrel::md
