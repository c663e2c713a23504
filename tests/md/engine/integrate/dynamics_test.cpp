// Steps: their order of accuracy, the safety of the lists, repeatability and failure.

#include <gmock/gmock.h>

#include "md/engine/engine_fixture.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Sample liquid(int cells, double temperature) {
    Sample sample = crystal(cells, 0.8442, 2.5);
    jiggle(sample, 0.08);
    sample.heat(temperature);
    return sample;
}

class Steps : public EngineTest {
protected:
    /// The RMS deviation of the total energy over a fixed time. The switch keeps the cutoff's jump out of it.
    [[nodiscard]] double energy_error(Integrator integrator, int steps_per_sample) const {
        Sample sample = liquid(4, 1);
        sample.system.force_field.switch_distance = 2;
        const auto engine = engine_for(sample);
        engine->set_dynamics({0.008 / steps_per_sample, integrator, std::nullopt, 0});
        const double start = total_energy(*engine);
        double sum = 0;
        for (int count = 0; count < 25; ++count) {
            engine->advance(steps_per_sample);
            sum += std::pow(total_energy(*engine) - start, 2);
        }
        return std::sqrt(sum / 25);
    }

    /// A missed pair would be missing from the energy, in which each counts at least 0.016 under a cutoff of 2.5.
    /// A pair within round-off of the cutoff may count or not.
    static void expect_no_missed_pair(Engine& engine, System system, int steps) {
        const double blur = is_mixed() ? 5e-6 : 1e-13;
        const double noise = is_mixed() ? 0.008 : 1e-8;
        for (int step = 0; step < steps; ++step) {
            engine.advance(1);
            const auto energy_within = [&, state = engine.state()](double cutoff) {
                system.force_field.pairs[0].cutoff = cutoff;
                return make_reference_engine(system, state)->measure().lennard_jones;
            };
            const double energy = engine.measure().lennard_jones;
            ASSERT_LE(energy, energy_within(2.5 - blur) + noise) << "step " << step;
            ASSERT_GE(energy, energy_within(2.5 + blur) - noise) << "step " << step;
        }
    }
};
ON_EVERY_ENGINE(Steps);

TEST_P(Steps, BrownianOnesFollowTheReferenceForAnySeed) {
    Sample sample = liquid(4, 1);
    sample.system.force_field.switch_distance = 2;
    for (std::size_t id = 0; id < sample.system.size(); id += 3) sample.system.masses[id] = 4;
    const auto engine = engine_for(sample);
    for (int seed = 0; seed < 200; ++seed) {
        Dice dice(seed);
        const double friction = dice.between(1, 50);
        Dynamics dynamics = langevin(friction * dice.between(1e-5, 1e-4), dice.between(0.5, 2), friction, seed);
        dynamics.integrator = Integrator::brownian;
        const auto reference = make_reference_engine(sample.system, engine->state());
        for (Engine* each : {engine.get(), reference.get()}) {
            each->set_dynamics(dynamics);
            each->advance(1 + seed % 3);
        }
        ASSERT_LT(largest_difference(engine->state().positions, reference->state().positions), is_mixed() ? 1e-5 : 1e-9)
            << "seed " << seed;
    }
}

TEST_P(Steps, FollowTheReferenceThroughStages) {
    Sample sample = liquid(5, 2);
    sample.system.force_field.switch_distance = 2;
    for (std::size_t id = 0; id < sample.system.size(); id += 3) sample.system.masses[id] = 4;
    sample.state.step = (std::int64_t{1} << 32) - 31;
    const auto engine = engine_for(sample);
    const auto reference = make_reference_engine(sample.system, sample.state);

    for (Engine* each : {engine.get(), reference.get()}) {
        for (const Dynamics& stage : {verlet(0.004), langevin(0.003, 1, 5), Dynamics{0.0005, Integrator::euler, {}, 0},
                                      langevin(0.002, 3, 1), verlet(0.005)}) {
            each->set_dynamics(stage);
            each->advance(9);
            each->scale_velocities(0.9, {0.1, 0, 0});
            each->advance(6);
        }
    }
    const State got = engine->state();
    const State wanted = reference->state();
    EXPECT_EQ(got.step, sample.state.step + 75);
    EXPECT_LT(largest_difference(got.positions, wanted.positions), tolerance());
    EXPECT_LT(largest_difference(got.velocities, wanted.velocities), 20 * tolerance());
    EXPECT_EQ(engine->capture_positions().get(), got.positions);
}

TEST_P(Steps, FollowTheReferenceWithNoCutoff) {
    Sample sample = droplet(3, no_cutoff);
    sample.heat(1);
    const auto engine = engine_for(sample);
    const auto reference = make_reference_engine(sample.system, sample.state);
    for (Engine* each : {engine.get(), reference.get()}) {
        each->set_dynamics(langevin(0.004, 1, 1));
        each->advance(77);
    }
    EXPECT_LT(largest_difference(engine->state().positions, reference->state().positions), tolerance());
}

TEST_P(Steps, VerletIsOfSecondOrderAndEulerIsNot) {
    EXPECT_NEAR(std::log2(energy_error(Integrator::verlet, 2) / energy_error(Integrator::verlet, 4)), 2, 0.1);
    EXPECT_NEAR(std::log2(energy_error(Integrator::euler, 32) / energy_error(Integrator::euler, 64)), 1, 0.1);
}

TEST_P(Steps, AHotFluidMissesNoPair) {
    Sample sample = liquid(6, 30);
    sample.system.box.vectors[1].x = sample.system.box.vectors[0].x / 3;
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.001));
    expect_no_missed_pair(*engine, sample.system, 150);
}

