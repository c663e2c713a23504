// The removal of centre-of-mass motion, velocity rescaling and the barostat, as they run on every device.

#include <gmock/gmock.h>

#include <bit>

#include "md/engine/engine_fixture.hpp"
#include "md/physics/integrate/barostat.hpp"
#include "support/molecules.hpp"

namespace quadrel::md::testing {
namespace {

Sample drifting_liquid(int cells = 5) {
    Sample sample = crystal(cells, 0.8, 2.5);
    sample.system.force_field.switch_distance = 2;
    sample.system.force_field.tail_correction = true;
    for (std::size_t id = 0; id < sample.system.size(); id += 3) sample.system.masses[id] = 4;
    jiggle(sample, 0.05);
    sample.heat(2);
    for (Vec3& velocity : sample.state.velocities) velocity += {0.3, 0, -0.2};
    return sample;
}

Sample four_site_water() {
    Sample sample = waters(Box::orthorhombic({1.87, 1.9, 2.2}), {.coulomb = CoulombMethod::pme, .cutoff = 0.8}, 4);
    sample.system.force_field.coulomb.tolerance = 1e-6;
    return sample;
}

Dynamics with_updates(Dynamics dynamics, const Updates& updates) {
    dynamics.updates = updates;
    return dynamics;
}

/// The intervals have no common factor with each other, or with the clock's two counters.
const Dynamics liquid_npt =
    with_updates(verlet(0.004), {0, 11, Rescaling{1, 0.05, 3}, Barostat{1, 1, Coupling::isotropic, 5}});
const Dynamics water_npt =
    with_updates(langevin(0.001, 300, 5), {0, 1, {}, Barostat{1, 300, Coupling::semi_isotropic, 3}});

class Updating : public EngineTest {
protected:
    void expect_the_references_path(const Sample& sample, const Dynamics& dynamics, std::int64_t steps,
                                    const Tuning& skin = {}) const {
        const auto engine = engine_for(sample, skin);
        const auto reference = make_reference_engine(sample.system, sample.state);
        for (Engine* each : {engine.get(), reference.get()}) {
            each->set_dynamics(dynamics);
            each->advance(steps);
        }
        const double limit = is_mixed() || has_mesh(sample.system) ? 1e-2 : 1e-8;
        EXPECT_LT(largest_difference(engine->state().velocities, reference->state().velocities), limit);
        EXPECT_NEAR(engine->box().volume() / reference->box().volume(), 1, 1e-12);
        EXPECT_EQ(engine->module_states().empty(), !dynamics.updates.barostat);
        if (dynamics.updates.barostat) {
            const kernels::BarostatTuning tuning = saved_tuning({}, engine->module_states());
            EXPECT_EQ(tuning.accepted, saved_tuning({}, reference->module_states()).accepted);
            EXPECT_GT(tuning.accepted, 0);
            EXPECT_LT(tuning.accepted, steps / dynamics.updates.barostat->every);
        }
    }

