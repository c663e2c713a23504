#include "md/tools/verify/overlap.hpp"

#include <algorithm>

namespace quadrel::md {

double deepest_overlap(const System& system, const std::vector<Vec3>& positions) {
    const Images images(system.box);
    double depth = 0;
    double size = system.largest_diameter();
    for (std::size_t i = 0; i < system.size(); ++i) {
        size = std::max(size, 1e-3 * norm(positions[i]));
        for (const Wall& wall : system.external_forces.walls) {
            if (wall.is_hard())
                depth = std::max(depth, system.radius(i) - std::abs(wall.amplitude) - wall.height_of(positions[i]));
        }
        if (system.radius(i) == 0) continue;
        for (std::size_t j = 0; j < i; ++j) {
            if (system.radius(j) == 0) continue;
            const double distance = norm(images.nearest(positions[i] - positions[j]));
            depth = std::max(depth, system.radius(i) + system.radius(j) - distance);
        }
    }
    return depth == 0 ? 0 : depth / size;
}

}  // namespace quadrel::md
