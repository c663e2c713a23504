#include <gtest/gtest.h>

#include <numbers>

#include "md/physics/pair/pair_terms.hpp"
#include "support/systems.hpp"

namespace quadrel::md::testing {
namespace {

using std::numbers::pi;

TEST(TailCorrection, IsTheTextbookOne) {
    System system = crystal(5, 0.8, 3).system;
    EXPECT_EQ(tail_correction(system).energy, 0);
    system.force_field.tail_correction = true;
    const TailCorrection tail = tail_correction(system);
    EXPECT_NEAR(tail.energy / 500, 8 * pi / 3 * 0.8 * (std::pow(3, -9) / 3 - std::pow(3, -3)), 1e-14);
    EXPECT_NEAR(tail.virial / 3 / system.box.volume(), 16 * pi / 3 * 0.64 * (2 * std::pow(3, -9) / 3 - std::pow(3, -3)),
                1e-14);
}

TEST(TailCorrection, CountsUnlikePairsAndWhatASwitchTakes) {
    System system = crystal(5, 0.8, 3).system;
    ForceField& force_field = system.force_field;
    force_field.type_names = {"A", "B"};
    force_field.pairs.assign(4, {});
    force_field.set_pair(0, 1, {1.1, 0.7, 3});
    force_field.switch_distance = 2;
    force_field.tail_correction = true;
    std::fill_n(system.types.begin(), 100, 1);

    const kernels::LennardJonesTerms whole = lennard_jones_terms(force_field, {1.1, 0.7, no_cutoff});
    const kernels::LennardJonesTerms kept = lennard_jones_table(force_field)[1];
    TailCorrection wanted;
    constexpr int points = 100'000;
    for (int point = 0; point < points; ++point) {  // the midpoint rule in 1 / r, from 0 to 1 / 2
        const double r = 2 * points / (point + 0.5);
        const double shell = 100 * 400 / system.box.volume() * 4 * pi * std::pow(r, 4) / (2 * points);
        const kernels::PairResult all = kernels::interact({}, whole, 0, r * r);
        const kernels::PairResult counted = kernels::interact(pair_rules(force_field), kept, 0, r * r);
        wanted.energy += shell * (all.lennard_jones - counted.lennard_jones);
        wanted.virial += shell * (all.force_over_r - counted.force_over_r) * r * r;
    }
    EXPECT_NEAR(tail_correction(system).energy / wanted.energy, 1, 1e-8);
    EXPECT_NEAR(tail_correction(system).virial / wanted.virial, 1, 1e-8);
}

TEST(DrawnVelocities, HaveTheTemperatureNoMomentumAndEquipartition) {
    System system = crystal(15, 0.8, 3).system;
    system.units = md_units;
    for (std::size_t id = 0; id < system.size(); id += 2) system.masses[id] = 40;
    const std::vector<Vec3> velocities = draw_velocities(system, {}, 300, 1);

    Vec3 momentum;
    std::array<double, 2> kinetic{};
    for (std::size_t id = 0; id < system.size(); ++id) {
        momentum += system.masses[id] * velocities[id];
        kinetic[id % 2] += system.masses[id] * dot(velocities[id], velocities[id]) / 2;
    }
    EXPECT_LT(norm(momentum), 1e-10);
    EXPECT_NEAR(2 * (kinetic[0] + kinetic[1]) / (3 * 13499 * 0.00831446261815324), 300, 1e-9);
    EXPECT_NEAR(kinetic[0] / kinetic[1], 1, 0.056);  // four standard errors
}

}  // namespace
}  // namespace quadrel::md::testing
