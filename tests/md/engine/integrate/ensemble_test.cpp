// Averages against statistical mechanics and published tables.

#include <numeric>

#include "md/engine/engine_fixture.hpp"

namespace quadrel::md::testing {
namespace {

class Ensembles : public EngineTest {};
ON_EVERY_ENGINE(Ensembles);

TEST_P(Ensembles, TheThermostatDampsAtTheGivenFrictionAndHeatsToTheGivenTemperature) {
    Sample sample = crystal(12, 0.8, 2.5);
    sample.system.force_field.pairs[0].epsilon = 0;
    sample.system.units = md_units;
    std::ranges::fill(sample.system.masses, 40);
    std::ranges::fill(sample.state.velocities, Vec3{10, 0, 0});
    const auto engine = engine_for(sample);
    const auto atoms = static_cast<double>(sample.system.size());

    engine->set_dynamics(langevin(0.01, 300, 2));
    engine->advance(50);
    const std::vector<Vec3> velocities = engine->state().velocities;
    EXPECT_NEAR(std::reduce(velocities.begin(), velocities.end()).x / atoms, 10 / std::exp(1), 0.012);

    engine->advance(600);
    EXPECT_NEAR(2 * engine->measure().kinetic / (3 * atoms * md_units.boltzmann), 300, 12);  // four standard errors
}

struct StatePoint {
    double temperature;
    double density;
    double energy;  ///< per atom
    double pressure;
};

class LongEnsembles : public EngineTest {
protected:
    /// The NIST Standard Reference Simulation Website's Monte Carlo table: 500 atoms, cut at 3, with tail corrections.
    /// The errors are the standard ones of a run of this length, from block averages.
    void expect_nist_values(StatePoint nist, double energy_error, double pressure_error, double friction) const {
        Sample sample = crystal(5, nist.density, 3);
        sample.system.force_field.tail_correction = true;
        const TailCorrection tail = tail_correction(sample.system);
        const auto engine = engine_for(sample);
        for (const double temperature : {2.0, nist.temperature}) {  // melt, then settle
            engine->set_dynamics(langevin(0.005, temperature, 2));
            engine->advance(3000);
        }

        constexpr int samples = 1000;
        double energy = 0;
        double pressure = 0;
        engine->set_dynamics(langevin(0.005, nist.temperature, friction));
        for (int count = 0; count < samples; ++count) {
            engine->advance(40);
            const Measurement sums = engine->measure();
            energy += (sums.lennard_jones + tail.energy) / 500;
            pressure += (2 * sums.kinetic + trace(sums.virial) + tail.virial) / (3 * sample.system.box.volume());
        }
        EXPECT_NEAR(energy / samples, nist.energy, 4 * energy_error);
        EXPECT_NEAR(pressure / samples, nist.pressure, 4 * pressure_error);
    }
};
ON_EVERY_ENGINE(LongEnsembles);

TEST_P(LongEnsembles, NistLiquidNearCoexistence) {
    expect_nist_values({0.85, 0.776, -5.5121, 0.0067714}, 0.002, 0.01, 2);
}

TEST_P(LongEnsembles, NistCompressedLiquid) {
    expect_nist_values({0.9, 0.86, -5.9753, 1.5781}, 0.002, 0.01, 2);
}

TEST_P(LongEnsembles, NistVapour) {
    expect_nist_values({0.85, 0.009, -0.093973, 0.0071641}, 0.0015, 0.00003, 0.5);
}

}  // namespace
}  // namespace quadrel::md::testing
