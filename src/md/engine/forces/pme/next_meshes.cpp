#include "md/engine/forces/pme/next_meshes.hpp"

#include <algorithm>

namespace quadrel::md {

std::vector<MeshSize> next_meshes(const Coulomb& coulomb, const Box& planned, std::span<const Axes> coupled) {
    // In thousandths. `suits_plan` ends a plan after 3% of growth, or a shrinkage that takes 0.3 of the skin, which in
    // water is up to 6%. The trial that crosses the limit adds a little.
    constexpr int most_growth = 40;
    constexpr int most_shrinkage = 70;

    // Each mesh has one box that gives it, from which the next group of axes goes on.
    std::vector boxes{planned};
    std::vector meshes{choose_mesh(coulomb, planned)};
    const auto try_scaling = [&](Box box, Axes axes, int thousandths) {
        for (Vec3& vector : box.vectors) vector = vector + (1e-3 * thousandths) * along(axes, vector);
        const MeshSize mesh = choose_mesh(coulomb, box);
        if (std::ranges::count(meshes, mesh.points, &MeshSize::points) > 0) return;
        boxes.push_back(box);
        meshes.push_back(mesh);
    };
    for (const Axes axes : coupled) {
        for (const Box& start : std::vector(boxes)) {  // a copy, since the list grows
            for (int change = 1; change <= most_growth; ++change) try_scaling(start, axes, change);
            for (int change = 1; change <= most_shrinkage; ++change) try_scaling(start, axes, -change);
        }
    }
    meshes.erase(meshes.begin());
    return meshes;
}

}  // namespace quadrel::md
