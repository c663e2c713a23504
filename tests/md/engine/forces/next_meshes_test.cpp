#include "md/engine/forces/pme/next_meshes.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "md/physics/integrate/barostat.hpp"

namespace quadrel::md {
namespace {

const Coulomb coulomb{.method = CoulombMethod::pme, .cutoff = 0.9};
const Box planned = Box::orthorhombic({6.2, 6.2, 9.5});

TEST(NextMeshes, AreNoneWithoutABarostat) {
    EXPECT_TRUE(next_meshes(coulomb, planned, {}).empty());
}

TEST(NextMeshes, HaveEachMeshOnceThatABarostatLeadsToWithinAPlan) {
    std::mt19937 random(1);
    for (const Coupling coupling : {Coupling::isotropic, Coupling::semi_isotropic, Coupling::anisotropic}) {
        const std::vector<Axes> coupled = coupled_axes({.coupling = coupling});
        std::vector<MeshSize> meshes = next_meshes(coulomb, planned, coupled);
        meshes.push_back(choose_mesh(coulomb, planned));
        for (int trial = 0; trial < 200; ++trial) {
            Vec3 lengths{};
            for (const Axes axes : coupled)
                lengths =
                    lengths + std::uniform_real_distribution(0.94, 1.035)(random) * along(axes, planned.lengths());
            const MeshSize chosen = choose_mesh(coulomb, Box::orthorhombic(lengths));
            ASSERT_EQ(std::ranges::count(meshes, chosen.points, &MeshSize::points), 1) << name_of(coupling);
        }
    }
}

}  // namespace
}  // namespace quadrel::md
