// Many collisions, against kinetic theory and the laws of conservation.

#include "md/engine/engine_fixture.hpp"
#include "support/spheres.hpp"

namespace quadrel::md::testing {
namespace {

class LongCollisions : public EngineTest {
protected:
    /// After the crystal has melted.
    [[nodiscard]] Sample sphere_fluid(int cells, double packing) const {
        Sample sample = sphere_crystal(cells, packing);
        const auto engine = engine_for(sample);
        engine->set_dynamics(verlet(0.02));
        engine->advance(400);
        sample.state = engine->state();
        return sample;
    }
};
INSTANTIATE_TEST_SUITE_P(On, LongCollisions,
                         ::testing::Combine(::testing::ValuesIn(device::testing::usable_devices()),
                                            ::testing::Values(Precision::fp64)),
                         engine_label);

struct FluidPoint {
    double packing;
    double compressibility;  ///< P / (rho k T), from Kolafa's equation of state
    double collision_rate;   ///< for each sphere, from Enskog's theory
};

TEST_P(LongCollisions, HardSpheresHaveTheirPressureAndCollisionRate) {
    for (const FluidPoint point : {FluidPoint{0.1, 1.52163, 1.76578},
                                   {0.2, 2.40937, 4.77093},
                                   {0.3, 3.98426, 10.1021},
                                   {0.4, 6.94568, 20.1269},
                                   {0.45, 9.40293, 28.4451}}) {
        SCOPED_TRACE(point.packing);
        const Sample sample = sphere_fluid(8, point.packing);
        const auto spheres = static_cast<double>(sample.system.size());
        const auto engine = engine_for(sample);
        const double time = 160 / point.collision_rate;
        engine->set_dynamics(verlet(time / 500));
        engine->advance(500);

        const Measurement sums = engine->measure();
        const double compressibility = (2 * sums.kinetic + trace(sums.impulse_virial) / time) / (3 * spheres);
        EXPECT_NEAR(compressibility / point.compressibility, 1, 0.01);
        EXPECT_NEAR(2 * static_cast<double>(sums.collisions) / spheres / time / point.collision_rate, 1, 0.01);

        const State state = engine->state();
        EXPECT_NEAR(sums.kinetic / (1.5 * (spheres - 1)), 1, 1e-13);
        EXPECT_LT(norm(momentum_of(sample.system, state)), 1e-10);
        EXPECT_GT(least_gap(sample.system, state.positions), -1e-12);
    }
}

// T = T0 / (1 + t / t0)^2, with t0 from Enskog's rate.
TEST_P(LongCollisions, AGranularGasCoolsByHaffsLaw) {
    for (const auto& [packing, restitution, t0] :
         {std::tuple{0.05, 0.9, 41.0085}, {0.1, 0.95, 34.8505}, {0.2, 0.99, 63.1968}}) {
        Sample sample = sphere_fluid(11, packing);
        sample.system.restitution = restitution;
        const auto engine = engine_for(sample);
        const double start = engine->measure().kinetic;
        engine->set_dynamics(verlet(0.05));
        for (const double time : {5, 10, 15, 20}) {
            engine->advance(100);
            EXPECT_NEAR(engine->measure().kinetic / start * std::pow(1 + time / t0, 2), 1, 0.03)
                << packing << " at " << time;
        }
    }
}

TEST_P(LongCollisions, StickySpheresCoolWithoutCollapse) {
    for (const double restitution : {0.1, 0.0}) {
        Sample sample = sphere_crystal(4, 0.3);
        sample.system.restitution = restitution;
        const auto engine = engine_for(sample);
        engine->set_dynamics(verlet(0.1));
        engine->advance(300);
        EXPECT_LT(engine->measure().kinetic, 0.01 * 1.5 * 255);
        EXPECT_GT(least_gap(sample.system, engine->state().positions), -1e-12);
    }
}

TEST_P(LongCollisions, StickySpheresComeToRestOnAFloor) {
    Box box = Box::orthorhombic({5, 5, 8});
    box.periodic[2] = false;
    Sample sample = empty_spheres(box);
    sample.system.restitution = 0.1;
    sample.system.external_forces = {{{.normal = {0, 0, 1}, .restitution = 0.1}}, {0, 0, -1}, {}};
    Dice dice(1);
    while (sample.system.size() < 50) try_to_add(sample, dice, 1);

    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.01));
    engine->advance(1500);
    const State state = engine->state();
    EXPECT_GT(least_gap(sample.system, state.positions), -1e-12);
    EXPECT_LT(std::ranges::max(state.positions, {}, &Vec3::z).z, 3.5);
    EXPECT_LT(rms(state.velocities), 0.5);
}

}  // namespace
}  // namespace quadrel::md::testing