// Its pairs come into range from deep in the skin, and so from the lists' outer shell.
TEST_P(Steps, AHotFluidInClusterListsMissesNoPair) {
    Sample sample = liquid(6, 30);
    sample.system.topology.bonds = {{{0, 1}, 1, 1}};
    const auto engine = engine_for(sample, {.has_cluster_lists = true});
    engine->set_dynamics(verlet(0.001));
    expect_no_missed_pair(*engine, sample.system, 40);
}

// The worst case for the skin: both atoms move straight at each other, from every distance.
TEST_P(Steps, HeadOnPairsAreNotMissed) {
    Sample sample = empty_sample({}, 2.5);
    for (int pair = 0; pair < 100; ++pair) {
        sample.add({0, 10.0 * pair, 0});
        sample.state.velocities.back().x = 1;
        sample.add({3.5 + 0.0173 * pair, 10.0 * pair, 0});
        sample.state.velocities.back().x = -1;
    }
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.01));
    expect_no_missed_pair(*engine, sample.system, 150);
}

// The density rises a hundredfold, so the lists must grow and the tiles be planned anew.
TEST_P(Steps, AnImplodingGasMissesNoPair) {
    Sample sample = crystal(7, 0.006, 2.5);
    jiggle(sample, 0.2);
    const Vec3 centre = 0.5 * sample.system.box.widths();
    for (std::size_t id = 0; id < sample.system.size(); ++id) {
        sample.state.velocities[id] = centre - sample.state.positions[id];
    }
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.01));
    expect_no_missed_pair(*engine, sample.system, 80);
    EXPECT_LT(engine->measure().lennard_jones, -2.0 * static_cast<double>(sample.system.size()));
}

// The tiles are so many and so uneven that even a large GPU takes them in another order at each rebuild.
TEST_P(Steps, ASlabInItsVapourMissesNoPair) {
    const Sample block = liquid(12, 3);
    Sample sample = empty_sample(block.system.box, 2.5);
    for (std::size_t id = 0; id < block.system.size(); ++id) {
        if (block.state.positions[id].z < 8 || id % 11 == 0) sample.add(block.state.positions[id]);
    }
    sample.heat(3);
    const auto engine = engine_for(sample, {.tile_atoms = 32});
    engine->set_dynamics(verlet(0.004));
    expect_no_missed_pair(*engine, sample.system, 12);
}

TEST_P(Steps, AnIdealGasFliesStraightThroughTheFaces) {
    Sample sample = liquid(3, 1);
    sample.system.force_field.pairs[0].epsilon = 0;
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.1));
    engine->advance(300);
    std::vector<Vec3> wanted = sample.state.positions;
    for (std::size_t id = 0; id < wanted.size(); ++id) wanted[id] += 30 * sample.state.velocities[id];
    EXPECT_LT(largest_difference(engine->state().positions, wanted), 1e-10);
}

TEST_P(Steps, TheSameSeedGivesTheSameBitsHoweverTheRunIsWatched) {
    const Sample sample = liquid(7, 2);
    const auto run = [&](std::uint64_t seed, int stride) {
        const auto engine = engine_for(sample);
        engine->set_dynamics(langevin(0.005, 2, 1, seed));
        while (engine->step() < 210) {
            engine->advance(stride);
            engine->measure();
            engine->capture_positions().get();
        }
        return engine->state();
    };
    const State whole = run(42, 210);
    for (const int stride : {210, 7, 1}) {
        const State watched = run(42, stride);
        EXPECT_TRUE(watched.positions == whole.positions && watched.velocities == whole.velocities) << stride;
    }
    EXPECT_GT(largest_difference(run(43, 210).positions, whole.positions), 0.1);
}

TEST_P(Steps, ACapturedFrameWaitsForAnotherThread) {
    const auto engine = engine_for(liquid(5, 1));
    engine->set_dynamics(verlet(0.005));
    engine->advance(10);
    const std::vector<Vec3> wanted = engine->state().positions;
    auto frame = engine->capture_positions();
    engine->advance(30);
    EXPECT_NE(engine->capture_positions().get(), wanted);
    auto reader = std::async(std::launch::async, [&] { return frame.get(); });
    engine->advance(30);
    EXPECT_EQ(reader.get(), wanted);
}

TEST_P(Steps, CoincidentAtomsAreNamed) {
    Sample sample = liquid(4, 1);
    sample.state.positions[90] = sample.state.positions[16];
    EXPECT_THAT([&] { engine_for(sample)->measure(); }, ThrowsMessage<RunError>(HasSubstr("atom 17 is not finite")));

    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.005));
    EXPECT_THAT([&] { engine->advance(1000); }, ThrowsMessage<RunError>(HasSubstr("step 1: the move of atom 17 ")));
}

TEST_P(Steps, AnAtomThatJumpsABoxIsNamed) {
    Sample sample = liquid(4, 1);
    sample.state.velocities[41].y = 3000;
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.005));
    EXPECT_THAT([&] { engine->advance(1000); }, ThrowsMessage<RunError>(HasSubstr("atom 42 ")));
    EXPECT_THROW(engine->state(), RunError);
}

TEST_P(Steps, AStepTenTimesTooLongStopsTheRun) {
    const auto engine = engine_for(liquid(4, 1.44));
    engine->set_dynamics(verlet(0.05));
    EXPECT_THAT([&] { engine->advance(100000); }, ThrowsMessage<RunError>(HasSubstr("blew up")));
    EXPECT_LT(engine->step(), 100);
}

}  // namespace
}  // namespace quadrel::md::testing
