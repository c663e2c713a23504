// Soft grains, against the mechanics of one contact and against the serial reference.

#include <gmock/gmock.h>

#include <numbers>

#include "md/engine/engine_fixture.hpp"

namespace quadrel::md::testing {
namespace {

constexpr ContactLaw rough_contacts{
    .stiffness = 2e4, .tangential_stiffness = 6e3, .damping = 20, .tangential_damping = 10, .friction = 0.4};

Sample no_grains(const Box& box, const ContactLaw& law) {
    Sample sample = empty_sample(box, 0);
    sample.system.force_field.pairs = {{}};
    sample.system.grains = Grains{law};
    return sample;
}

void add_grain(Sample& sample, Vec3 position, Vec3 velocity, Vec3 spin = {}, double diameter = 1, double mass = 1) {
    sample.add(position, 0, mass);
    sample.state.velocities.back() = velocity;
    sample.system.grains->diameters.push_back(diameter);
    sample.system.grains->spins.push_back(spin);
}

/// Grains of many sizes that jostle between a moving belt and a lid, under gravity. Every seventeenth is frozen.
Sample agitated_bed(const ContactLaw& law) {
    Box box = Box::orthorhombic({6, 6, 5});
    box.periodic[2] = false;
    Sample sample = no_grains(box, law);
    Dice dice(3);
    for (int site = 0; site < 180; ++site) {
        const std::array place{site % 6, site / 6 % 6, site / 36};
        const double moves = site % 17 == 0 ? 0 : 1;
        const double diameter = dice.between(0.8, 1.02);
        add_grain(sample, {place[0] + 0.5, place[1] + 0.5, place[2] + 0.5}, moves * dice.point(-3, 3),
                  moves * dice.point(-5, 5), diameter, moves * std::pow(diameter, 3));
    }
    sample.system.grains->walls = {{{0, 0, 1}, 0, law, {2, 0, 0}}, {{0, 0, -1}, -5, law}};
    sample.system.external_forces.gravity = {0, 0, -10};
    return sample;
}

std::vector<Vec3> spins_of(Engine& engine) {
    return records_of<Vec3>(engine.snapshot().fields, spin_field);
}

class SoftGrains : public EngineTest {
protected:
    [[nodiscard]] std::unique_ptr<Engine> after(const Sample& sample, double dt, int steps) const {
        auto engine = engine_for(sample);
        engine->set_dynamics(verlet(dt));
        engine->advance(steps);
        return engine;
    }
};
ON_EVERY_ENGINE(SoftGrains);

// The contact is half a period of a damped oscillator of the reduced mass, 1/2.
TEST_P(SoftGrains, AHeadOnImpactHasTheDashpotsRestitution) {
    Sample sample = no_grains(Box::orthorhombic({9, 9, 9}), rough_contacts);
    add_grain(sample, {4, 4, 4}, {1, 0, 0});
    add_grain(sample, {5.001, 4, 4}, {-1, 0, 0});
    const double decay = rough_contacts.damping / 2;
    const double frequency = std::sqrt(rough_contacts.stiffness / 0.5 - decay * decay);
    EXPECT_NEAR(after(sample, 2e-5, 900)->state().velocities[1].x, std::exp(-decay * std::numbers::pi / frequency),
                1e-3);
}

// Friction keeps the angular momentum about the point of contact, so a ball ends up rolling at 5/7 of its first speed.
TEST_P(SoftGrains, ASlidingBallEndsUpRolling) {
    Box box = Box::orthorhombic({9, 9, 9});
    box.periodic[2] = false;
    Sample sample = no_grains(box, rough_contacts);
    sample.system.grains->walls = {{{0, 0, 1}, 0, rough_contacts}};
    sample.system.external_forces.gravity = {0, 0, -10};
    add_grain(sample, {4, 4, 0.4995}, {0.7, 0, 0});
    const auto engine = after(sample, 1e-3, 700);
    EXPECT_NEAR(engine->state().velocities[0].x, 0.5, 1e-5);
    EXPECT_NEAR(spins_of(*engine)[0].y, 1, 1e-5);
    EXPECT_NEAR(engine->measure().rotational, 0.05, 1e-5);
}

TEST_P(SoftGrains, ABedFollowsTheReferenceThroughRebuilds) {
    ContactLaw hertzian = rough_contacts;
    hertzian.is_hertzian = hertzian.never_pulls = true;
    for (const ContactLaw& law : {rough_contacts, hertzian}) {
        const Sample sample = agitated_bed(law);
        const auto engine = after(sample, 1e-3, 150);
        const auto reference = make_reference_engine(sample.system, sample.state);
        reference->set_dynamics(verlet(1e-3));
        reference->advance(150);
        EXPECT_LT(largest_difference(engine->state().velocities, reference->state().velocities), 1e-8);
        EXPECT_LT(largest_difference(spins_of(*engine), spins_of(*reference)), 1e-8);
        EXPECT_LT(largest_difference(engine->forces(), reference->forces()), 1e-6);
        for (std::size_t row = 0; row < 3; ++row)
            EXPECT_LT(norm(engine->measure().virial[row] - reference->measure().virial[row]), 1e-5);
    }
}

// The lists start empty, and must be enlarged in the middle of the steps.
TEST_P(SoftGrains, ALargeGrainFeelsACrowdThatClosesInOnIt) {
    Sample sample = no_grains(Box::orthorhombic({12, 12, 12}), rough_contacts);
    const Vec3 centre{6, 6, 6};
    add_grain(sample, centre, {}, {}, 3, 27);
    Dice dice(5);
    for (int site = 0; site < 27; ++site) {
        const std::array place{site % 3 - 1, site / 3 % 3 - 1, site / 9 - 1};
        const Vec3 way{1.0 * place[0], 1.0 * place[1], 1.0 * place[2]};
        if (norm(way) > 0) add_grain(sample, centre + 2.4 / norm(way) * way, -dice.between(3, 3.3) / norm(way) * way);
    }
    const auto reference = make_reference_engine(sample.system, sample.state);
    reference->set_dynamics(verlet(1e-3));
    reference->advance(200);
    EXPECT_LT(largest_difference(after(sample, 1e-3, 200)->state().velocities, reference->state().velocities), 1e-8);
}

TEST_P(SoftGrains, ContactsKeepTheirHistoriesThroughASnapshot) {
    const Sample sample = agitated_bed(rough_contacts);
    auto relay = after(sample, 1e-3, 0);
    for (int leg = 0; leg < 4; ++leg) {
        relay->advance(27);
        const Snapshot snapshot = relay->snapshot();
        relay = engine_for(sample);
        relay->restore(snapshot, verlet(1e-3));
    }
    const auto alone = after(sample, 1e-3, 108);
    EXPECT_EQ(largest_difference(relay->state().positions, alone->state().positions), 0);
    EXPECT_EQ(largest_difference(spins_of(*relay), spins_of(*alone)), 0);
}

}  // namespace
}  // namespace quadrel::md::testing
