#pragma once

#include <gtest/gtest.h>

#include "md/engine/driver/device_engine.hpp"
#include "md/physics/constraints/constraint_networks.hpp"
#include "md/reference/reference_engine.hpp"
#include "support/devices.hpp"
#include "support/systems.hpp"

namespace quadrel::md::testing {

inline double rms(const std::vector<Vec3>& vectors) {
    double sum = 0;
    for (const Vec3& vector : vectors) sum += dot(vector, vector);
    return std::sqrt(sum / static_cast<double>(vectors.size()));
}

inline double largest_difference(const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (!(norm(a[i] - b[i]) <= largest)) largest = norm(a[i] - b[i]);
        if (std::isnan(largest)) break;
    }
    return largest;
}

inline double total_energy(Engine& engine) {
    const Measurement sums = engine.measure();
    return sums.potential() + sums.kinetic;
}

inline bool has_mesh(const System& system) {
    return system.force_field.coulomb.method == CoulombMethod::pme;
}

/// What PME may cost the Coulomb energy: its tolerance times the sum of q^2 / (4 pi eps0 cutoff), as `verify` allows.
inline double pme_energy_error(const System& system) {
    if (!has_mesh(system)) return 0;
    const Coulomb& coulomb = system.force_field.coulomb;
    double squares = 0;
    for (const double charge : system.charges) squares += charge * charge;
    return coulomb.tolerance * coulomb.constant * squares / coulomb.cutoff;
}

inline Dynamics verlet(double dt) {
    return {dt, Integrator::verlet, std::nullopt, 0};
}

inline Dynamics langevin(double dt, double temperature, double friction, std::uint64_t seed = 1) {
    return {dt, Integrator::verlet, Langevin{temperature, friction}, seed};
}

/// Runs a test on one device in one precision.
class EngineTest : public ::testing::TestWithParam<std::tuple<std::string, Precision>> {
protected:
    [[nodiscard]] static bool is_mixed() { return std::get<1>(GetParam()) == Precision::mixed; }

    /// Relative to the size of the forces.
    [[nodiscard]] static double tolerance() { return is_mixed() ? 1e-4 : 1e-11; }

    [[nodiscard]] std::unique_ptr<Engine> engine_for(const Sample& sample, const Tuning& tuning = {}) const {
        return make_device_engine(device_, std::get<1>(GetParam()), sample.system, sample.state, tuning);
    }

    /// Every atom's force, the energies and the virial, against the reference at the engine's present positions.
    static void expect_reference_forces(Engine& engine, const System& system) {
        const auto reference = make_reference_engine(system, engine.state());
        const std::vector<Vec3> wanted = reference->forces();
        const double scale = rms(wanted) + 1e-3;
        const double share = tolerance() + (has_mesh(system) ? 10 * system.force_field.coulomb.tolerance : 0);
        for (std::size_t id = 0; const Vec3& force : engine.forces()) {
            ASSERT_LE(norm(force - wanted[id]), share * (scale + norm(wanted[id]))) << "atom " << id;
            ++id;
        }

        const Measurement got = engine.measure();
        const Measurement sums = reference->measure();
        const double limit = tolerance() * scale * std::sqrt(static_cast<double>(system.size()));
        const double from_mesh = pme_energy_error(system);
        EXPECT_NEAR(got.lennard_jones, sums.lennard_jones, limit);
        EXPECT_NEAR(got.coulomb, sums.coulomb, limit + from_mesh);
        for (const auto term :
             {&BondedEnergies::bond, &BondedEnergies::angle, &BondedEnergies::torsion, &BondedEnergies::improper,
              &BondedEnergies::cmap, &BondedEnergies::lj14, &BondedEnergies::coulomb14, &BondedEnergies::restraint}) {
            EXPECT_NEAR(got.bonded.*term, sums.bonded.*term, 1e-10 * scale);
        }
        for (const auto& [name, energy] : sums.other_energies) EXPECT_NEAR(got.other_energies.at(name), energy, limit);
        EXPECT_NEAR(got.kinetic, sums.kinetic, 1e-12 * sums.kinetic);
        // A large constraint network is solved in blocks, whose halos leak up to a millionth.
        const auto is_cut = [](const ConstraintNetwork& network) { return network.atoms.size() > 256; };
        const double leak = std::ranges::any_of(find_constraint_networks(system), is_cut) ? 1e-8 : 0;
        EXPECT_NEAR(got.force_squares, sums.force_squares, (10 * share + leak) * (sums.force_squares + 1e-6));
        for (std::size_t row = 0; row < 3; ++row) {
            EXPECT_LE(norm(got.centre_forces[row] - sums.centre_forces[row]), 10 * share * (sums.force_squares + 1e-6));
        }
        for (const auto tensor :
             {&Measurement::virial, &Measurement::constraint_group_virial, &Measurement::constraint_group_motion}) {
            for (std::size_t row = 0; row < 3; ++row)
                EXPECT_LE(norm((got.*tensor)[row] - (sums.*tensor)[row]), 10 * limit + 3 * from_mesh);
        }
    }

    void expect_reference_forces(const Sample& sample, const Tuning& tuning = {}) const {
        expect_reference_forces(*engine_for(sample, tuning), sample.system);
    }

private:
    std::shared_ptr<device::Device> device_ = device::testing::shared_device(std::get<0>(GetParam()));
};

inline std::string engine_label(const ::testing::TestParamInfo<EngineTest::ParamType>& info) {
    return device::testing::label(std::get<0>(info.param)) +
           (std::get<1>(info.param) == Precision::mixed ? "_mixed" : "_double");
}

#define ON_EVERY_ENGINE(Suite)                                                                          \
    INSTANTIATE_TEST_SUITE_P(On, Suite,                                                                 \
                             ::testing::Combine(::testing::ValuesIn(device::testing::usable_devices()), \
                                                ::testing::Values(Precision::fp64, Precision::mixed)),  \
                             engine_label)

}  // namespace quadrel::md::testing
