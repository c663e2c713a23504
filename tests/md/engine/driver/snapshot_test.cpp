// An engine that is given a snapshot goes on as the one that took it.

#include "md/engine/engine_fixture.hpp"
#include "quadrel/error.hpp"
#include "support/molecules.hpp"
#include "support/spheres.hpp"

namespace quadrel::md::testing {
namespace {

using Chapter = std::function<void(Engine&)>;

void take_seven_steps(Engine& engine) {
    engine.advance(7);
}

/// What thermostats and barostats do between steps.
void step_and_stretch(Engine& engine) {
    engine.advance(5);
    engine.scale_box(engine.step() % 3 == 0 ? Vec3{0.99, 0.99, 0.985} : Vec3{1.012, 1.012, 1.02});
    engine.advance(2);
    if (engine.step() % 2 == 0) engine.scale_velocities(0.99, {});
}

Sample hot_liquid() {
    Sample sample = crystal(5, 0.8, 2.5);
    sample.heat(3);
    return sample;
}

class Snapshots : public EngineTest {
protected:
    /// One engine is left alone, while a new one takes over after each chapter. Seven steps fall between the builds of
    /// the lists in every way.
    void expect_same_bits(const Sample& sample, const Dynamics& dynamics, const Chapter& chapter = take_seven_steps,
                          int chapters = 6, const Tuning& tuning = {}) const {
        const auto alone = engine_for(sample, tuning);
        auto relay = engine_for(sample, tuning);
        alone->set_dynamics(dynamics);
        relay->set_dynamics(dynamics);
        for (int done = 0; done < chapters; ++done) {
            chapter(*alone);
            chapter(*relay);
            const Snapshot snapshot = relay->snapshot();
            relay = engine_for(sample, tuning);
            relay->restore(snapshot, dynamics);
        }
        EXPECT_EQ(relay->step(), alone->step());
        EXPECT_EQ(largest_difference(relay->state().positions, alone->state().positions), 0);
        EXPECT_EQ(largest_difference(relay->state().velocities, alone->state().velocities), 0);
        EXPECT_EQ(total_energy(*relay), total_energy(*alone));
        EXPECT_EQ(relay->measure().collisions, alone->measure().collisions);
        EXPECT_EQ(relay->measure().impulse_virial, alone->measure().impulse_virial);
    }
};
ON_EVERY_ENGINE(Snapshots);

TEST_P(Snapshots, ALiquidGoesOnBitForBit) {
    expect_same_bits(hot_liquid(), verlet(0.005));
    expect_same_bits(hot_liquid(), {0.002, Integrator::euler, std::nullopt, 0});
    expect_same_bits(hot_liquid(), langevin(0.005, 2, 1), step_and_stretch);
}

TEST_P(Snapshots, SoDoesADropletThatBoilsAway) {
    for (const double cutoff : {2.5, no_cutoff}) {
        Sample sample = droplet(3, cutoff);
        sample.heat(8);
        expect_same_bits(sample, verlet(0.003), [](Engine& engine) { engine.advance(151); });
    }
}

TEST_P(Snapshots, SoDoMoleculesUnderPmeAndABarostat) {
    const Box box{{Vec3{2.2, 0, 0}, Vec3{0.5, 2.2, 0}, Vec3{-0.4, 0.3, 2.2}}, {true, true, true}};
    const MoleculeOptions options{.coulomb = CoulombMethod::pme, .cutoff = 0.8, .restraints = true, .wrapped = true};
    expect_same_bits(mixed_molecules(box, options), langevin(0.001, 600, 5), step_and_stretch, 4);
}

TEST_P(Snapshots, SoDoesWaterInClusterLists) {
    const Sample water = waters(Box::orthorhombic({1.87, 1.9, 2.2}), {.coulomb = CoulombMethod::pme}, 4);
    expect_same_bits(water, langevin(0.001, 300, 5), take_seven_steps, 3, {.has_cluster_lists = true});
}

TEST_P(Snapshots, SoDoSpheresWithAndWithoutForces) {
    Sample sample = sphere_crystal(3, 0.45);
    expect_same_bits(sample, verlet(0.02));
    sample.system.restitution = 0.5;
    expect_same_bits(sample, langevin(0.02, 1, 1));

    sample = hot_liquid();
    sample.system.diameters.assign(sample.system.size(), 1);
    expect_same_bits(sample, verlet(0.005));
}

TEST_P(Snapshots, AnchorsStartAheadOfTheirAtomsAndAreNeverBeyondTheHalfSkin) {
    const auto engine = engine_for(hot_liquid());
    const ExactRestartState first = engine->snapshot().exact_restart.value_or(ExactRestartState{});
    ASSERT_FALSE(first.anchors.empty());
    for (std::size_t id = 0; id < first.anchors.size(); ++id)
        ASSERT_GT(dot(first.anchors[id] - first.positions[id], first.velocities[id]), 0) << id;

    engine->set_dynamics(langevin(0.005, 3, 50));  // which soon turns the atoms round
    for (int step = 0; step < 60; ++step) {
        engine->advance(1);
        const ExactRestartState exact_restart = engine->snapshot().exact_restart.value_or(ExactRestartState{});
        ASSERT_LE(largest_difference(exact_restart.anchors, exact_restart.positions), 1.00001 * exact_restart.half_skin)
            << step;
    }
}

TEST_P(Snapshots, PassToTheReferenceAndBack) {
    Sample sample = crystal(4, 0.8, 2.5);
    sample.heat(2);
    sample.system.diameters.assign(sample.system.size(), 1);
    const Dynamics dynamics = langevin(0.004, 2, 1);
    const auto alone = make_reference_engine(sample.system, sample.state);
    const auto reference = make_reference_engine(sample.system, sample.state);
    const auto engine = engine_for(sample);
    alone->set_dynamics(dynamics);
    alone->advance(30);

    engine->set_dynamics(dynamics);
    engine->advance(10);
    reference->restore(engine->snapshot(), dynamics);
    reference->advance(10);
    engine->restore(reference->snapshot(), dynamics);
    engine->advance(10);
    EXPECT_LT(largest_difference(engine->state().positions, alone->state().positions), 10 * tolerance());
    EXPECT_EQ(engine->measure().collisions, alone->measure().collisions);
}

TEST_P(Snapshots, ServeAnEngineThatPlansOtherTiles) {
    const Sample sample = hot_liquid();
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.005));
    engine->advance(17);
    const Snapshot snapshot = engine->snapshot();
    engine->advance(10);
    for (const Tuning& tuning : {Tuning{0.05, {}, {}}, Tuning{0.9, {}, {}}, Tuning{{}, {}, 6000}}) {
        const auto other = engine_for(sample, tuning);
        other->restore(snapshot, verlet(0.005));
        expect_reference_forces(*other, sample.system);
        other->advance(10);
        EXPECT_LT(largest_difference(other->state().positions, engine->state().positions), 10 * tolerance());
    }
}

TEST_P(Snapshots, TakeAnEngineBackFromABlowUp) {
    const auto engine = engine_for(hot_liquid());
    engine->set_dynamics(verlet(0.005));
    engine->advance(13);
    const Snapshot snapshot = engine->snapshot();
    engine->advance(13);
    const State wanted = engine->state();

    engine->set_dynamics(verlet(0.2));
    EXPECT_THROW(engine->advance(100), RunError);
    engine->restore(snapshot, verlet(0.005));
    engine->advance(13);
    EXPECT_EQ(largest_difference(engine->state().positions, wanted.positions), 0);
}

}  // namespace
}  // namespace quadrel::md::testing
