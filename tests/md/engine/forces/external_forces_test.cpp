// Walls, fields and two dimensions.

#include <gmock/gmock.h>

#include "md/engine/engine_fixture.hpp"
#include "quadrel/error.hpp"
#include "support/spheres.hpp"

namespace quadrel::md::testing {
namespace {

class Surrounded : public EngineTest {};
ON_EVERY_ENGINE(Surrounded);

const Wall soft_floor{.normal = {0, 0, 1}, .offset = -1, .epsilon = 2, .sigma = 1, .cutoff = 3};

TEST_P(Surrounded, AtomsFallAlongParabolas) {
    Sample sample = empty_sample({}, 2.5);
    sample.system.force_field.coulomb.constant = 138;
    sample.system.external_forces = {{}, {0, 0, -2}, {3, 0, 0}};
    sample.add({0, 0, 0}, 0, 4, 2);
    sample.add({0, 50, 0}, 0, 1, 0);
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.1));
    engine->advance(100);
    EXPECT_LT(largest_difference(engine->state().positions, {{75, 0, -100}, {0, 50, -100}}), 1e-10);
    EXPECT_NEAR(engine->measure().fields, -engine->measure().kinetic, 1e-9);

    engine->set_dynamics(verlet(0.1));
    engine->scale_velocities(1, -1 * engine->centre_velocity());
    EXPECT_LT(norm(momentum_of(sample.system, engine->state())), 1e-12);
}

TEST_P(Surrounded, ALennardJonesWallIsTheNineThreePotential) {
    Sample sample = empty_sample({}, 2.5);
    sample.system.external_forces.walls = {soft_floor};
    sample.add({0, 0, 0});
    sample.add({9, 0, std::pow(0.4, 1.0 / 6) - 1});  // the minimum
    sample.add({18, 0, 2.1});
    const auto engine = engine_for(sample);
    EXPECT_LT(largest_difference(engine->forces(), {{0, 0, 2 * (1.2 - 3)}, {}, {}}), 1e-13);
    const double at_cutoff = 2.0 / 15 / 19683 - 1.0 / 27;
    EXPECT_NEAR(engine->measure().walls, 2 * (2.0 / 15 - 1 - std::sqrt(10) / 3 - 2 * at_cutoff), 1e-13);

    sample.state.positions[2].z = -1.5;
    EXPECT_THAT([&] { engine_for(sample)->measure(); },
                ::testing::ThrowsMessage<RunError>(::testing::HasSubstr("atom 3")));
}

TEST_P(Surrounded, AFilmUnderGravityFollowsTheReferenceAndKeepsItsEnergy) {
    Sample sample = crystal(5, 0.8, 2.5);
    sample.system.force_field.switch_distance = 2;
    sample.system.box.periodic[2] = false;
    sample.system.external_forces = {{soft_floor}, {0.3, 0, -1}, {}};
    sample.heat(1);
    const auto engine = engine_for(sample);
    const auto reference = make_reference_engine(sample.system, sample.state);
    const double start = total_energy(*engine);
    for (Engine* each : {engine.get(), reference.get()}) {
        each->set_dynamics(verlet(0.002));
        each->advance(100);
    }
    EXPECT_LT(largest_difference(engine->state().positions, reference->state().positions), tolerance());
    engine->advance(1500);
    EXPECT_NEAR(total_energy(*engine), start, 0.25);  // 5e-4 for each atom
}

TEST_P(Surrounded, PointsBounceBetweenHardWallsManyTimesInAStep) {
    Sample sample = empty_spheres({});
    sample.system.external_forces.walls = {{.normal = {0.6, 0.8, 0}}, {.normal = {-0.6, -0.8, 0}, .offset = -1}};
    sample.add({0.3, 0.4, 0});
    sample.state.velocities[0] = {0.6, 0.8, 5};
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(21.25));
    engine->advance(1);
    EXPECT_LT(norm(engine->state().positions[0] - Vec3{0.15, 0.2, 106.25}), 1e-11);
    EXPECT_EQ(engine->measure().collisions, 0);
}

TEST_P(Surrounded, DiscsStayInThePlaneAndTakeTheTemperatureOfTheBath) {
    Sample sample = empty_sample({{Vec3{48, 0, 0}, Vec3{0, 48, 0}, Vec3{0, 0, 1}}, {true, true, false}}, 2.5);
    sample.system.dimensions = 2;
    for (int row = 0; row < 40; ++row) {
        for (int column = 0; column < 40; ++column) add_sphere(sample, {1.2 * column, 1.2 * row, 0}, {});
    }
    const auto engine = engine_for(sample);
    engine->set_dynamics(langevin(0.005, 1.5, 5));
    engine->advance(300);
    const State state = engine->state();
    for (std::size_t id = 0; id < 1600; ++id) ASSERT_TRUE(state.positions[id].z == 0 && state.velocities[id].z == 0);
    EXPECT_NEAR(engine->measure().kinetic / 1600, 1.5, 0.15);  // four standard errors
    EXPECT_GT(engine->measure().collisions, 1000);
    EXPECT_GT(least_gap(sample.system, state.positions), -1e-12);
    expect_reference_forces(*engine, sample.system);
}

}  // namespace
}  // namespace quadrel::md::testing
