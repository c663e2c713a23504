// The judge's molecules, against physics.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "md/reference/reference_engine.hpp"
#include "quadrel/error.hpp"
#include "support/molecules.hpp"

namespace quadrel::md::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const Box tilted{{Vec3{1.9, 0.1, 0}, Vec3{0.5, 1.9, -0.2}, Vec3{-0.4, 0.3, 2}}, {true, true, true}};

std::unique_ptr<Engine> engine_of(const Sample& sample) {
    return make_reference_engine(sample.system, sample.state);
}

double potential(const Sample& sample) {
    return engine_of(sample)->measure().potential();
}

/// Of a function of one number, at zero.
double minus_slope(const std::function<double(double)>& energy) {
    return (energy(-1e-6) - energy(1e-6)) / 2e-6;
}

/// Eight molecules with every kind of term.
Sample everything(CoulombMethod coulomb) {
    Sample sample = mixed_molecules(tilted, {.coulomb = coulomb, .cutoff = 0.85, .restraints = true, .wrapped = true});
    sample.system.force_field.switch_distance = 0.7;
    Topology& topology = sample.system.topology;
    const AtomIds<4> chain = topology.torsions.front().atoms;
    topology.distance_restraints.push_back({{chain[0], chain[3]}, 100, 0.05, 0.1});
    topology.angle_restraints.push_back({{chain[0], chain[1], chain[2]}, 10, 1, 1.2});
    topology.dihedral_restraints.push_back({chain, 5, 0.3, 0.4});
    return sample;
}

class Molecules : public ::testing::TestWithParam<CoulombMethod> {};
INSTANTIATE_TEST_SUITE_P(Reference, Molecules, ::testing::Values(CoulombMethod::reaction_field, CoulombMethod::pme),
                         [](const auto& each) { return each.param == CoulombMethod::pme ? "ewald" : "field"; });

TEST_P(Molecules, EveryForceIsMinusTheGradient) {
    const Sample sample = everything(GetParam());
    const std::vector<Vec3> forces = engine_of(sample)->forces();
    Dice dice(1);
    for (std::size_t id = 0; id < sample.system.size(); ++id) {
        const Vec3 direction = dice.point(-1, 1);
        const double wanted = minus_slope([&](double distance) {
            Sample moved = sample;
            moved.state.positions[id] += distance * direction;
            return potential(moved);
        });
        EXPECT_NEAR(dot(forces[id], direction), wanted, 2e-5) << "atom " << id;
    }
}

TEST_P(Molecules, TheVirialIsMinusTheResponseToStrain) {
    const Sample sample = everything(GetParam());
    const Mat3 virial = engine_of(sample)->measure().virial;
    for (std::size_t from = 0; from < 3; ++from) {
        for (std::size_t to = 0; to < 3; ++to) {
            const double wanted = minus_slope([&](double strain) {
                Sample strained = sample;
                const auto shear = [&](Vec3& v) { v[to] += strain * v[from]; };
                std::ranges::for_each(strained.state.positions, shear);
                std::ranges::for_each(strained.system.box.vectors, shear);
                for (Restraint& restraint : strained.system.topology.restraints) {
                    // The body's centre follows, and it turns with the box: only the symmetric strain is left out.
                    shear(restraint.position);
                    restraint.position[to] -= strain / 2 * restraint.arm[from];
                    restraint.position[from] -= strain / 2 * restraint.arm[to];
                }
                return potential(strained);
            });
            EXPECT_NEAR(virial[from][to], wanted, 1e-5);
        }
    }
}

TEST_P(Molecules, TheVirialOfConstraintGroupsIsMinusTheResponseToAStretch) {
    const Sample sample = everything(GetParam());
    const Measurement sums = engine_of(sample)->measure();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double wanted = minus_slope([&](double strain) {
            Vec3 factors{1, 1, 1};
            factors[axis] += strain;
            const auto engine = engine_of(sample);
            engine->scale_box(factors);
            return engine->measure().potential();
        });
        EXPECT_NEAR(sums.virial[axis][axis] + sums.constraint_group_virial[axis][axis], wanted, 1e-5);
    }
}

TEST(Reference, TheSampleHoldsEveryKindOfTermAndConstraintGroup) {
    const Sample sample = everything(CoulombMethod::none);
    Topology::for_each_list(sample.system.topology, [](const auto& list) { EXPECT_FALSE(list.empty()); });
    const std::vector<kernels::ConstraintGroup> constraint_groups = find_constraint_groups(sample.system);
    for (kernels::Shape shape = kernels::STAR_1; shape <= kernels::WATER; ++shape) {
        EXPECT_GT(std::ranges::count(constraint_groups, shape, &kernels::ConstraintGroup::shape), 0) << shape;
    }
}

