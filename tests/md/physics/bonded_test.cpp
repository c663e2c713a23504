// Values in closed form. The reference's tests show that the forces are their gradients.

#include <gtest/gtest.h>

#include <numbers>

#include "md/physics/bonded/bonded_terms.hpp"

namespace quadrel::md {
namespace {

using kernels::TermResult;
using std::numbers::pi;

// Seen along bc, cd lies `phi` clockwise from the direction back along ab.
constexpr Vec3 ab{-0.9, 0, 0.4};
constexpr Vec3 bc{0, 0, 1.3};
Vec3 cd(double phi) {
    return {std::cos(phi), std::sin(phi), 0.6};
}

TEST(Bonded, ABondOfNoLengthHasAForceEverywhere) {
    const auto params = params_of(HarmonicBond{{}, 3, 0});
    EXPECT_DOUBLE_EQ(kernels::bond_forces(params, {0, 2, 0}).energy, 6);
    EXPECT_DOUBLE_EQ(kernels::bond_forces(params, {0, 2, 0}).forces[0].y, 6);
    EXPECT_EQ(kernels::bond_forces(params, {}).forces[0], Vec3{});
}

TEST(Bonded, KremerAndGrestsBondRestsAtItsKnownLengthAndBreaksAtItsReach) {
    const auto at = [](double r) { return kernels::fene_forces(params_of(FeneBond{{}, 30, 1.5, 1, 1}), {r, 0, 0}); };
    EXPECT_LT(at(0.9608).forces[0].x, 0);
    EXPECT_GT(at(0.9610).forces[0].x, 0);
    EXPECT_NEAR(at(1).energy, 1 - 33.75 * std::log(1 - 1 / 2.25), 1e-13);
    EXPECT_NEAR(at(1.13).energy, -33.75 * std::log(1 - 1.13 * 1.13 / 2.25), 1e-13);
    EXPECT_TRUE(is_finite(at(1.4999).forces[0]));
    for (const double r : {1.5, 1.6, 100.0}) EXPECT_FALSE(is_finite(at(r).forces[0]));
}

TEST(Bonded, AnAngleKeepsItsDigitsWhenNearlyStraight) {
    const auto params = params_of(HarmonicAngle{{}, 10, pi});
    for (const double bend : {2.0, 1e-3, 1e-8, 0.0}) {
        const TermResult result = kernels::angle_forces(params, {2, 0, 0}, {std::cos(bend), std::sin(bend), 0});
        EXPECT_NEAR(result.energy, 5 * bend * bend, 1e-14 * bend);
        EXPECT_NEAR(result.forces[0].y, -5 * bend, 1e-14);
    }
}

TEST(Bonded, AStraightLineGivesBoundedForces) {
    const Vec3 line{0.1, 0.7, -0.3};
    for (const double second : {3.0, -0.3}) {
        const TermResult angle = kernels::angle_forces(params_of(HarmonicAngle{{}, 1, 2}), line, second * line);
        EXPECT_LT(norm(angle.forces[1]), 20);
        const TermResult torsion =
            kernels::torsion_forces(params_of(PeriodicTorsion{{}, 1, 3, 1}), line, second * line, bc);
        const TermResult improper =
            kernels::improper_forces(params_of(HarmonicTorsion{{}, 1, 1}), bc, line, second * line);
        for (const TermResult& result : {torsion, improper}) {
            EXPECT_TRUE(std::isfinite(result.energy));
            for (const Vec3& force : result.forces) EXPECT_EQ(force, Vec3{});
        }
    }
}

TEST(Bonded, TorsionsFollowIupacsSign) {
    for (const double phi : {0.0, 0.7, -2.0, pi}) {
        for (const int periodicity : {0, 1, 3, max_periodicity}) {
            const auto params = params_of(PeriodicTorsion{{}, 2, periodicity, 0.4});
            EXPECT_NEAR(kernels::torsion_forces(params, ab, bc, cd(phi)).energy,
                        2 * (1 + std::cos(periodicity * phi - 0.4)), 1e-13);
        }
    }
}

TEST(Bonded, AnImproperGoesTheShortWayRound) {
    const auto params = params_of(HarmonicTorsion{{}, 2, pi - 0.1});
    EXPECT_NEAR(kernels::improper_forces(params, ab, bc, cd(-pi + 0.2)).energy, 0.09, 1e-14);
}

double smooth_surface(double phi, double psi) {
    return std::sin(phi + 2 * psi) + std::cos(phi);
}

CorrectionMap sampled_surface(std::size_t size) {
    CorrectionMap map{size, {}};
    const double step = 2 * pi / static_cast<double>(size);
    for (std::size_t j = 0; j < size; ++j) {
        for (std::size_t i = 0; i < size; ++i) {
            map.energies.push_back(smooth_surface(step * static_cast<double>(i), step * static_cast<double>(j)));
        }
    }
    return map;
}

TEST(Bonded, AMapMeetsItsPointsAndConvergesWithTheFourthPower) {
    const MapTable table = map_table({sampled_surface(24), sampled_surface(48)});
    const auto error = [&](std::size_t map, double phi, double psi) {
        const kernels::MapResult result =
            kernels::map_forces(table.all_params[map], table.patches.data(), kernels::dihedral_of(ab, bc, cd(phi)),
                                kernels::dihedral_of(ab, bc, cd(psi)));
        return std::abs(result.phi.energy + result.psi.energy - smooth_surface(phi, psi));
    };
    for (const double phi : {0.0, -1e-17, pi, -pi / 12}) EXPECT_LT(error(0, phi, -pi / 4), 1e-14);

    std::array<double, 2> worst{};
    for (int point = 0; point < 5000; ++point) {
        for (const std::size_t map : {0, 1}) worst[map] = std::max(worst[map], error(map, point, 0.37 * point));
    }
    EXPECT_LT(worst[0], 3e-4);
    EXPECT_NEAR(worst[0] / worst[1], 16, 1.5);
}

}  // namespace
}  // namespace quadrel::md
