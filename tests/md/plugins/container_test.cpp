// The spherical container, which is also the worked example of docs/adding-a-force.md.

#include <gmock/gmock.h>

#include <numbers>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/engine_fixture.hpp"
#include "md/input/run_spec.hpp"
#include "md/plugins/container/force.hpp"
#include "quadrel/error.hpp"
#include "support/cuda_compiles.hpp"
#include "support/molecules.hpp"

namespace quadrel::md::testing {
namespace {

Sample in_container(Sample sample, const kernels::Container& wall) {
    sample.system.add_plugin(std::make_shared<container::Force>(wall));
    return sample;
}

TEST(ContainerFormula, TheForceIsMinusTheGradientOfTheEnergy) {
    const kernels::Container wall{{1, -2, 0.5}, 1.5, 7};
    Dice dice(1);
    for (int trial = 0; trial < 100; ++trial) {
        const Vec3 position = wall.centre + dice.point(-2, 2);
        const Vec3 nudge = dice.point(-1e-6, 1e-6);
        const double rise = kernels::container_force(wall, position + nudge).energy -
                            kernels::container_force(wall, position - nudge).energy;
        EXPECT_NEAR(rise, -2 * dot(kernels::container_force(wall, position).force, nudge), 1e-13);
    }
    EXPECT_EQ(norm(kernels::container_force(wall, wall.centre).force), 0);
}

std::string run_file(const std::string& periodic, const std::string& keys) {
    return R"(units = "reduced"
forces.cutoff = 1.5
type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }]
[system]
lattice = { kind = "fcc", cells = [2, 2, 2], density = 0.8 }
periodic = )" +
           periodic + "\n[container]\n" + keys;
}

TEST(ContainerTable, IsReadAndItsFaultsAreNamed) {
    const std::string open = "[false, false, false]";
    const std::string keys = "centre = [1, 2, 3]\nstiffness = 10\n";
    const System system = parse_run_file(run_file(open, keys + "radius = 4"), "run.toml").system;
    EXPECT_EQ(dynamic_cast<const container::Force&>(*system.plugin_forces.at(0)).params.centre, (Vec3{1, 2, 3}));
    EXPECT_FALSE(system.conserves_momentum());

    const auto expect_refusal = [](const std::string& text, const char* words) {
        EXPECT_THAT([&] { parse_run_file(text, "run.toml"); },
                    ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(words)));
    };
    expect_refusal(run_file(open, keys + "radius = 0"), "run.toml:10:");
    expect_refusal(run_file(open, keys + "radius = 0.01"), "holds no atom");
    expect_refusal(run_file(open, keys + "raduis = 4"), "radius");
    expect_refusal(run_file("[false, true, false]", keys + "radius = 4"), "no periodic axis");
}

class Contained : public EngineTest {};
ON_EVERY_ENGINE(Contained);

// The atom flies to the wall, spends half a period of pi sqrt(m / k) in it, and comes back as fast as it went.
TEST_P(Contained, AnAtomBouncesOffTheWallAsFromASpring) {
    Sample sample = empty_sample({}, 2.5);
    sample.add({5, 0, 0}, 0, 4);
    sample.state.velocities[0] = {0, 0.6, 0.8};
    const auto engine = engine_for(in_container(sample, {{5, 0, 0}, 1, 4 * std::pow(std::numbers::pi, 2)}));
    engine->set_dynamics(verlet(0.002));
    engine->advance(750);
    EXPECT_NEAR(engine->measure().other_energies.at("container"), 2, 1e-4);
    engine->advance(750);
    EXPECT_LT(norm(engine->state().positions[0] - Vec3{5, 0, 0}), 1e-4);
    EXPECT_LT(norm(engine->state().velocities[0] + Vec3{0, 0.6, 0.8}), 1e-4);
}

// With bonded terms and a field beside it, the container's array is the third, which takes a launch to add.
TEST_P(Contained, MoleculesInAFieldFollowTheReference) {
    Sample sample = in_container(mixed_molecules({}), {{1, 1, 1}, 1.2, 300});
    sample.system.external_forces.gravity = {0, 0, -5};
    const auto engine = engine_for(sample);
    const auto reference = make_reference_engine(sample.system, sample.state);
    for (Engine* each : {engine.get(), reference.get()}) {
        each->set_dynamics(verlet(0.001));
        each->advance(20);
    }
    const double energy = reference->measure().other_energies.at("container");
    EXPECT_GT(energy, 100);
    EXPECT_NEAR(engine->measure().other_energies.at("container"), energy, tolerance() * energy);
    EXPECT_LT(largest_difference(engine->state().velocities, reference->state().velocities), 100 * tolerance());
    expect_reference_forces(*engine, sample.system);
}

using ContainerKernel = device::testing::CudaCompilerTest;

TEST_F(ContainerKernel, CompilesForCuda) {
    expect_kernel(engine_source("md/plugins/container/term.kernel.h", {{"DOUBLE_PRECISION", 1}}),
                  "find_container_forces");
}

}  // namespace
}  // namespace quadrel::md::testing