TEST(Reference, SplittingMoleculesAcrossFacesChangesNothing) {
    MoleculeOptions options{.coulomb = CoulombMethod::pme, .cutoff = 0.85, .restraints = true};
    const double whole = potential(mixed_molecules(tilted, options));
    options.wrapped = true;
    EXPECT_NEAR(potential(mixed_molecules(tilted, options)), whole, 1e-9);
}

/// Charges at fractional coordinates, and no other force.
Sample ions(const Mat3& cell, const std::vector<std::pair<Vec3, double>>& charges) {
    Sample sample = empty_sample({cell, {true, true, true}}, 0.1);
    sample.system.force_field.pairs[0].epsilon = 0;
    sample.system.force_field.coulomb = {CoulombMethod::pme, 0.1};
    for (const auto& [place, charge] : charges) sample.add(combine(cell, place), 0, 1, charge);
    return sample;
}

const Mat3 cube{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};

TEST(Ewald, GivesMadelungsConstants) {
    const Mat3 face_centred{Vec3{0, 1, 1}, Vec3{1, 0, 1}, Vec3{1, 1, 0}};
    const double diagonal = std::numbers::sqrt3 / 2;
    EXPECT_NEAR(potential(ions(face_centred, {{{}, 1}, {{0.5, 0.5, 0.5}, -1}})), -1.747564594633, 1e-8);
    EXPECT_NEAR(potential(ions(face_centred, {{{}, 1}, {{0.25, 0.25, 0.25}, -1}})) * diagonal, -1.638055053389, 1e-8);
    EXPECT_NEAR(potential(ions(cube, {{{}, 1}, {{0.5, 0.5, 0.5}, -1}})) * diagonal, -1.762674773071, 1e-8);
}

TEST(Ewald, GivesWignersConstantForOneChargeInItsBackground) {
    const Measurement sums = engine_of(ions(cube, {{{0.3, 0.2, 7}, 1}}))->measure();
    EXPECT_NEAR(sums.coulomb, -2.837297479481 / 2, 1e-8);
    EXPECT_NEAR(sums.virial[1].y, sums.coulomb / 3, 1e-7);
}

TEST(Ewald, AnExcludedPairLosesOneImageAtAnyDistance) {
    for (const double r : {0.3, 1e-3, 2e-6}) {
        Sample sample = ions(cube, {{{}, 1}, {{-r, 0, 0}, -2}});
        const double with_pair = potential(sample);
        sample.system.topology.exclusions = {{0, 1}};
        EXPECT_NEAR(potential(sample), with_pair + 2 / r, 1e-8);
    }
    Sample coincident = ions(cube, {{{}, 1}, {{}, -2}});
    coincident.system.topology.exclusions = {{0, 1}};
    EXPECT_NEAR(potential(coincident), -2.837297479481 / 2, 1e-8);
}

TEST(Ewald, SevenHundredCellsHaveSevenHundredTimesTheEnergyOfOne) {
    std::vector<std::pair<Vec3, double>> charges;
    const Box block = Box::orthorhombic({7, 10, 10});
    const auto fractions = [&](Vec3 point) { return project(reciprocal(block.vectors), point); };
    const std::vector<std::pair<Vec3, double>> basis{{{}, 1}, {{0.3, 0.4, 0.1}, -2}, {{0.7, 0.6, 0.5}, 0.5}};
    for (const Vec3& corner : lattice_in(block, 1)) {
        for (const auto& [place, charge] : basis) charges.emplace_back(fractions(corner + place), charge);
    }
    const auto one = engine_of(ions(cube, basis));
    const auto many = engine_of(ions(block.vectors, charges));
    EXPECT_NEAR(many->measure().coulomb / 700, one->measure().coulomb, 1e-8);
    EXPECT_LT(norm(many->forces().back() - one->forces().back()), 1e-7);
}

TEST(Reference, APairOfFullWeightIsAnOrdinaryPair) {
    for (const CoulombMethod method : {CoulombMethod::plain, CoulombMethod::reaction_field, CoulombMethod::pme}) {
        Sample sample = everything(method);
        Topology& topology = sample.system.topology;
        for (WeightedPair& pair : topology.weighted_pairs) pair.lennard_jones = pair.coulomb = 1;
        const double weighted = potential(sample);
        for (const WeightedPair& pair : topology.weighted_pairs) std::erase(topology.exclusions, pair.atoms);
        topology.weighted_pairs.clear();
        EXPECT_NEAR(potential(sample), weighted, 1e-9);
    }
}

/// Every pair counts, so the energy is smooth.
Sample cloud(MoleculeOptions options) {
    options.coulomb = CoulombMethod::plain;
    options.cutoff = no_cutoff;
    return mixed_molecules({Box::orthorhombic({1.6, 1.6, 1.6}).vectors, {}}, options);
}

