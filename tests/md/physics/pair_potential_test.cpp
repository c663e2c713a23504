#include <gtest/gtest.h>

#include "md/physics/pair/pair_terms.hpp"

namespace quadrel::md {
namespace {

ForceField one_type(const LennardJones& pair) {
    ForceField force_field;
    force_field.type_names = {"A"};
    force_field.pairs = {pair};
    return force_field;
}

kernels::PairResult at(const ForceField& force_field, double r, double charges = 0) {
    return kernels::interact(pair_rules(force_field), lennard_jones_table(force_field)[0], charges, r * r);
}

TEST(LennardJones, HasItsZeroAtSigmaAndItsWellOfDepthEpsilon) {
    const ForceField force_field = one_type({0.34, 0.996, 1});
    const double well = 0.34 * std::pow(2, 1.0 / 6);
    EXPECT_NEAR(at(force_field, 0.34).lennard_jones, 0, 1e-14);
    EXPECT_NEAR(at(force_field, well).lennard_jones, -0.996, 1e-14);
    EXPECT_NEAR(at(force_field, well).force_over_r, 0, 1e-12);
    EXPECT_EQ(at(force_field, 1).lennard_jones, 0);
}

TEST(LennardJones, AShiftChangesOnlyTheEnergy) {
    const ForceField cut = one_type({1, 1, 2.5});
    ForceField shifted = cut;
    shifted.shift = true;
    EXPECT_NEAR(at(shifted, 1.5).lennard_jones - at(cut, 1.5).lennard_jones, 0.016316891136, 1e-14);
    EXPECT_EQ(at(shifted, 1.5).force_over_r, at(cut, 1.5).force_over_r);
}

TEST(LennardJones, TheSwitchIsTheQuinticOnTheEnergy) {
    const ForceField cut = one_type({1, 1, 3});
    ForceField switched = cut;
    switched.switch_distance = 2;
    for (const auto& [r, factor] : {std::pair{1.5, 1.0}, {2.25, 0.896484375}, {2.5, 0.5}, {3 - 1e-5, 0.0}}) {
        EXPECT_NEAR(at(switched, r).lennard_jones / at(cut, r).lennard_jones, factor, 1e-13);
    }
}

TEST(Coulomb, PlainIsOneOverRUpToTheCutoff) {
    ForceField force_field = one_type({});
    force_field.coulomb = {CoulombMethod::plain, 3};
    EXPECT_DOUBLE_EQ(at(force_field, 2, -3).coulomb, -1.5);
    EXPECT_EQ(at(force_field, 3.01, -3).coulomb, 0);
}

TEST(Coulomb, AReactionFieldHasOnsagersStrengthAndVanishesAtTheCutoff) {
    ForceField force_field = one_type({});
    force_field.coulomb = {CoulombMethod::reaction_field, 2, 10};
    EXPECT_NEAR(at(force_field, 1, 1).coulomb, 1 + 9.0 / 21 / 8 - 30.0 / 21 / 2, 1e-15);
    EXPECT_NEAR(at(force_field, 2 - 1e-12, 1).coulomb, 0, 1e-12);

    force_field.coulomb.dielectric = no_cutoff;  // a conductor, where the force vanishes too
    EXPECT_NEAR(at(force_field, 2 - 1e-12, 1).force_over_r, 0, 1e-12);
}

TEST(PairPotential, TheForceIsMinusTheSlopeOfTheEnergy) {
    for (int variant = 0; variant < 6; ++variant) {
        ForceField force_field = one_type({0.9, 1.3, 3});
        if (variant % 2 == 1) force_field.switch_distance = 1.7;
        force_field.coulomb = {static_cast<CoulombMethod>(variant / 2), 3, 20};
        const auto energy = [&](double r) {
            return at(force_field, r).lennard_jones + at(force_field, r, 0.7).coulomb;
        };
        for (int point = 0; point < 40; ++point) {
            const double r = 0.85 + 0.053 * point;
            const double slope = (energy(r + 1e-6) - energy(r - 1e-6)) / 2e-6;
            EXPECT_NEAR(at(force_field, r, 0.7).force_over_r * r, -slope, 1e-7) << variant << " at " << r;
        }
    }
}

}  // namespace
}  // namespace quadrel::md
