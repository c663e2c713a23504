// Collisions against the serial reference, and against what single ones must do.

#include <gmock/gmock.h>

#include "md/engine/collisions/flight_fixture.hpp"
#include "md/engine/collisions/hulls.kernel.h"
#include "quadrel/error.hpp"
#include "support/spheres.hpp"

namespace quadrel::md::testing {
namespace {

TEST(Hulls, OverlapIfTheirSpheresCanJustTouchHoweverFarOut) {
    Dice dice(1);
    for (int trial = 0; trial < 20000; ++trial) {
        const double extent = std::pow(10, dice.between(-3, 7));
        const double radius = std::pow(10, dice.between(-3, 1));
        const double leeway = dice.chance(0.5) ? 0 : radius * dice.between(0, 1);
        const Vec3 centre = dice.point(-extent, extent);
        const Vec3 shift = dice.chance(0.5) ? Vec3{} : dice.point(-extent, extent);
        const Vec3 line = dice.point(-1, 1);
        const auto overlap_at = [&](double distance) {
            const kernels::Hull other = kernels::hull_around(centre + distance / norm(line) * line - shift, radius, 0);
            std::array<kernels::Quad, kernels::HULLS_AT_ONCE> others{};
            const unsigned place = trial % others.size();
            others.at(place) = kernels::shifted(kernels::quad_of(&other), shift);
            return (kernels::overlaps(kernels::hull_around(centre, radius, leeway), others.data()) >> place & 1) != 0;
        };
        ASSERT_TRUE(overlap_at(2 * radius + leeway)) << trial;
        ASSERT_FALSE(overlap_at(1.001 * (2 * radius + leeway) + 2e-5 * extent)) << trial;
    }
}

class HardSpheres : public FlightTest {
protected:
    /// Chaos parts long runs, so each stretch starts both from the engine's state. Returns the collisions compared.
    [[nodiscard]] std::int64_t expect_reference_flight(Sample sample, const Dynamics& dynamics, int steps,
                                                       int segments) const {
        std::int64_t compared = 0;
        for (int segment = 0; segment < segments && !HasFailure(); ++segment) {
            const auto engine = engine_for(sample);
            const auto reference = make_reference_engine(sample.system, sample.state);
            for (Engine* each : {engine.get(), reference.get()}) {
                each->set_dynamics(dynamics);
                each->advance(steps);
            }
            const Measurement got = engine->measure();
            const Measurement wanted = reference->measure();
            sample.state = engine->state();
            EXPECT_EQ(got.collisions, wanted.collisions);
            EXPECT_LT(largest_difference(sample.state.positions, reference->state().positions), 1e-9);
            EXPECT_LT(largest_difference(sample.state.velocities, reference->state().velocities), 1e-9);
            for (std::size_t row = 0; row < 3; ++row)
                EXPECT_LT(norm(got.impulse_virial[row] - wanted.impulse_virial[row]), 1e-8);
            EXPECT_GT(least_gap(sample.system, sample.state.positions), -1e-12);
            compared += got.collisions;
        }
        return compared;
    }
};
// Without pair forces, the two precisions are the same code.
INSTANTIATE_TEST_SUITE_P(On, HardSpheres,
                         ::testing::Combine(::testing::ValuesIn(device::testing::usable_devices()),
                                            ::testing::Values(Precision::fp64)),
                         engine_label);

/// Tilted or not, in two or three dimensions, with or without walls, and with sizes up to ten times apart.
Sample random_mixture(Dice& dice) {
    const double largest = dice.chance(0.4) ? 10 : dice.between(1, 3);
    const bool flat = dice.chance(0.3);
    Box box = Box::orthorhombic((flat ? 2.0 : 1.0) * (dice.point(3, 5) + 2.2 * Vec3{largest, largest, largest}));
    if (dice.chance(0.5)) box.vectors[1].x = dice.between(-0.3, 0.3) * box.vectors[0].x;
    if (flat) box.vectors[2] = {0, 0, 1};
    box.periodic = {true, dice.chance(0.6), !flat};

    Sample sample = empty_spheres(box);
    sample.system.dimensions = flat ? 2 : 3;
    sample.system.restitution = dice.chance(0.5) ? 1 : dice.between(0.3, 1);
    if (!box.periodic[1]) {
        sample.system.external_forces.walls = {{.normal = {0, 1, 0}, .restitution = 0.8},
                                               {.normal = {0, -1, 0}, .offset = -box.vectors[1].y}};
    }
    for (int attempt = 0; attempt < 30; ++attempt) try_to_add(sample, dice, largest);
    for (int attempt = 0; attempt < 3000 && sample.system.size() < 600; ++attempt) {
        try_to_add(sample, dice, dice.chance(0.02) ? 0 : dice.between(1, std::min(largest, 2.0)));
    }
    return sample;
}

TEST_P(HardSpheres, RandomMixturesFollowTheReference) {
    std::int64_t compared = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Sample sample = random_mixture(dice);
        const int steps = 1 + static_cast<int>(dice.below(6));
        compared += expect_reference_flight(sample, verlet(0.15 / steps), steps, 4);
    }
    EXPECT_GT(compared, 5000);
}

// Each stretch has about three collisions for each sphere, all in one step or spread over several.
TEST_P(HardSpheres, DenseFluidsAndCrystalsFollowTheReference) {
    for (const auto& [packing, time] : {std::pair{0.45, 0.1}, {0.55, 0.06}, {0.7, 0.012}, {0.739, 4e-4}}) {
        for (const int steps : {1, 7}) {
            SCOPED_TRACE(::testing::Message() << packing << ", " << steps);
            Sample sample = sphere_crystal(4, packing, steps);
            for (std::size_t id = 0; id < sample.system.size(); id += 3) sample.system.masses[id] = 5;
            EXPECT_GT(expect_reference_flight(sample, verlet(time / steps), steps, 10), 2500);
        }
    }
}

TEST_P(HardSpheres, CoresWithForcesAndABathFollowTheReference) {
    Sample sample = crystal(5, 0.8442, 2.5);
    sample.system.diameters.assign(sample.system.size(), 1);
    sample.system.restitution = 0.9;
    sample.heat(3);
    EXPECT_GT(expect_reference_flight(sample, verlet(0.005), 20, 6), 1000);
    EXPECT_GT(expect_reference_flight(sample, langevin(0.01, 3, 2), 10, 6), 1000);
}

TEST_P(HardSpheres, AChargedDropletWithNoCutoffFollowsTheReference) {
    Sample sample = droplet(4, no_cutoff);
    sample.system.diameters.assign(sample.system.size(), 0.92);
    sample.system.force_field.coulomb = {CoulombMethod::plain, no_cutoff};
    for (std::size_t id = 0; id < sample.system.size(); ++id) sample.system.charges[id] = id % 2 == 0 ? 1 : -1;
    sample.heat(4);
    EXPECT_GT(expect_reference_flight(sample, verlet(0.004), 25, 6), 50);
}

TEST_P(HardSpheres, AThinGasOnAFoldedGridFollowsTheReference) {
    Sample sample = empty_spheres(Box::orthorhombic({400, 400, 400}));
    Dice dice(1);
    for (int pair = 0; pair < 300; ++pair) {
        const Vec3 place = dice.point(0, 400);
        add_sphere(sample, place, {1, 0, 0});
        add_sphere(sample, place + Vec3{9, dice.between(-1.5, 1.5), 0}, {-1, 0, 0});
    }
    EXPECT_GT(expect_reference_flight(sample, verlet(5), 2, 1), 150);
}

// In one step, light spheres are knocked far out of the range of their straight flights.
TEST_P(HardSpheres, SpheresAtRestThatAreStruckHardFollowTheReference) {
    Sample sample = sphere_crystal(5, 0.55);
    for (std::size_t id = 0; id < sample.system.size(); ++id) {
        const bool strikes = id % 9 == 0;
        sample.system.masses[id] = strikes ? 100 : 1;
        sample.state.velocities[id] = (strikes ? 1.0 : 0.0) * sample.state.velocities[id];
    }
    EXPECT_GT(expect_reference_flight(sample, verlet(0.06), 2, 1), 200);
}

// After the large sphere's first bounce, it has more suspects than a shortlist holds.
TEST_P(HardSpheres, ALargeSphereInAHailOfSmallOnesFollowsTheReference) {
    constexpr int count = 450;
    Sample sample = empty_spheres({});
    add_sphere(sample, {}, {}, 14, 1000);
    Dice dice(1);
    for (int small = 0; small < count; ++small) {
        const double height = (2 * small + 1.0) / count - 1;
        const double turn = small * std::numbers::pi * (3 - std::sqrt(5));
        const double width = std::sqrt(1 - height * height);
        const Vec3 outward{width * std::cos(turn), width * std::sin(turn), height};
        add_sphere(sample, dice.between(7.501, 7.51) * outward, -dice.between(1, 2) * outward);
    }
    EXPECT_GE(expect_reference_flight(sample, verlet(0.02), 1, 1), count);
}

// With no forces, a window leaves the next one its paths. Those must not outlast what the host does between steps.
TEST_P(HardSpheres, NewVelocitiesAndANewBathTakeEffectAtOnce) {
    Sample sample = sphere_crystal(4, 0.45);
    sample.state = flown(sample, 0.05, 10)->state();
    const auto engine = engine_for(sample);
    const auto reference = make_reference_engine(sample.system, sample.state);
    for (Engine* each : {engine.get(), reference.get()}) {
        each->set_dynamics(verlet(0.004));
        each->advance(3);
        each->scale_velocities(-1.5, {0.1, 0, 0});
        each->advance(3);
        each->set_dynamics(langevin(0.004, 1, 20));
        each->advance(10);
    }
    EXPECT_GT(engine->measure().collisions, 150);
    EXPECT_EQ(engine->measure().collisions, reference->measure().collisions);
    EXPECT_LT(largest_difference(engine->state().positions, reference->state().positions), 1e-9);
}

TEST_P(HardSpheres, ASpeedThatIsNotFiniteIsReported) {
    const auto engine = flown(sphere_crystal(3, 0.3), 0.01, 1);
    State state = engine->state();
    state.velocities[7].y = std::numeric_limits<double>::quiet_NaN();
    engine->set_state(state);
    EXPECT_THAT([&] { engine->advance(5); },
                ::testing::ThrowsMessage<RunError>(::testing::HasSubstr("step 2: the move of atom 8 is not finite")));
}

TEST_P(HardSpheres, TheLengthOfTheStepDoesNotChangeThePhysics) {
    Sample sample = sphere_crystal(5, 0.3);
    sample.system.restitution = 0.7;
    const auto in_one = flown(sample, 0.5, 1);
    const auto in_many = flown(sample, 0.005, 100);
    EXPECT_EQ(in_one->measure().collisions, in_many->measure().collisions);
    EXPECT_GT(in_one->measure().collisions, 500);
    EXPECT_LT(largest_difference(in_one->state().velocities, in_many->state().velocities), 1e-9);
}

TEST_P(HardSpheres, TwoMeetAcrossAFaceAgainAndAgainInOneStep) {
    Sample sample = empty_spheres(Box::orthorhombic({4, 4, 4}));
    add_sphere(sample, {1, 2, 2}, {-1, 0, 0});
    add_sphere(sample, {3, 2, 2}, {1, 0, 0});
    const auto engine = flown(sample, 21, 1);  // they meet at 0.5, 1.5, and so on
    EXPECT_EQ(engine->measure().collisions, 21);
    EXPECT_LT(norm(engine->state().positions[0] - Vec3{1, 2, 2}), 1e-12);
    EXPECT_EQ(engine->state().velocities[0], (Vec3{1, 0, 0}));
}

TEST_P(HardSpheres, TheRestitutionIsTheSameForEverySizeAndMass) {
    Sample sample = empty_spheres({});
    sample.system.restitution = 0.5;
    const Vec3 line{0.6, 0.8, 0};
    for (int ratio = 1; ratio <= 10; ++ratio) {
        const Vec3 place{0, 0, 30.0 * ratio};
        add_sphere(sample, place, {}, ratio, std::pow(ratio, 3));
        add_sphere(sample, place + 0.5 * (ratio + 1) * line + Vec3{2, 0, 0}, {-2, 0, 0});
    }
    const State after = flown(sample, 0.3, 5)->state();
    for (std::size_t large = 0; large < 20; large += 2) {
        const Vec3 parting = after.velocities[large + 1] - after.velocities[large];
        EXPECT_NEAR(dot(parting, line), 0.5 * 1.2, 1e-13);
        EXPECT_NEAR(dot(parting, {0.8, -0.6, 0}), -1.6, 1e-13);
    }
    EXPECT_LT(norm(momentum_of(sample.system, after) - Vec3{-20, 0, 0}), 1e-12);
}

TEST_P(HardSpheres, ABlowPassesThroughARowThatTouchesOrOverlapsByRoundOff) {
    for (const double overlap : {0.0, 1e-15}) {
        Sample sample = empty_spheres({});
        add_sphere(sample, {-1.25, 0, 0}, {1, 0, 0});
        for (int ball = 0; ball < 30; ++ball) add_sphere(sample, {ball * (1 - overlap), 0, 0}, {});
        const auto engine = flown(sample, 1, 1);
        std::vector<Vec3> wanted(31);
        wanted.back().x = 1;
        EXPECT_LT(largest_difference(engine->state().velocities, wanted), 1e-14);
        EXPECT_NEAR(engine->state().positions.back().x, 29.75, 1e-12);
        EXPECT_GT(least_gap(sample.system, engine->state().positions), -1e-14);
        // With the overlap, round-off leaves speeds of 1e-16 behind, which collide too.
        if (overlap == 0) {
            EXPECT_EQ(engine->measure().collisions, 30);
        }
    }
}

// All collisions at first happen at time 0, some spheres having dozens, in an order that only the rule for ties
// decides.
TEST_P(HardSpheres, AClusterOfTouchingSpheresBurstsAsInTheReference) {
    Sample sample = sphere_crystal(2, std::numbers::pi / std::sqrt(18));
    sample.system.box = {};
    EXPECT_GT(expect_reference_flight(sample, verlet(0.01), 1, 1), 60);
    EXPECT_NEAR(flown(sample, 0.01, 1)->measure().kinetic, 1.5 * 31, 1e-11);
}

// The discs end up all but touching, in one connected cluster.
TEST_P(HardSpheres, APileOfStickyDiscsFollowsTheReference) {
    Sample sample = empty_spheres({{Vec3{9, 0, 0}, Vec3{0, 12, 0}, Vec3{0, 0, 1}}, {true, false, false}});
    sample.system.dimensions = 2;
    sample.system.restitution = 0.5;
    sample.system.external_forces = {{{.normal = {0, 1, 0}, .restitution = 0.5}}, {0, -1, 0}, {}};
    Dice dice(1);
    while (sample.system.size() < 45) try_to_add(sample, dice, dice.between(0.9, 1.2));
    sample.state = flown(sample, 0.02, 500)->state();
    EXPECT_GT(expect_reference_flight(sample, verlet(0.02), 2, 30), 2000);
}

// Gaps of 1e-9 and a long step: paths overflow, and false collisions echo among the spheres.
TEST_P(HardSpheres, JammedClustersGetThroughALongStep) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        SCOPED_TRACE(seed);
        Sample sample = sphere_crystal(2, std::numbers::pi / std::sqrt(18) * (1 - 3e-9), seed);
        sample.system.box = {};
        sample.system.restitution = 0.5;
        jiggle(sample, 2e-10, seed);
        const auto engine = flown(sample, 0.05, 1);
        EXPECT_GT(engine->measure().collisions, 40);
        EXPECT_GT(least_gap(sample.system, engine->state().positions), -1e-12);
        EXPECT_LT(norm(momentum_of(sample.system, engine->state())), 1e-12);
    }
}

