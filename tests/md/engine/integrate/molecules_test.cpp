// Molecules on every device, against the reference.

#include "support/molecules.hpp"
#include "md/physics/bonded/restraints.hpp"

#include <gmock/gmock.h>

#include "md/engine/engine_fixture.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const Box small_box{{Vec3{1.9, 0.1, 0}, Vec3{0.5, 1.9, -0.2}, Vec3{-0.4, 0.3, 2}}, {true, true, true}};
const Box large_box{{Vec3{4.2, 0, 0}, Vec3{1.3, 3.5, 0}, Vec3{-0.9, 1.1, 3.4}}, {true, true, true}};
const Box water_box = Box::orthorhombic({1.87, 1.9, 2.2});

Sample with_tolerance(Sample sample, double tolerance) {
    sample.system.force_field.coulomb.tolerance = tolerance;
    return sample;
}

class Molecules : public EngineTest {
protected:
    /// Takes an engine and the reference through the same story, and compares where they end.
    void expect_reference_story(const Sample& sample, const std::function<void(Engine&)>& story,
                                const Tuning& tuning = {}, double limit_in_double = 1e-8) const {
        const auto engine = engine_for(sample, tuning);
        const auto reference = make_reference_engine(sample.system, sample.state);
        story(*engine);
        story(*reference);
        const double limit = is_mixed() || has_mesh(sample.system) ? 1e-3 : limit_in_double;
        const std::vector<Vec3> positions = engine->state().positions;
        std::vector<Vec3> wanted = reference->state().positions;
        for (const VirtualSite& site : sample.system.topology.sites) {  // which may be at any image
            const std::uint32_t id = site.atoms[0];
            wanted[id] += Images(engine->box()).laps_in(positions[id] - wanted[id]);
        }
        EXPECT_LT(largest_difference(positions, wanted), 0.1 * limit);
        EXPECT_LT(largest_difference(engine->state().velocities, reference->state().velocities), 10 * limit);
        EXPECT_EQ(engine->box().vectors, reference->box().vectors);

        System now = sample.system;
        now.box = engine->box();
        follow_box(sample.system.box, now.box, now.topology.restraints);
        expect_reference_forces(*engine, now);
    }
};
ON_EVERY_ENGINE(Molecules);

TEST_P(Molecules, EveryTermMatchesTheReferenceInAnyBox) {
    Sample cloud = mixed_molecules({}, {.restraints = true});
    expect_reference_forces(cloud);
    cloud.system.box = Box::orthorhombic({500, 400, 300});
    expect_reference_forces(cloud);
    expect_reference_forces(mixed_molecules({}, {.coulomb = CoulombMethod::plain, .cutoff = no_cutoff}));
    for (const Box& box : {small_box, large_box}) {
        expect_reference_forces(mixed_molecules(box, {.cutoff = 0.85, .restraints = true, .wrapped = true}));
        expect_reference_forces(mixed_molecules(box, {.cutoff = 0.85, .constraints = false, .frozen = true}));
    }
}

TEST_P(Molecules, ForceSwitchesAndAReactionFieldOnExcludedPairsMatchTheReference) {
    Sample sample = mixed_molecules(large_box, {.wrapped = true});
    ForceField& force_field = sample.system.force_field;
    force_field.coulomb.reacts_to_all = true;
    force_field.switch_distance = 0.5;
    for (const SwitchShape shape : {SwitchShape::charmm_force, SwitchShape::gromacs_force}) {
        force_field.switch_shape = shape;
        expect_reference_forces(sample, {.has_cluster_lists = shape == SwitchShape::charmm_force});
    }
}

/// Steps with and without a bath, a measurement between them, and a change of the box.
void tell_story_of_networks(Engine& engine) {
    engine.set_dynamics(langevin(0.001, 300, 5));
    engine.advance(15);
    engine.measure();
    engine.scale_box({1.01, 0.99, 1.02});
    engine.set_dynamics(verlet(0.001));
    engine.advance(15);
}

TEST_P(Molecules, SmallConstraintNetworksStepLikeTheReference) {
    const Sample sample = mixed_molecules(large_box, {.all_bonds = true, .wrapped = true});
    expect_reference_story(sample, tell_story_of_networks, {.has_cluster_lists = true}, 1e-5);
    const auto steps = [](Engine& engine) {
        engine.set_dynamics(verlet(0.001));
        engine.advance(10);
    };
    expect_reference_story(mixed_molecules(large_box, {.all_bonds = true, .frozen = true}), steps, {}, 1e-5);
}

