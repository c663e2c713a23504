// Collisions under forces, fields and walls conserve energy, or dissipate what their restitution says.

#include "md/engine/engine_fixture.hpp"
#include "support/spheres.hpp"

namespace quadrel::md::testing {
namespace {

/// Unequal spheres in a spring's well about the origin, which presses them together and against a floor.
Sample spheres_in_a_well() {
    Sample sample = empty_spheres(Box::orthorhombic({5, 5, 5}));
    sample.system.box.periodic = {false, false, false};
    sample.system.external_forces.walls = {{.normal = {0, 0, 1}}};
    Dice dice(1);
    while (sample.system.size() < 40) try_to_add(sample, dice, dice.between(0.7, 1.3));
    for (std::uint32_t id = 0; id < 40; ++id)
        sample.system.topology.restraints.push_back({{id}, dice.between(2, 8), {}});
    return sample;
}

/// What the spheres have yet to repay.
double excess_owed(Engine& engine, const System& system) {
    const std::vector<Vec3> forces = engine.forces();
    double owed = 0;
    for (std::size_t id = 0; const auto& [energy, x, y, z, partner] :
                             records_of<ExcessRow>(engine.snapshot().fields, collision_excess_field)) {
        owed += energy + dot({x, y, z}, forces[id]) / system.masses[id];
        ++id;
    }
    return owed;
}

class CollisionEnergy : public EngineTest {
protected:
    [[nodiscard]] std::vector<std::unique_ptr<Engine>> with_reference(const Sample& sample, double dt) const {
        std::vector<std::unique_ptr<Engine>> engines;
        engines.push_back(engine_for(sample));
        engines.push_back(make_reference_engine(sample.system, sample.state));
        for (const auto& engine : engines) engine->set_dynamics(verlet(dt));
        return engines;
    }
};
INSTANTIATE_TEST_SUITE_P(On, CollisionEnergy,
                         ::testing::Combine(::testing::ValuesIn(device::testing::usable_devices()),
                                            ::testing::Values(Precision::fp64)),
                         engine_label);

// Under springs, velocity Verlet conserves the energy less dt^2 / 8 times the sum of f^2 / m, exactly. So every bit of
// the collisions' error must be in the accounts, however many collisions a sphere has in a step.
TEST_P(CollisionEnergy, UnderSpringsTheAccountsHoldAllOfTheErrorAndStaySmall) {
    const Sample sample = spheres_in_a_well();
    constexpr double dt = 0.02;
    for (const auto& engine : with_reference(sample, dt)) {
        const auto conserved = [&] { return total_energy(*engine) - dt * dt / 8 * engine->measure().force_squares; };
        const double start = conserved();
        for (int look = 0; look < 5; ++look) {
            engine->advance(100);
            const double owed = excess_owed(*engine, sample.system);
            EXPECT_NEAR((conserved() - owed) / start, 1, 1e-12);
            EXPECT_LT(std::abs(owed), 2e-3 * start);
        }
        EXPECT_GT(engine->measure().collisions, 500);
    }
}

TEST_P(CollisionEnergy, ElasticSpheresUnderGravityKeepTheirEnergyAtLongSteps) {
    Sample sample = empty_spheres({Box::orthorhombic({5, 5, 10}).vectors, {true, true, false}});
    sample.system.external_forces = {{{.normal = {0, 0, 1}}}, {0, 0, -1}, {}};
    Dice dice(1);
    while (sample.system.size() < 60) try_to_add(sample, dice, dice.between(0.8, 1.2));
    for (const auto& engine : with_reference(sample, 0.05)) {
        const double start = total_energy(*engine);
        for (int look = 0; look < 10; ++look) {
            engine->advance(50);
            EXPECT_NEAR(total_energy(*engine) / start, 1, 1e-5);
        }
        EXPECT_GT(engine->measure().collisions, 1000);
    }
}

// It lands with all of its energy as motion, wherever in the step that is, and keeps e^2 of it.
TEST_P(CollisionEnergy, ADroppedBallKeepsTheSquareOfItsRestitution) {
    for (const double height : {1.0, 1.007, 1.013, 1.021}) {
        Sample sample = empty_spheres({});
        sample.system.external_forces = {{{.normal = {0, 0, 1}, .offset = -0.5, .restitution = 0.6}}, {0, 0, -1}, {}};
        add_sphere(sample, {0, 0, height}, {}, 1, 3);
        for (const auto& engine : with_reference(sample, 0.02)) {
            engine->advance(100);
            EXPECT_NEAR(total_energy(*engine) / (3 * height), 0.36, 1e-4) << height;
        }
    }
}

// Two atoms run up the Lennard-Jones repulsion and meet at sigma, where the potential energy is zero. Their speed of
// approach has Verlet's error, a share of U'' dt^2 / 2 mu at most, and so what they dissipate has twice that.
TEST_P(CollisionEnergy, OnASteepPotentialAPairKeepsTheSquareOfItsRestitution) {
    constexpr double curvature = 456;
    constexpr double reduced_mass = 0.8;
    for (const double restitution : {1.0, 0.99, 0.7}) {
        for (const double distance : {1.3, 1.303, 1.306, 1.309}) {
            SCOPED_TRACE(::testing::Message() << restitution << " from " << distance);
            Sample sample = empty_sample({}, no_cutoff);
            sample.system.restitution = restitution;
            add_sphere(sample, {}, {2, 0, 0}, 1, 1);
            add_sphere(sample, {distance, 0, 0}, {-0.5, 0, 0}, 1, 4);
            const double kept = restitution * restitution;
            for (const auto& [dt, steps] : {std::pair{0.005, 100}, {0.001, 500}}) {
                const double limit = (80 + (1 - kept) * curvature / reduced_mass) * dt * dt;
                for (const auto& engine : with_reference(sample, dt)) {
                    const double start = total_energy(*engine);
                    engine->advance(steps);
                    EXPECT_EQ(engine->measure().collisions, 1);
                    EXPECT_NEAR(total_energy(*engine) / start, kept, limit) << dt;
                    EXPECT_LT(norm(momentum_of(sample.system, engine->state())), 1e-13);
                }
            }
        }
    }
}

// At rest, it gains a little in every step and can repay none of it. Its debt must not grow for ever.
TEST_P(CollisionEnergy, ABallThatABathHoldsOnTheFloorOwesLittle) {
    Sample sample = empty_spheres({});
    sample.system.external_forces = {{{.normal = {0, 0, 1}}}, {0, 0, -1}, {}};
    add_sphere(sample, {0, 0, 0.5}, {});
    const auto engine = engine_for(sample);
    engine->set_dynamics(langevin(0.01, 0, 1000));
    engine->advance(500);
    EXPECT_LT(excess_owed(*engine, sample.system), 0.006);
    EXPECT_NEAR(engine->state().positions[0].z, 0.5, 1e-3);
}

/// The melt of the case collide64k, with a shifted potential.
Sample liquid_with_cores(int cells) {
    Sample sample = crystal(cells, 0.8442, 2.5);
    sample.system.force_field.shift = true;
    sample.system.diameters.assign(sample.system.size(), 1);
    sample.heat(1.44);
    return sample;
}

class LongCollisionEnergy : public EngineTest {
protected:
    /// For each atom and unit of time, at dt = 0.005. Without the accounts it is 4e-2.
    [[nodiscard]] double drift_of(const Sample& sample) const {
        const auto engine = engine_for(sample);
        engine->set_dynamics(verlet(0.005));
        const auto mean_energy = [&] {
            double sum = 0;
            for (int look = 0; look < 50; ++look) {
                engine->advance(20);
                sum += total_energy(*engine);
            }
            return sum / 50 / static_cast<double>(sample.system.size());
        };
        engine->advance(500);
        const double early = mean_energy();
        engine->advance(19'000);
        return (mean_energy() - early) / 100;
    }
};
ON_EVERY_ENGINE(LongCollisionEnergy);

TEST_P(LongCollisionEnergy, ALiquidWithCoresHoldsItsEnergy) {
    EXPECT_LT(std::abs(drift_of(liquid_with_cores(8))), 2e-5);
}

TEST_P(LongCollisionEnergy, SoDoesOneOfUnequalMassesBetweenHardWalls) {
    Sample sample = liquid_with_cores(8);
    for (std::size_t id = 0; id < sample.system.size(); id += 3) sample.system.masses[id] = 5;
    sample.heat(1.44);
    const double top = std::ranges::max(sample.state.positions, {}, &Vec3::z).z;
    sample.system.box.periodic[2] = false;
    sample.system.external_forces.walls = {{.normal = {0, 0, 1}, .offset = -0.55},
                                           {.normal = {0, 0, -1}, .offset = -top - 0.55}};
    EXPECT_LT(std::abs(drift_of(sample)), 2e-5);
}

}  // namespace
}  // namespace quadrel::md::testing
