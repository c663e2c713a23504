// Wells, rough spheres, driven walls and growing cores: against the serial reference, and against what single events
// must do.

#include <gmock/gmock.h>

#include "md/engine/collisions/flight_fixture.hpp"
#include "support/spheres.hpp"

namespace quadrel::md::testing {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr int seeds = 50;
constexpr int runs_of_each = 5;

std::vector<Vec3> spins_in(Engine& engine) {
    return records_of<Vec3>(engine.snapshot().fields, spin_field);
}

double total_energy(Engine& engine) {
    const Measurement sums = engine.measure();
    return sums.potential() + sums.kinetic + sums.rotational;
}

class Events : public FlightTest {
protected:
    /// Takes a few steps of random length with both engines, several times, each from a snapshot of the device's.
    /// Each step is a squeeze, unless `growth` is 1. Returns the number of collisions.
    [[nodiscard]] std::int64_t expect_reference_events(const Sample& sample, Dice& dice, double growth = 1) const {
        const int steps = 1 + static_cast<int>(dice.below(4));
        Dynamics dynamics = verlet(0.12 / steps);
        dynamics.seed = dice.below(1000);
        dynamics.start_time = dice.between(0, 100);
        const auto engine = engine_for(sample);
        const auto reference = make_reference_engine(sample.system, sample.state);
        for (int round = 0; round < runs_of_each && !HasFailure(); ++round) {
            if (round > 0) reference->restore(engine->snapshot(), dynamics);
            for (Engine* each : {engine.get(), reference.get()}) {
                each->set_dynamics(dynamics);
                for (int step = 0; step < steps; ++step) growth == 1 ? each->advance(1) : each->squeeze(growth);
            }
            const Measurement got = engine->measure();
            const Measurement wanted = reference->measure();
            EXPECT_EQ(got.collisions, wanted.collisions);
            EXPECT_NEAR(got.potential(), wanted.potential(), 1e-8);
            EXPECT_NEAR(got.rotational, wanted.rotational, 1e-8);
            EXPECT_LT(largest_difference(engine->state().positions, reference->state().positions), 1e-9);
            EXPECT_LT(largest_difference(engine->state().velocities, reference->state().velocities), 1e-9);
            EXPECT_LT(largest_difference(spins_in(*engine), spins_in(*reference)), 1e-9);
            for (std::size_t row = 0; row < 3; ++row)
                EXPECT_LT(norm(got.impulse_virial[row] - wanted.impulse_virial[row]), 1e-8);
        }
        return engine->measure().collisions;
    }