TEST_P(Molecules, ANetworkOfManyBlocksThatWindsRoundTheBoxStepsLikeTheReference) {
    MoleculeMaker maker(large_box, {.wrapped = true});
    maker.add_polymer({}, 700);
    maker.add_water({1, 1, 1}, 3);
    expect_reference_story(maker.finish(), tell_story_of_networks, {}, 1e-5);
}

TEST_P(Molecules, ANetworkMayHaveManyLinksOnOneAtomUpToALimit) {
    const auto hub = [](std::uint32_t arms) {
        MoleculeMaker maker(large_box, {});
        maker.add_hub({1, 1, 1}, arms);
        maker.add_water({2, 1, 1}, 3);
        return maker.finish();
    };
    expect_reference_story(hub(12), tell_story_of_networks, {}, 1e-5);
    EXPECT_THAT([&] { return engine_for(hub(65)); },
                ThrowsMessage<InputError>(HasSubstr("atom 1 is in 65 constraints")));
}

TEST_P(Molecules, ANetworkThatIsTornApartNamesTheLink) {
    MoleculeMaker maker(large_box, {});
    maker.add_polymer({}, 20);
    Sample sample = maker.finish();
    sample.state.velocities[11] = {500, 0, 0};
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.001));
    EXPECT_THAT([&] { engine->advance(2); }, ThrowsMessage<RunError>(HasSubstr("between atom 11 and atom 12")));
}

/// More atoms than a GPU stages at a time, with no cutoff, and so far from the origin that a float cannot place them.
Sample distant_droplet() {
    MoleculeMaker maker({}, {});
    for (int k = 0; k < 8 * 8 * 6; ++k)
        maker.add_water(Vec3{300, -200, 100} + 0.35 * Vec3{1.0 * (k % 8), 1.0 * (k / 8 % 8), std::floor(k / 64.0)}, 3);
    maker.add_chain({299, -200, 100});
    Sample sample = maker.finish();
    for (LennardJones& pair : sample.system.force_field.pairs) pair.cutoff = no_cutoff;
    sample.system.force_field.coulomb.method = CoulombMethod::plain;
    sample.system.force_field.coulomb.cutoff = no_cutoff;
    return sample;
}

void take_a_few_steps(Engine& engine) {
    engine.set_dynamics(langevin(0.001, 300, 5));
    engine.advance(2);
}

TEST_P(Molecules, WithNoCutoffAllPairsCount) {
    expect_reference_story(distant_droplet(), take_a_few_steps);
}

TEST_P(Molecules, ImplicitSolventMatchesTheReference) {
    Sample sample = distant_droplet();
    ImplicitSolvent& solvent = sample.system.implicit_solvent.emplace();
    solvent = {"gbn2", {}, obc_offset, {{0.27, 0.2}, {0.3, 0.25}, {0.31, 0.1}, {0.33, 0.15}}, 2, 0.68, 2, 60, 0.9, 28};
    for (std::size_t id = 0; id < sample.system.size(); ++id) {
        const bool is_heavy = sample.system.masses[id] > 2;
        solvent.atoms.push_back(obc2_atom(sample.system.charges[id], is_heavy ? 0.17 : 0.1, id % 50 == 0 ? 1.3 : 0.8));
        solvent.atoms.back().neck_class = is_heavy ? 1 : 0;
    }
    expect_reference_story(sample, take_a_few_steps);
}

TEST_P(Molecules, ExclusionsHoldWhenTheHaloIsNotStaged) {
    for (const bool has_cluster_lists : {false, true}) {
        expect_reference_forces(waters(water_box, {.wrapped = true}, 4), {{}, {}, 21000, has_cluster_lists});
    }
}

TEST_P(Molecules, ClusterListsHoldInAnyBox) {
    Sample cloud = mixed_molecules({});
    expect_reference_forces(cloud, {.has_cluster_lists = true});
    cloud.system.box = Box::orthorhombic({500, 400, 300});
    expect_reference_forces(cloud, {.has_cluster_lists = true});
    expect_reference_forces(mixed_molecules(large_box, {.wrapped = true}),
                            {.tile_atoms = 32, .has_cluster_lists = true});
}

TEST_P(Molecules, ClusterListsKeepEachCutoff) {
    for (const double cutoff : {0.6, 1.1}) {
        Sample sample = mixed_molecules(large_box, {.wrapped = true});
        sample.system.force_field.coulomb.cutoff = cutoff;
        expect_reference_forces(sample, {.has_cluster_lists = true});
    }
}

TEST_P(Molecules, ClusterListsStepLikeTheReference) {
    const auto story = [](Engine& engine) {
        engine.set_dynamics(langevin(0.001, 300, 5));
        engine.advance(40);
        engine.measure();
        engine.advance(40);
    };
    expect_reference_story(mixed_molecules(large_box, {.frozen = true, .wrapped = true}), story,
                           {.has_cluster_lists = true});
}

