#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "md/model/engine.hpp"
#include "md/physics/constraints/constraint_groups.hpp"
#include "md/physics/constraints/group_motion.kernel.h"
#include "md/physics/integrate/integrator.hpp"
#include "quadrel/error.hpp"
#include "support/systems.hpp"

namespace quadrel::md::testing {
namespace {

using namespace kernels;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::vector<ConstraintGroup> constraint_groups_of(const std::vector<double>& masses,
                                                  const std::vector<Constraint>& constraints) {
    Sample sample;
    for (const double mass : masses) sample.add({}, 0, mass);
    sample.system.topology.constraints = constraints;
    return find_constraint_groups(sample.system);
}

TEST(ConstraintGroups, AWaterIsFoundFromItsApexInAnyOrder) {
    const std::vector<Constraint> sides{{{2, 0}, 1.6}, {{0, 1}, 1}, {{2, 1}, 1}};
    const std::vector<ConstraintGroup> water = constraint_groups_of({1, 16, 1}, sides);
    ASSERT_EQ(water.size(), 1);
    EXPECT_EQ(water[0].shape, WATER);
    EXPECT_THAT(water[0].atoms, ElementsAre(1, 0, 2, 0, 0));
    EXPECT_THAT(water[0].lengths, ElementsAre(1, 1, 1.6, 0));
    EXPECT_EQ(constraint_groups_of({1, 16, 2}, sides)[0].shape, TRIANGLE);
    EXPECT_EQ(constraint_groups_of({1, 0, 1}, sides)[0].shape, TRIANGLE);
}

TEST(ConstraintGroups, OtherShapesAreNetworks) {
    for (const std::vector<AtomIds<2>>& pairs :
         std::vector<std::vector<AtomIds<2>>>{{{0, 1}, {1, 2}, {2, 3}},
                                              {{0, 1}, {1, 2}, {2, 3}, {3, 0}},
                                              {{0, 1}, {1, 2}, {2, 0}, {2, 3}},
                                              {{0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}}}) {
        Topology topology;
        for (const AtomIds<2>& pair : pairs) topology.constraints.push_back({pair, 1});
        EXPECT_TRUE(constraint_groups_of(std::vector<double>(6, 1), topology.constraints).empty());
        EXPECT_EQ(find_constraint_networks(topology, 6).at(0).links.size(), pairs.size());
    }
}

TEST(ConstraintGroups, ThreeLengthsMustMakeATriangle) {
    const auto flat = [] { constraint_groups_of({1, 1, 1}, {{{0, 1}, 1}, {{1, 2}, 1}, {{0, 2}, 2}}); };
    EXPECT_THAT(flat, ThrowsMessage<InputError>(HasSubstr("make no triangle")));
}

/// Links of 0.1 from the centre, turned at random.
Body random_body(Shape shape, Dice& dice) {
    Body body{{}, {1.0 / 16, 1, 1, 0.5, 0.25}, {}};
    const auto direction = [&] { return unit_vector(dice.point(-1, 1)); };
    for (int k = 1; k < member_count(shape); ++k) body.offsets.of[k] = 0.1 * direction();
    if (shape >= TRIANGLE) {
        const double angle = dice.between(1, 2.2);
        const Vec3 first = body.offsets.of[1];
        body.offsets.of[2] = std::cos(angle) * first + 0.1 * std::sin(angle) * unit_vector(cross(first, direction()));
    }
    for (int link = 0; link < link_count(shape); ++link) {
        body.lengths[link] = norm(along_link(shape, &body.offsets, link));
    }
    return body;
}

Members random_members(Dice& dice, double size) {
    Members members;
    for (Vec3& member : members.of) member = dice.point(-size, size);
    return members;
}

TEST(Constraints, SettleSolvesShakesEquations) {
    Dice dice(1);
    for (int trial = 0; trial < 2000; ++trial) {
        Body body = random_body(WATER, dice);
        body.inverse_masses[1] = body.inverse_masses[2] = dice.between(0.05, 1);
        Members settled = random_members(dice, 0.012);
        Members shaken = settled;
        ASSERT_TRUE(settle(&body, &settled));
        ASSERT_TRUE(shake(TRIANGLE, &body, &shaken));
        for (int k = 0; k < 3; ++k) ASSERT_LT(norm(settled.of[k] - shaken.of[k]), 1e-15);
    }
}

TEST(Constraints, MovesEndOnTheLinksWithNoNetImpulseOrTorque) {
    Dice dice(2);
    for (int trial = 0; trial < 600; ++trial) {
        const Shape shape = STAR_1 + trial % WATER;
        const Body body = random_body(shape, dice);
        const Members free = random_members(dice, 0.008);
        Members moves = free;
        ASSERT_TRUE(constrain_moves(shape, &body, &moves));

        Vec3 impulse;
        Vec3 torque;
        for (int k = 0; k < member_count(shape); ++k) {
            const Vec3 push = (moves.of[k] - free.of[k]) / body.inverse_masses[k];
            impulse += push;
            torque += cross(body.offsets.of[k], push);
        }
        EXPECT_LT(norm(impulse) + norm(torque), 3e-15);
        for (int link = 0; link < link_count(shape); ++link) {
            EXPECT_NEAR(norm(along_link(shape, &body.offsets, link) + along_link(shape, &moves, link)),
                        body.lengths[link], 1e-15);
        }
    }
}

TEST(Constraints, AMoveTooFarAcrossOrNotFiniteFails) {
    Dice dice(3);
    for (Shape shape = STAR_1; shape <= WATER; ++shape) {
        const Body body = random_body(shape, dice);
        for (const double distance : {0.5, std::numeric_limits<double>::quiet_NaN()}) {
            Members moves{};
            moves.of[1] = distance * unit_vector(cross(body.offsets.of[1], body.offsets.of[2] + Vec3{1e-6, 0, 0}));
            EXPECT_FALSE(constrain_moves(shape, &body, &moves)) << shape;
        }
    }
}

/// One cluster, whose atom 1 is pulled away from its centre by a uniform force.
class PulledConstraintGroup {
public:
    static constexpr double kt = 2.5;

