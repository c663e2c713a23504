// The local-density force, which is also the test of pair loops with a force term's evaluators.

#include <gmock/gmock.h>

#include <numbers>

#include "md/engine/engine_fixture.hpp"
#include "md/engine/forces/pair/pair_loop.hpp"
#include "md/input/run_spec.hpp"
#include "md/plugins/local_density/force.hpp"
#include "quadrel/error.hpp"
#include "support/cuda_compiles.hpp"
#include "support/molecules.hpp"

namespace quadrel::md {

extern const CompiledEvaluator local_density_evaluator;
extern const CompiledEvaluator local_density_force_evaluator;

namespace testing {
namespace {

Sample with_local_density(Sample sample, double cutoff, double strength) {
    sample.system.add_plugin(std::make_shared<local_density::Force>(cutoff, strength));
    return sample;
}

Sample crowded_liquid(int cells) {
    Sample sample = crystal(cells, 0.8, 2.5);
    jiggle(sample, 0.1);
    sample.heat(2);
    return with_local_density(sample, 2.2, 5);
}

TEST(LocalDensityFormula, TheForceAndTheVirialAreDerivativesOfTheEnergy) {
    const Sample sample = crowded_liquid(3);
    const PluginForce& force = *sample.system.plugin_forces.front();
    std::vector<Vec3> forces(sample.system.size());
    Mat3 virial{};
    force.evaluate(sample.system, sample.state.positions, forces, virial);

    const auto energy_after = [&](std::size_t id, Vec3 nudge, double scale) {
        Sample moved = sample;
        moved.state.positions[id] += nudge;
        for (Vec3& position : moved.state.positions) position = scale * position;
        for (Vec3& vector : moved.system.box.vectors) vector = scale * vector;
        std::vector<Vec3> other_forces(sample.system.size());
        Mat3 other_virial{};
        return force.evaluate(moved.system, moved.state.positions, other_forces, other_virial);
    };
    Dice dice(1);
    for (std::size_t id = 0; id < sample.system.size(); id += 9) {
        const Vec3 nudge = dice.point(-1e-5, 1e-5);
        EXPECT_NEAR(energy_after(id, nudge, 1) - energy_after(id, -1 * nudge, 1), -2 * dot(forces[id], nudge), 1e-10);
    }
    const double trace = virial[0].x + virial[1].y + virial[2].z;
    EXPECT_NEAR((energy_after(0, {}, 1 + 1e-6) - energy_after(0, {}, 1 - 1e-6)) / 2e-6, -trace, 1e-7 * trace);
}

TEST(LocalDensityTable, IsReadAndItsFaultsAreNamed) {
    const auto read = [](const std::string& keys) {
        return parse_run_file(R"(units = "reduced"
forces.cutoff = 1.5
type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }]
system.lattice = { kind = "fcc", cells = [2, 2, 2], density = 0.8 }
[local_density]
)" + keys,
                              "run.toml")
            .system;
    };
    const System system = read("cutoff = 1.25\nstrength = 3");
    EXPECT_EQ(dynamic_cast<const local_density::Force&>(*system.plugin_forces.at(0)).cutoff, 1.25);
    EXPECT_TRUE(system.conserves_momentum());

    const auto expect_refusal = [&](const std::string& keys, const char* words) {
        EXPECT_THAT([&] { read(keys); }, ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(words)));
    };
    EXPECT_EQ(read("cutoff = 1.6\nstrength = 3").force_field.range(), 1.6);
    expect_refusal("cutoff = 1.8\nstrength = 3", "reaches 1.8, but half of the box's narrowest width is 1.7");
    expect_refusal("cutoff = 1\nstrength = -3", "run.toml:7:");
}

class Crowded : public EngineTest {
protected:
    void expect_the_references_steps(const Sample& sample, double dt, const Tuning& tuning = {}) const {
        const auto engine = engine_for(sample, tuning);
        const auto reference = make_reference_engine(sample.system, sample.state);
        for (Engine* each : {engine.get(), reference.get()}) {
            each->set_dynamics(verlet(dt));
            each->advance(30);
        }
        const double energy = reference->measure().other_energies.at("local_density");
        EXPECT_NEAR(engine->measure().other_energies.at("local_density"), energy, 10 * tolerance() * energy);
        EXPECT_LT(largest_difference(engine->state().positions, reference->state().positions), 10 * tolerance());
        expect_reference_forces(*engine, sample.system);
    }
};
ON_EVERY_ENGINE(Crowded);

// In a simple cubic crystal with only nearest neighbours in range, every atom has the density 6 w(a).
TEST_P(Crowded, ACrystalHasTheEnergyOfItsUniformDensity) {
    Sample sample = empty_sample(Box::orthorhombic({6, 6, 6}), 2.5);
    for (int site = 0; site < 216; ++site) {
        const std::array place{site % 6, site / 6 % 6, site / 36};
        sample.add({1.0 * place[0], 1.0 * place[1], 1.0 * place[2]});
    }
    const double density = 6 * 15 / (2 * std::numbers::pi * std::pow(1.25, 3)) * 0.2 * 0.2;
    const double energy = 216 * std::numbers::pi * std::pow(1.25, 4) * 25 * density * density / 30;
    const auto engine = engine_for(with_local_density(sample, 1.25, 25));
    EXPECT_NEAR(engine->measure().other_energies.at("local_density"), energy, tolerance() * energy);
}

TEST_P(Crowded, ALiquidFollowsTheReferenceThroughRebuilds) {
    expect_the_references_steps(crowded_liquid(5), 0.004, {.tile_atoms = 100});
}

TEST_P(Crowded, ItMayReachFurtherThanThePairForcesOrActAlone) {
    Sample sample = crowded_liquid(5);
    sample.system.force_field.pairs.front().cutoff = 1.2;
    expect_the_references_steps(sample, 0.004);
    sample.system.force_field.pairs.front().epsilon = 0;
    expect_the_references_steps(sample, 0.004);
}

TEST_P(Crowded, ADropWithNoListsFollowsTheReference) {
    Sample sample = crowded_liquid(2);
    sample.system.box = {};
    sample.system.force_field.pairs.front().cutoff = no_cutoff;
    expect_the_references_steps(sample, 0.004);
}

// Dense molecules would get cluster lists, which the term cannot walk. Their excluded pairs add no density.
TEST_P(Crowded, WaterFollowsTheReference) {
    const Sample water =
        waters(Box::orthorhombic({1.9, 1.9, 1.9}), {.coulomb = CoulombMethod::reaction_field, .cutoff = 0.8});
    expect_the_references_steps(with_local_density(water, 0.5, 2), 0.0005, {.has_cluster_lists = true});
    expect_the_references_steps(with_local_density(water, 0.9, 2), 0.0005);
}

using LocalDensityKernels = device::testing::CudaCompilerTest;

TEST_F(LocalDensityKernels, CompileForCuda) {
    TilePlan plan;
    plan.staged = plan.molecular = true;
    plan.warp_size = 32;
    plan.list_lanes = 2;
    for (const CompiledEvaluator* evaluator : {&local_density_evaluator, &local_density_force_evaluator}) {
        expect_kernel(pair_loop_source(*evaluator, &plan), "evaluate_and_sum_tiles");
        expect_kernel(pair_loop_source(*evaluator, nullptr), "evaluate_all_pairs");
    }
}

}  // namespace
}  // namespace testing
}  // namespace quadrel::md