// There are enough springs for a GPU's windows. Many reach out of those, and one overflows their 32 bits.
TEST_P(Molecules, AnElasticNetworkInClusterListsStepsLikeTheReference) {
    Sample sample = waters(water_box);
    std::vector<HarmonicBond>& springs = sample.system.topology.bonds;
    for (std::uint32_t oxygen = 0; oxygen < sample.system.size(); oxygen += 3) {
        for (std::uint32_t other = oxygen + 3; other < sample.system.size(); other += 3)
            springs.push_back({{oxygen, other}, 100, 0.5});
    }
    ASSERT_GT(springs.size(), 20000);
    springs.front() = {springs.front().atoms, 1e6, 1.3};
    const auto story = [](Engine& engine) {
        engine.set_dynamics(verlet(2e-5));
        engine.advance(2);
    };
    expect_reference_story(sample, story, {.has_cluster_lists = true});
}

TEST_P(Molecules, ClusterListsStepLikeTheReferenceInAField) {
    Sample sample = mixed_molecules(large_box, {.restraints = true, .wrapped = true});
    sample.system.external_forces.electric_field = {100, 0, -200};
    const auto story = [](Engine& engine) {
        engine.set_dynamics(verlet(0.001));
        engine.advance(40);
    };
    expect_reference_story(sample, story, {.has_cluster_lists = true});
}

TEST_P(Molecules, AFieldOnSitesOutOfThePlaneAddsNothingToTheVirial) {
    Sample sample = waters(water_box, {}, 5);
    const Mat3 without = engine_for(sample)->measure().virial;
    sample.system.external_forces.electric_field = {100, 0, -200};
    const Mat3 with = engine_for(sample)->measure().virial;
    for (std::size_t axis = 0; axis < 3; ++axis)
        EXPECT_LE(norm(with[axis] - without[axis]), 1e-9 * norm(without[axis]));
    expect_reference_forces(sample);
}

TEST_P(Molecules, ABondThatSnapsInClusterListsStopsTheRun) {
    Sample sample = mixed_molecules(large_box, {.wrapped = true});
    const auto [bead, partner] = sample.system.topology.fene_bonds.front().atoms;
    const Vec3 bond = Images(large_box).nearest(sample.state.positions[bead] - sample.state.positions[partner]);
    sample.state.velocities[bead] = 150 / norm(bond) * bond;
    const auto engine = engine_for(sample, {.has_cluster_lists = true});
    engine->set_dynamics(verlet(0.001));
    EXPECT_THAT([&] { engine->advance(2); }, ThrowsMessage<RunError>(HasSubstr("step 2")));
}

TEST_P(Molecules, AClashInClusterListsCostsTheOtherForcesNoDigit) {
    for (const double gap : {0.15, 0.02}) {  // forces of 1e6 and 1e17
        Sample sample = mixed_molecules(large_box, {.wrapped = true});
        const std::vector<Vec3> before = make_reference_engine(sample.system, sample.state)->forces();
        const auto& masses = sample.system.masses;
        const auto first_ion = std::ranges::find(masses, 23) - masses.begin();
        const auto next_ion = std::find(masses.begin() + first_ion + 1, masses.end(), 23) - masses.begin();
        sample.state.positions[next_ion] = sample.state.positions[first_ion] + Vec3{gap, 0, 0};
        const std::vector<Vec3> wanted = make_reference_engine(sample.system, sample.state)->forces();
        const auto engine = engine_for(sample, {.has_cluster_lists = true});
        const std::vector<Vec3> got = engine->forces();
        for (std::size_t id = 0; id < got.size(); ++id)
            ASSERT_LE(norm(got[id] - wanted[id]), 10 * tolerance() * (rms(before) + norm(wanted[id]))) << id;

        if (gap > 0.1) continue;
        engine->set_dynamics(verlet(0.001));
        EXPECT_THROW(engine->advance(1), RunError);
    }
}

TEST_P(Molecules, CharmmsSwitchMatchesTheReference) {
    Sample sample = mixed_molecules(large_box);
    sample.system.force_field.switch_distance = 0.6;
    sample.system.force_field.switch_shape = SwitchShape::charmm;
    expect_reference_forces(sample);
}

TEST_P(Molecules, AChargedTiltedBoxMatchesPlainEwald) {
    const MoleculeOptions options{.coulomb = CoulombMethod::pme, .cutoff = 0.85, .wrapped = true};
    for (const Box& box : {small_box, large_box}) {
        expect_reference_forces(with_tolerance(mixed_molecules(box, options), 1e-6));
    }
}