    PulledConstraintGroup(Shape shape, double pull, const Dynamics& dynamics)
        : shape_(shape), integrator_(with_dynamics({}, dynamics, reduced_units, false)) {
        Dice dice(4);
        body_ = random_body(shape, dice);
        forces_.of[1].z = pull;
        forces_.of[0].z = -pull;
    }

    void step() {
        Members random_kicks{};
        for (int k = 0; k < member_count(shape_); ++k)
            random_kicks.of[k] = random_kick_for(integrator_, step_, k, body_.inverse_masses[k]);
        ++step_;
        const ConstraintGroupMove move = take_constraint_group_step(shape_, integrator_, is_at_half_step_, &body_,
                                                                    &stored_, &forces_, &random_kicks);
        ASSERT_TRUE(move.is_constrained);
        for (int k = 0; k < member_count(shape_); ++k) {
            body_.offsets.of[k] += move.of[k].displacement - move.of[0].displacement;
            stored_.of[k] = move.of[k].velocity;
        }
        is_at_half_step_ = true;
    }

    void pay_kick() {
        stored_ = velocities();
        is_at_half_step_ = false;
    }

    [[nodiscard]] Vec3 link() const { return body_.offsets.of[1]; }

    [[nodiscard]] Measurement measure() const {
        const Members on_step = velocities();
        const ConstraintGroupSums sums = measure_constraint_group(shape_, &body_, &on_step, &forces_);
        return {.kinetic = sums.kinetic, .force_squares = sums.force_squares};
    }

private:
    [[nodiscard]] Members velocities() const {
        return constraint_group_velocities_on_step(shape_, integrator_, is_at_half_step_, &body_, &stored_, &forces_);
    }

    Shape shape_;
    IntegratorParams integrator_;
    Body body_{};
    Members stored_{};
    Members forces_{};
    std::int64_t step_ = 0;
    bool is_at_half_step_ = false;
};

TEST(ConstraintGroupMotion, SynchronisingTheVelocitiesEarlyChangesNothing) {
    for (Shape shape = STAR_1; shape <= WATER; ++shape) {
        for (const auto& bath : {std::optional<Langevin>(), std::optional(Langevin{PulledConstraintGroup::kt, 20})}) {
            PulledConstraintGroup owing(shape, 100, {0.004, Integrator::verlet, bath, 1});
            PulledConstraintGroup paying = owing;
            for (int step = 0; step < 20; ++step) {
                owing.step();
                paying.step();
                paying.pay_kick();
            }
            EXPECT_LT(norm(owing.link() - paying.link()), 1e-13);
        }
    }
}

// The link librates at about 100 / ps, as water does in the liquid, so steps of 4 fs leave the kinetic energy on the
// step short. By Langevin's function, the mean potential energy of so strong a pull is kT.
TEST(ConstraintGroupMotion, TheBathGivesBoltzmannsAnglesAndEquipartition) {
    constexpr double pull = 1000;
    constexpr double dt = 0.004;
    constexpr int steps = 600'000;
    for (const auto& [shape, freedoms] : {std::pair{STAR_1, 5}, {WATER, 6}}) {
        PulledConstraintGroup constraint_group(shape, pull,
                                               {dt, Integrator::verlet, Langevin{PulledConstraintGroup::kt, 60}, 1});
        for (int step = 0; step < 1000; ++step) constraint_group.step();
        double potential = 0;
        double on_step = 0;
        double midstep = 0;
        for (int step = 0; step < steps; ++step) {
            constraint_group.step();
            const Measurement sums = constraint_group.measure();
            potential += pull * (0.1 - constraint_group.link().z);
            on_step += sums.kinetic;
            midstep += sums.midstep_kinetic(dt);
        }
        const double share = steps * PulledConstraintGroup::kt / 2;
        EXPECT_NEAR(potential / (2 * share), 1, 0.012);
        constexpr double noise = 0.006;
        EXPECT_NEAR(midstep / (freedoms * share), 1, noise);
        EXPECT_LT(on_step / (freedoms * share), 1 - noise);
    }
}

}  // namespace
}  // namespace quadrel::md::testing