    /// For each seed, `change` turns a random mixture into a sample.
    void expect_reference_events(const std::function<void(Sample&, Dice&)>& change) const;
};
INSTANTIATE_TEST_SUITE_P(On, Events,
                         ::testing::Combine(::testing::ValuesIn(device::testing::usable_devices()),
                                            ::testing::Values(Precision::fp64)),
                         engine_label);

/// Some 60 spheres or discs of two types, in a box that may be tilted.
Sample small_mixture(Dice& dice, bool has_walls) {
    const bool flat = dice.chance(0.3);
    Box box = Box::orthorhombic((flat ? 2.0 : 1.0) * dice.point(5, 6));
    if (dice.chance(0.5)) box.vectors[1].x = dice.between(-0.2, 0.2) * box.vectors[0].x;
    if (flat) box.vectors[2] = {0, 0, 1};
    box.periodic = {true, !has_walls, !flat};

    Sample sample = empty_spheres(box);
    System& system = sample.system;
    system.dimensions = flat ? 2 : 3;
    system.force_field.type_names = {"A", "B"};
    system.force_field.pairs.resize(4);
    if (has_walls)
        system.external_forces.walls = {{.normal = {0, 1, 0}}, {.normal = {0, -1, 0}, .offset = -box.vectors[1].y}};
    for (int attempt = 0; attempt < 400 && system.size() < 70; ++attempt)
        try_to_add(sample, dice, dice.between(0.8, 1.2));
    for (std::uint32_t& type : system.types) type = dice.below(2);
    return sample;
}

void Events::expect_reference_events(const std::function<void(Sample&, Dice&)>& change) const {
    std::int64_t compared = 0;
    for (int seed = 0; seed < seeds && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        Sample sample = small_mixture(dice, seed % 2 == 1);
        change(sample, dice);
        compared += expect_reference_events(sample, dice);
    }
    EXPECT_GT(compared, 15 * seeds * runs_of_each);
}

void add_random_wells(Sample& sample, Dice& dice) {
    for (const std::array<std::uint32_t, 2> types : {std::array{0U, 0U}, {0U, 1U}, {1U, 1U}}) {
        double distance = 1.2;
        for (std::size_t step = dice.below(types[1] == 0 ? 3 : 4); step < 3; ++step)
            sample.system.wells[types].push_back({distance += dice.between(0.05, 0.3), dice.between(-2, 2)});
    }
}

Roughness random_roughness(Dice& dice) {
    return {dice.chance(0.3) ? infinite : dice.between(0.05, 1), dice.chance(0.3) ? 1 : dice.between(-1, 1)};
}

void make_rough(Sample& sample, Dice& dice) {
    System& system = sample.system;
    system.restitution = dice.chance(0.5) ? 1 : dice.between(0.5, 1);
    system.roughness = random_roughness(dice);
    for (Wall& wall : system.external_forces.walls) wall.roughness = random_roughness(dice);
    for (std::size_t id = 0; id < system.size(); ++id)
        system.spins.push_back(along(system.dimensions == 2 ? z_axis : all_axes, dice.point(-3, 3)));
}

void drive_walls(Sample& sample, Dice& dice) {
    sample = small_mixture(dice, true);
    for (Wall& wall : sample.system.external_forces.walls) {
        wall.amplitude = dice.between(-0.4, 0.4);
        wall.frequency = dice.between(0.3, 3);
        wall.offset -= std::abs(wall.amplitude);  // so that it starts clear of the spheres, at any phase
        wall.restitution = dice.between(0.5, 1);  // below that, a sphere may chatter, which amplifies round-off
    }
    sample.system.external_forces.walls.back().kt = dice.between(0.5, 5);
    if (dice.chance(0.5)) sample.system.external_forces.walls.back().amplitude = 0;
}

TEST_P(Events, WellsAndShouldersFollowTheReference) {
    expect_reference_events(add_random_wells);
}

// With so many spheres for each compute unit, the first sweeps give each path a thread and not a group. That is too
// many for the reference, so the CPU judges. It follows the reference in the tests above.
TEST_P(Events, WellsOfALargeSystemFollowTheCpu) {
    const std::size_t units = device::testing::shared_device(std::get<0>(GetParam()))->traits().compute_units;
    Sample sample = sphere_crystal(static_cast<int>(std::cbrt(200.0 * static_cast<double>(units))) + 1, 0.3);
    sample.system.wells[{0, 0}] = {{1.5, -1}};
    const auto engine = flown(sample, 0.02, 10);
    const auto judge =
        make_device_engine(device::testing::shared_device("cpu"), Precision::fp64, sample.system, sample.state);
    judge->restore(engine->snapshot(), verlet(0.02));
    for (Engine* each : {engine.get(), judge.get()}) each->advance(3);
    EXPECT_EQ(engine->measure().collisions, judge->measure().collisions);
    EXPECT_LT(largest_difference(engine->state().positions, judge->state().positions), 1e-9);
}

TEST_P(Events, RoughSpheresFollowTheReference) {
    expect_reference_events(make_rough);
}

TEST_P(Events, ShakingAndThermalWallsFollowTheReference) {
    expect_reference_events(drive_walls);
}

TEST_P(Events, AllAtOnceUnderGravityFollowTheReference) {
    expect_reference_events([](Sample& sample, Dice& dice) {
        drive_walls(sample, dice);
        add_random_wells(sample, dice);
        make_rough(sample, dice);
        sample.system.external_forces.gravity = {0, -3, 0};
    });
}

TEST_P(Events, CoresThatSwellOrShrinkFollowTheReference) {
    for (int seed = 0; seed < seeds && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        Sample sample = small_mixture(dice, false);
        sample.system.cores_may_grow = true;
        if (dice.chance(0.3)) sample.heat(1e-3);  // so that cores swell faster than they move
        const double growth = 1 + most_core_growth(sample.system) * dice.between(-0.3, 1);
        std::ignore = expect_reference_events(sample, dice, growth);
    }
}

/// Takes one step in which the cores grow by `factor`, and returns the least gap between any two after it.
double gap_after_squeeze(Engine& engine, System& system, double factor) {
    engine.squeeze(factor);
    system.box = engine.box();
    return least_gap(system, engine.state().positions);
}

// The box shrinks by a quarter along each axis, which takes several new plans.
TEST_P(Events, SqueezingLeavesNoOverlap) {
    Sample sample = sphere_crystal(4, 0.2);
    sample.system.cores_may_grow = true;
    const auto engine = flown(sample, 0.2, 0);
    for (int step = 0; step < 60; ++step) ASSERT_GT(gap_after_squeeze(*engine, sample.system, 1.005), -1e-12) << step;
    EXPECT_NEAR(sample.system.core_volume() / engine->box().volume(), 0.2 * std::pow(1.005, 180), 1e-12);
}

// The box shrinks to a fifth along each axis. Cells that shrank with it would be far narrower than a sphere.
TEST_P(Events, SqueezingAThinGasLeavesNoOverlap) {
    Sample sample = sphere_crystal(4, 0.004);
    sample.system.cores_may_grow = true;
    const auto engine = flown(sample, 0.1, 0);
    for (int step = 0; step < 160; ++step) {
        ASSERT_GT(gap_after_squeeze(*engine, sample.system, 1.01), -1e-12) << step;
        engine->scale_velocities(1 / std::sqrt(engine->measure().kinetic / sample.system.size()), {});
    }
}

// Both edges are met exactly at the end of a step, where the pair's level must survive.
TEST_P(Events, APairFallsThroughAWellOrIsTurnedBackByAShoulder) {
    Sample sample = empty_spheres({});
    add_sphere(sample, {0, 0, 0}, {0.5, 0, 0});
    add_sphere(sample, {2, 0, 0}, {-0.5, 0, 0});
    sample.system.wells[{0, 0}] = {{1.5, -0.75}};  // inside, they close at 2
    const auto engine = flown(sample, 0.125, 0);
    for (int step = 0; step < 12; ++step) {
        engine->advance(1);
        ASSERT_NEAR(total_energy(*engine), 0.25, 1e-14) << step;
        engine->restore(engine->snapshot(), verlet(0.125));
    }
    EXPECT_EQ(engine->measure().collisions, 3);
    EXPECT_NEAR(engine->state().positions[1].x, 2, 1e-9);

    sample.system.wells[{0, 0}] = {{1.5, 0.26}};
    const auto turned = flown(sample, 0.125, 8);
    EXPECT_EQ(turned->measure().collisions, 1);
    EXPECT_NEAR(turned->state().positions[1].x, 2, 1e-9);
}

TEST_P(Events, WellsAndPerfectlyRoughSpheresHoldTheirEnergy) {
    Sample sample = sphere_crystal(4, 0.35);
    sample.system.wells[{0, 0}] = {{1.3, -1}, {1.5, 0.5}};
    sample.system.roughness = {infinite, 1};
    const double start = total_energy(*flown(sample, 0.05, 0));
    const auto engine = flown(sample, 0.05, 100);
    EXPECT_GT(engine->measure().collisions, 30000);
    EXPECT_NEAR(total_energy(*engine), start, 1e-10);
    EXPECT_LT(norm(momentum_of(sample.system, engine->state())), 1e-11);
}

// A solid sphere that grips keeps 5/7 of its speed. One that slides loses friction times the normal impulse.
TEST_P(Events, ASphereRollsOrSlidesOffARoughFloor) {
    Sample sample = empty_spheres({});
    sample.system.external_forces.walls = {{.normal = {0, 0, 1}, .restitution = 0.5, .roughness = {0.2, 0}}};
    add_sphere(sample, {0, 0, 1}, {0.7, 0, -1});
    add_sphere(sample, {0, 5, 1}, {7, 0, -1});
    const auto engine = flown(sample, 1, 1);
    EXPECT_LT(largest_difference(engine->state().velocities, {{0.5, 0, 0.5}, {6.7, 0, 0.5}}), 1e-14);
    EXPECT_LT(largest_difference(spins_in(*engine), {{0, 1, 0}, {0, 1.5, 0}}), 1e-14);
}

TEST_P(Events, RoughSpheresKeepTheirAngularMomentumAndUnderGravityTheirEnergy) {
    Sample sample = sphere_crystal(2, 0.6);
    sample.system.box = {};
    sample.system.roughness = {0.4, 0.3};
    const auto angular_momentum = [](Engine& engine) {
        Vec3 sum;
        const State state = engine.state();
        for (std::size_t id = 0; const Vec3& spin : spins_in(engine)) {
            sum += cross(state.positions[id], state.velocities[id]) + 0.1 * spin;
            ++id;
        }
        return sum;
    };
    EXPECT_LT(norm(angular_momentum(*flown(sample, 0.1, 10)) - angular_momentum(*flown(sample, 0.1, 0))), 1e-12);

    sample.system.roughness = {infinite, 1};
    sample.system.external_forces = {{{.normal = {0, 0, 1}, .offset = -1, .roughness = {infinite, 1}}}, {0, 0, -2}, {}};
    EXPECT_NEAR(total_energy(*flown(sample, 0.002, 2000)), total_energy(*flown(sample, 0.002, 0)), 1e-4);
}

// The wall reaches the height 1/2 at a twelfth of its cycle, at sqrt(3) / 2 of its top speed.
TEST_P(Events, AShakingWallStrikesASphereAtRest) {
    Sample sample = empty_spheres({});
    sample.system.external_forces.walls = {{.normal = {0, 0, 1}, .amplitude = 1, .frequency = 0.25}};
    add_sphere(sample, {0, 0, 1}, {});
    const State after = flown(sample, 2, 1)->state();
    const double speed = std::sqrt(3.0) * std::numbers::pi / 2;
    EXPECT_NEAR(after.velocities[0].z, speed, 1e-12);
    EXPECT_NEAR(after.positions[0].z, 1 + speed * (2 - 1.0 / 3), 1e-12);
}

TEST_P(Events, AllAtOnceGoOnBitForBit) {
    Dice dice(5);
    Sample sample;
    drive_walls(sample, dice);
    add_random_wells(sample, dice);
    make_rough(sample, dice);
    const auto whole = flown(sample, 0.05, 30);
    const auto resumed = engine_for(sample);
    resumed->restore(flown(sample, 0.05, 13)->snapshot(), verlet(0.05));
    resumed->advance(17);
    EXPECT_TRUE(resumed->state().positions == whole->state().positions && spins_in(*resumed) == spins_in(*whole));
}

}  // namespace
}  // namespace quadrel::md::testing