TEST_P(Molecules, TheErrorOfPmeIsNearItsTolerance) {
    const Sample water = waters(water_box, {.coulomb = CoulombMethod::pme});
    const std::vector<Vec3> exact = make_reference_engine(water.system, water.state)->forces();
    for (const double aim : {1e-3, 5e-4, 1e-4, 1e-6}) {
        std::vector<Vec3> errors = engine_for(with_tolerance(water, aim))->forces();
        for (std::size_t id = 0; id < exact.size(); ++id) errors[id] -= exact[id];
        EXPECT_LT(rms(errors) / rms(exact), 1.1 * aim + (is_mixed() ? 5e-6 : 0)) << aim;
    }
}

// The barostat follows the virial, and the default tolerance has splines of another order than the tight ones above.
// 20 bar change the density of water by 0.1%.
TEST_P(Molecules, AtTheDefaultToleranceOfPmeThePressureIsThatOfPlainEwald) {
    const Sample water = with_tolerance(waters(water_box, {.coulomb = CoulombMethod::pme}), 5e-4);
    const Measurement exact = make_reference_engine(water.system, water.state)->measure();
    const Measurement got = engine_for(water)->measure();
    constexpr double bar = 0.0602214076;  // in kJ / (mol nm^3)
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto molecular = [&](const Measurement& sums) {
            return sums.virial[axis] + sums.constraint_group_virial[axis];
        };
        EXPECT_LT(norm(molecular(got) - molecular(exact)) / water_box.volume(), 20 * bar) << axis;
    }
}

TEST_P(Molecules, StepsFollowTheReference) {
    for (const Dynamics& dynamics : {verlet(0.001), langevin(0.001, 300, 5)}) {
        const auto story = [&](Engine& engine) {
            engine.set_dynamics(dynamics);
            engine.advance(90);
        };
        expect_reference_story(mixed_molecules(large_box, {.restraints = true, .frozen = true, .wrapped = true}),
                               story);
        expect_reference_story(mixed_molecules({}), story);
    }
}

TEST_P(Molecules, StretchesAndNewStatesFollowTheReference) {
    const auto story = [](Engine& engine) {
        engine.set_dynamics(verlet(0.001));
        for (const Vec3 factors : {Vec3{0.999, 0.999, 1.002}, Vec3{1.04, 1.02, 1.05}, Vec3{0.96, 0.97, 0.95}}) {
            engine.advance(7);
            engine.scale_box(factors);
            engine.advance(2);
            engine.scale_velocities(0.9, {});
            engine.scale_velocities(1, -1 * engine.centre_velocity());
        }
        State reversed = engine.state();
        for (Vec3& velocity : reversed.velocities) velocity = -1 * velocity;
        engine.set_state(reversed);
        engine.advance(5);
    };
    expect_reference_story(mixed_molecules(large_box, {.restraints = true, .wrapped = true}), story);
    expect_reference_story(
        with_tolerance(mixed_molecules(small_box, {.coulomb = CoulombMethod::pme, .cutoff = 0.85}), 1e-6), story);
}

TEST_P(Molecules, LookingAndSplittingChangeNoBitUnderPme) {
    const Sample sample = mixed_molecules(large_box, {.coulomb = CoulombMethod::pme, .temperature = 600});
    const auto at_once = engine_for(sample);
    const auto in_pieces = engine_for(sample);
    for (Engine* engine : {at_once.get(), in_pieces.get()}) engine->set_dynamics(langevin(0.001, 600, 1));
    at_once->advance(66);
    for (int steps = 1; steps <= 11; ++steps) {
        in_pieces->advance(steps);
        in_pieces->forces();
    }
    EXPECT_EQ(at_once->state().positions, in_pieces->state().positions);
    EXPECT_EQ(at_once->state().velocities, in_pieces->state().velocities);
}

TEST_P(Molecules, AConstraintThatCannotBeMetNamesItsAtoms) {
    Sample sample = waters(water_box);
    sample.state.velocities[4] = {100, -100, 100};
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.002));
    EXPECT_THAT([&] { engine->advance(9); }, ThrowsMessage<RunError>(HasSubstr("atom 4, atom 5 and atom 6")));
}

TEST_P(Molecules, ANewStateClearsAForceThatWasNotFinite) {
    const Sample sample = mixed_molecules(large_box);
    Sample torn = sample;
    torn.state.positions[sample.system.topology.fene_bonds[0].atoms[0]].x += 0.5;
    const auto engine = engine_for(torn);
    EXPECT_THAT([&] { engine->measure(); }, ThrowsMessage<RunError>(HasSubstr("not finite")));
    engine->set_state(sample.state);
    expect_reference_forces(*engine, sample.system);
}

}  // namespace
}  // namespace quadrel::md::testing