TEST_P(HardSpheres, ARingThatTouchesAllTheWayRoundIsReportedAsJammed) {
    Sample sample = empty_spheres(Box::orthorhombic({4, 4, 4}));
    for (int ball = 0; ball < 4; ++ball) add_sphere(sample, {1.0 * ball, 2, 2}, {ball == 0 ? 1.0 : 0, 0, 0});
    const auto reference = make_reference_engine(sample.system, sample.state);
    const auto engine = engine_for(sample);
    for (Engine* each : {engine.get(), reference.get()}) {
        each->set_dynamics(verlet(0.01));
        EXPECT_THAT([&] { each->advance(5); },
                    ::testing::ThrowsMessage<RunError>(::testing::HasSubstr("jammed in step 1")));
    }
}

// At first the lists reach across many diameters. They must be planned anew as the spheres crowd.
TEST_P(HardSpheres, AThinGasThatImplodesFollowsTheReference) {
    Sample sample = sphere_crystal(5, 1e-5);
    jiggle(sample, 1);
    const Vec3 centre = 0.5 * sample.system.box.widths();
    for (std::size_t id = 0; id < sample.system.size(); ++id) {
        sample.state.velocities[id] += 0.1 * (centre - sample.state.positions[id]);
        sample.state.velocities[id] = 0.1 * sample.state.velocities[id];
    }
    EXPECT_GT(expect_reference_flight(sample, verlet(48), 2, 1), 10);
}

TEST_P(HardSpheres, TheSameBitsHoweverTheRunIsWatched) {
    const Sample sample = sphere_crystal(6, 0.45);
    const State whole = flown(sample, 0.02, 60)->state();
    const auto watched = flown(sample, 0.02, 0);
    while (watched->step() < 60) {
        watched->advance(3);
        watched->measure();
    }
    EXPECT_TRUE(watched->state().positions == whole.positions && watched->state().velocities == whole.velocities);
}

}  // namespace
}  // namespace quadrel::md::testing