/// The RMS distance of the total energy from its start, over 0.4 ps.
double energy_error(const Sample& sample, int steps_per_look) {
    const auto engine = engine_of(sample);
    engine->set_dynamics({0.004 / steps_per_look, Integrator::verlet, {}, 0});
    const auto total = [&] { return engine->measure().potential() + engine->measure().kinetic; };
    const double start = total();
    double squares = 0;
    for (int look = 0; look < 100; ++look) {
        engine->advance(steps_per_look);
        squares += std::pow(total() - start, 2);
    }
    return std::sqrt(squares / 100);
}

TEST(Reference, TheErrorOfTheEnergyFallsWithTheSquareOfTheStep) {
    for (const bool constraints : {true, false}) {
        const Sample sample = cloud({.constraints = constraints, .restraints = true, .frozen = true});
        const double coarse = energy_error(sample, 8);
        EXPECT_LT(coarse, 0.2);
        EXPECT_NEAR(coarse / energy_error(sample, 16), 4, 0.1);
    }
}

TEST(Reference, StepsKeepTheConstraintsTheSitesAndTheFrozenAtoms) {
    const Sample sample = mixed_molecules(tilted, {.cutoff = 0.85, .frozen = true, .wrapped = true, .seed = 2});
    ASSERT_GT(sample.system.frozen_count(), 1);
    const auto engine = engine_of(sample);
    engine->set_dynamics({0.002, Integrator::verlet, Langevin{300, 5}, 1});
    engine->advance(200);

    const State state = engine->state();
    const Images images(tilted);
    for (const auto& [atoms, length] : sample.system.topology.constraints) {
        const Vec3 link = images.nearest(state.positions[atoms[1]] - state.positions[atoms[0]]);
        EXPECT_NEAR(norm(link), length, 1e-14);
        EXPECT_NEAR(dot(link, state.velocities[atoms[1]] - state.velocities[atoms[0]]), 0, 1e-13);
    }
    std::vector<Vec3> at_rest = sample.state.positions;
    for (std::size_t id = 0; id < at_rest.size(); ++id) {
        if (sample.system.masses[id] > 0) at_rest[id] = state.positions[id];
        if (sample.system.masses[id] == 0) {
            EXPECT_EQ(state.velocities[id], Vec3{});
        }
    }
    ConstraintSolver(sample.system).place_sites(tilted, at_rest);
    EXPECT_TRUE(state.positions == at_rest);
}

TEST(Reference, StepsRunBackWhenTheVelocitiesAreReversed) {
    const Sample sample = cloud({});
    const auto engine = engine_of(sample);
    engine->set_dynamics({0.002, Integrator::verlet, {}, 0});
    engine->advance(50);
    engine->scale_velocities(-1, {});
    engine->advance(50);
    for (std::size_t id = 0; id < sample.system.size(); ++id) {
        EXPECT_LT(norm(engine->state().positions[id] - sample.state.positions[id]), 1e-11);
    }
}

TEST(Reference, WhatConstraintGroupsDoNotMoveByThemselvesTheirCentresDo) {
    const Sample sample = waters(Box::orthorhombic({0.62, 0.62, 0.62}), {.cutoff = 0.3});
    double centres = 0;
    for (std::size_t first = 0; first < sample.system.size(); first += 3) {
        Vec3 momentum;
        for (std::size_t id = first; id < first + 3; ++id) {
            momentum += sample.system.masses[id] * sample.state.velocities[id];
        }
        centres += dot(momentum, momentum) / 18.015;
    }
    const Measurement sums = engine_of(sample)->measure();
    EXPECT_NEAR(2 * sums.kinetic - trace(sums.constraint_group_motion), centres, 1e-11);
}

TEST(Reference, AConstraintThatCannotBeMetNamesItsAtoms) {
    Sample sample = waters(Box::orthorhombic({0.62, 0.62, 0.62}), {.cutoff = 0.3});
    sample.state.velocities[4] = {100, -100, 100};
    const auto engine = engine_of(sample);
    engine->set_dynamics({0.002, Integrator::verlet, {}, 0});
    EXPECT_THAT([&] { engine->advance(1); }, ThrowsMessage<RunError>(HasSubstr("atom 4, atom 5 and atom 6")));
}

TEST(Reference, ANewStateClearsAForceThatWasNotFinite) {
    const Sample sample = cloud({});
    State torn = sample.state;
    torn.positions[sample.system.topology.fene_bonds[0].atoms[0]].x += 0.5;
    const auto engine = make_reference_engine(sample.system, torn);
    EXPECT_THAT([&] { engine->measure(); }, ThrowsMessage<RunError>(HasSubstr("not finite")));
    engine->set_state(sample.state);
    EXPECT_EQ(engine->measure().potential(), potential(sample));
}

}  // namespace
}  // namespace quadrel::md::testing