    /// One engine takes all steps at once. The other is looked at after every few, and hands over to a new one.
    void expect_same_bits_in_pieces(const Sample& sample, const Dynamics& dynamics, const Tuning& skin = {}) const {
        const auto alone = engine_for(sample, skin);
        auto relay = engine_for(sample, skin);
        alone->set_dynamics(dynamics);
        relay->set_dynamics(dynamics);
        for (const std::int64_t steps : {1, 2, 7, 5, 0, 18}) {
            relay->advance(steps);
            relay->measure();
            relay->advance(steps);
            if (steps % 2 == 0) continue;
            const Snapshot snapshot = relay->snapshot();
            relay = engine_for(sample, skin);
            relay->restore(snapshot, dynamics);
        }
        alone->advance(relay->step());
        EXPECT_EQ(largest_difference(relay->state().positions, alone->state().positions), 0);
        EXPECT_EQ(largest_difference(relay->state().velocities, alone->state().velocities), 0);
        EXPECT_EQ(relay->box().vectors, alone->box().vectors);
        EXPECT_EQ(relay->module_states(), alone->module_states());
    }
};
ON_EVERY_ENGINE(Updating);

TEST_P(Updating, RampsAndAnAnisotropicBarostatWithATensionFollowTheReference) {
    Dynamics rescaled = with_updates(
        verlet(0.004),
        {0, 0, Rescaling{{1, 2}, 0.05, 3}, Barostat{{1, 3}, {1, 2}, Coupling::anisotropic, 2, all_axes, {0, 1}}});
    rescaled.ramp_steps = 30;
    expect_the_references_path(drifting_liquid(), rescaled, 40);
    expect_same_bits_in_pieces(drifting_liquid(), rescaled);

    Dynamics bath = with_updates(verlet(0.004), {0, 0, {}, Barostat{1, {2, 1}, Coupling::isotropic, 2, z_axis}});
    bath.thermostat = Langevin{{2, 1}, 5};
    bath.ramp_steps = 30;
    expect_the_references_path(drifting_liquid(), bath, 40);
}

TEST_P(Updating, ALiquidFollowsTheReference) {
    expect_the_references_path(drifting_liquid(), liquid_npt, 60);
    expect_the_references_path(drifting_liquid(), with_updates(verlet(0.004), {0, 0, Rescaling{3, 0.1, 1}}), 20);
    expect_the_references_path(drifting_liquid(), with_updates(langevin(0.004, 1, 1), {0, 25}), 50);
}

TEST_P(Updating, WaterFollowsTheReference) {
    expect_the_references_path(four_site_water(), water_npt, 21);
    expect_the_references_path(four_site_water(), with_updates(verlet(0.001), {0, 4, Rescaling{400, 0.01, 3}}), 12);
}

/// The second group has every other molecule.
Sample with_thermostat_groups(Sample sample, std::size_t atoms_in_molecule) {
    for (std::size_t id = 0; id < sample.system.size(); ++id)
        sample.system.thermostat_groups.push_back(id / atoms_in_molecule % 2 == 0 ? 3 : 1);
    return sample;
}

Dynamics on_second_group(Dynamics dynamics) {
    dynamics.thermostat_group = 2;
    return dynamics;
}

TEST_P(Updating, ThermostatsOnAGroupFollowTheReference) {
    const Dynamics along_xz = with_updates(verlet(0.001), {0, 0, Rescaling{4, 0.01, 3, x_axis | z_axis}});
    for (const Dynamics& dynamics : {along_xz, langevin(0.004, 4, 5)})
        expect_the_references_path(with_thermostat_groups(drifting_liquid(), 1), on_second_group(dynamics), 20);
    expect_the_references_path(with_thermostat_groups(four_site_water(), 4), on_second_group(langevin(0.001, 300, 50)),
                               10);
}

TEST_P(Updating, AThermostatHeatsItsOwnAtomsAndAxesAndNoOthers) {
    Sample gas = with_thermostat_groups(crystal(8, 0.8, 2.5), 1);
    gas.system.force_field = empty_sample({}, 0).system.force_field;
    gas.system.force_field.pairs = {{}};
    gas.heat(1);
    for (const auto& [dynamics, axes] : {std::pair{langevin(0.01, 3, 20), all_axes},
                                         {with_updates(verlet(0.01), {0, 0, Rescaling{3, 0.05, 1, y_axis}}), y_axis}}) {
        const auto engine = engine_for(gas);
        engine->set_dynamics(on_second_group(dynamics));
        engine->advance(50);
        double squares = 0;
        double freedoms = 0;
        for (std::size_t id = 0; const Vec3& velocity : engine->state().velocities) {
            const Axes heated = id % 2 == 0 ? axes : 0;
            ASSERT_EQ(along(~heated, velocity), along(~heated, gas.state.velocities[id++]));
            squares += dot(velocity, along(heated, velocity));
            freedoms += std::popcount(heated);
        }
        EXPECT_NEAR(squares / freedoms, 3, 4 * 3 * std::sqrt(2 / freedoms));
    }
}

TEST_P(Updating, CoastingAtomsKeepTheirVelocitiesAlongThoseAxes) {
    for (const bool is_molecular : {false, true}) {
        Sample sample = drifting_liquid();
        if (is_molecular) sample.system.topology.exclusions = {{0, 1}};
        for (std::size_t id = 0; id < sample.system.size(); ++id) sample.system.coasting_axes.push_back(id % 8);
        expect_the_references_path(sample, verlet(0.004), 20);

        const auto engine = engine_for(sample);
        engine->set_dynamics(verlet(0.004));
        engine->advance(20);
        for (std::size_t id = 0; const Vec3& velocity : engine->state().velocities) {
            ASSERT_EQ(along(id % 8, velocity), along(id % 8, sample.state.velocities[id]));
            ++id;
        }
    }
}

TEST_P(Updating, HardSpheresFollowTheReference) {
    Sample sample = drifting_liquid(3);
    sample.system.force_field = empty_sample({}, 0).system.force_field;
    sample.system.force_field.pairs = {{}};
    sample.system.diameters.assign(sample.system.size(), 1);
    expect_the_references_path(sample, with_updates(verlet(0.01), {0, 7, Rescaling{1, 0.05, 2}}), 14);
}

TEST_P(Updating, NeitherLookingNorSplittingNorRestartingChangesABit) {
    expect_same_bits_in_pieces(drifting_liquid(), liquid_npt);
    expect_same_bits_in_pieces(four_site_water(), water_npt);
}

// With so thin a skin, the lists hold through some trials, and must be rebuilt or planned anew in the middle of others.
// The plain cutoff makes a missed pair show.
TEST_P(Updating, TrialsThatOutgrowTheListsMissNoPair) {
    Sample sample = drifting_liquid();
    sample.system.force_field.switch_distance.reset();
    const Dynamics dynamics = with_updates(verlet(0.001), {0, 0, {}, Barostat{1, 1, Coupling::isotropic, 1}});
    expect_the_references_path(sample, dynamics, 40, {.skin = 0.04});
    expect_same_bits_in_pieces(sample, dynamics, {.skin = 0.04});
}

// There are more samples than the device keeps at once.
TEST_P(Updating, SamplesOnTheWayHaveTheBitsOfMeasurementsAtAStop) {
    for (const auto& [sample, dynamics, steps] :
         {std::tuple{drifting_liquid(4), liquid_npt, 600}, {four_site_water(), water_npt, 20}}) {
        const auto running = engine_for(sample);
        const auto stopping = engine_for(sample);
        running->set_dynamics(dynamics);
        stopping->set_dynamics(dynamics);
        running->advance(1);
        std::int64_t last_step = 0;
        running->advance_and_sample(steps - 1, {2, [&](const MeasuredStep& reading) {
                                                    EXPECT_EQ(reading.step, last_step += 2);
                                                    stopping->advance(2);
                                                    const Measurement sums = stopping->measure();
                                                    ASSERT_EQ(reading.box.vectors, stopping->box().vectors);
                                                    ASSERT_EQ(reading.sums.potential(), sums.potential());
                                                    ASSERT_EQ(reading.sums.kinetic, sums.kinetic);
                                                    ASSERT_EQ(reading.sums.virial, sums.virial);
                                                }});
        EXPECT_EQ(last_step, steps - 2);
        stopping->advance(2);
        EXPECT_EQ(running->state().velocities, stopping->state().velocities);
    }
}

TEST_P(Updating, IntervalsCountFromTheirFirstStep) {
    Sample sample = drifting_liquid();
    sample.state.step = (std::int64_t{1} << 40) + 1;
    const auto engine = engine_for(sample);
    engine->set_dynamics(with_updates(verlet(0.004), {sample.state.step - 2, 9}));
    engine->advance(6);
    EXPECT_GT(norm(engine->centre_velocity()), 0.3);
    engine->advance(1);
    EXPECT_LT(norm(engine->centre_velocity()), 1e-14);
}

// The box outgrows several plans, and some of them in the middle of a trial.
TEST_P(Updating, ABoxThatSwellsKeepsItsForcesRight) {
    Sample sample = drifting_liquid();
    const auto engine = engine_for(sample);
    engine->set_dynamics(with_updates(langevin(0.004, 3, 1), {0, 0, {}, Barostat{0.01, 3, Coupling::isotropic, 1}}));
    engine->advance(150);
    EXPECT_GT(engine->box().volume(), 1.3 * sample.system.box.volume());
    sample.system.box = engine->box();
    expect_reference_forces(*engine, sample.system);
}

TEST_P(Updating, ABoxThatWouldBeTooNarrowEndsTheStepsAndLeavesTheEngineSound) {
    Sample sample = crystal(4, 0.5, 3.7);
    sample.heat(1);
    const auto engine = engine_for(sample);
    engine->set_dynamics(with_updates(langevin(0.004, 1, 1), {0, 0, {}, Barostat{20, 1, Coupling::isotropic, 2}}));
    EXPECT_THAT([&] { engine->advance(1000); },
                ::testing::ThrowsMessage<BoxTooNarrow>(::testing::HasSubstr("the cutoff is 3.7")));
    EXPECT_LT(engine->step(), 200);
    EXPECT_EQ(engine->step() % 2, 0);
    EXPECT_GE(engine->box().narrowest_period(), 7.4);
    sample.system.box = engine->box();
    expect_reference_forces(*engine, sample.system);
}

}  // namespace
}  // namespace quadrel::md::testing
