// Tabulated pair potentials against the reference, and against the closed forms that they stand for.

#include "md/engine/engine_fixture.hpp"
#include "md/physics/pair/tabulation.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md::testing {
namespace {

class Tables : public EngineTest {};
ON_EVERY_ENGINE(Tables);

double lennard_jones(double r) {
    return 4 * (std::pow(r, -12) - std::pow(r, -6));
}

double gaussian_core(double r) {
    return 3 * std::exp(-r * r);
}

double harmonic_repulsion(double r) {
    return 50 * std::pow(std::max(0.0, 1.3 - r), 2);
}

void set_curve(Sample& sample, std::size_t a, std::size_t b, const EnergyCurve& energy, double from, double cutoff) {
    ForceField& force_field = sample.system.force_field;
    force_field.set_spline(a, b, tabulate(energy, from, cutoff, force_field).spline);
}

/// Charged atoms of three types. Three pairs are tabulated, two are Lennard-Jones, and one does not act.
Sample mixture(Sample sample, double cutoff) {
    ForceField& force_field = sample.system.force_field;
    force_field.type_names = {"A", "B", "C"};
    force_field.pairs.assign(9, {0.9, 1.2, cutoff});
    force_field.set_pair(2, 2, {});
    force_field.coulomb = {CoulombMethod::reaction_field, cutoff, 20, 3.5};
    set_curve(sample, 0, 0, gaussian_core, 0, cutoff);
    set_curve(sample, 1, 0, lennard_jones, 0.5, 0.9 * cutoff);
    set_curve(sample, 1, 2, harmonic_repulsion, 0, cutoff);
    Dice dice(1);
    for (std::uint32_t& type : sample.system.types) type = dice.below(3);
    for (double& charge : sample.system.charges) charge = dice.between(-1, 1);
    return sample;
}

Sample liquid() {
    Sample sample = crystal(5, 0.8, 2.5);
    jiggle(sample, 0.12);
    sample.system.force_field.shift = true;
    return sample;
}

TEST_P(Tables, GiveTheForcesOfTheClosedForm) {
    Sample sample = liquid();
    const auto exact = make_reference_engine(sample.system, sample.state);
    set_curve(sample, 0, 0, lennard_jones, 0.5, 2.5);
    const auto engine = engine_for(sample);
    expect_reference_forces(*engine, sample.system);

    const double limit = std::max(spline_error_bound, tolerance());
    EXPECT_LT(largest_difference(engine->forces(), exact->forces()), limit * rms(exact->forces()));
    EXPECT_NEAR(engine->measure().lennard_jones / exact->measure().lennard_jones, 1, limit);
}

TEST_P(Tables, MixWithLennardJonesAndCoulomb) {
    expect_reference_forces(mixture(liquid(), 2.5));
}

TEST_P(Tables, WorkWhereEveryAtomVisitsEveryOther) {
    expect_reference_forces(mixture(droplet(2.5, 20), 20));
}

// Where smooth splines are the only pair force, a GPU's steps in mixed precision read a force table in their place.
TEST_P(Tables, StepsFollowTheReference) {
    Sample one_type = liquid();
    set_curve(one_type, 0, 0, lennard_jones, 0.5, 2.5);
    Sample two_types = liquid();
    two_types.system.force_field.type_names = {"A", "B"};
    two_types.system.force_field.pairs.assign(4, {1, 0, 2.5});
    set_curve(two_types, 0, 0, gaussian_core, 0, 2.5);
    set_curve(two_types, 0, 1, lennard_jones, 0.5, 2.2);
    for (std::size_t id = 0; id < two_types.system.size(); id += 3) two_types.system.types[id] = 1;

    for (Sample& sample : std::array{one_type, two_types}) {
        sample.heat(1);
        const auto engine = engine_for(sample);
        const auto reference = make_reference_engine(sample.system, sample.state);
        for (Engine* each : {engine.get(), reference.get()}) {
            each->set_dynamics(verlet(0.004));
            each->advance(30);
        }
        EXPECT_LT(largest_difference(engine->state().positions, reference->state().positions), tolerance());
    }
}

TEST_P(Tables, APairThatMovesBelowTheStartStopsTheRun) {
    Sample sample = liquid();
    set_curve(sample, 0, 0, gaussian_core, 0.5, 2.5);
    sample.state.positions[1] = sample.state.positions[0] + Vec3{0.535, 0, 0};
    sample.state.velocities[0] = {10, 0, 0};
    const auto engine = engine_for(sample);
    engine->set_dynamics(verlet(0.001));
    engine->advance(3);
    EXPECT_THROW(engine->advance(3), RunError);
}

TEST_P(Tables, ConserveEnergyAcrossAKink) {
    Sample sample = liquid();
    set_curve(sample, 0, 0, harmonic_repulsion, 0, 2.5);
    sample.heat(1);
    const auto engine = engine_for(sample);
    const double before = total_energy(*engine);
    engine->set_dynamics(verlet(0.001));
    engine->advance(200);
    EXPECT_NEAR(total_energy(*engine) / before, 1, 1e-4);
}

TEST_P(Tables, SoftAtomsMayCoincide) {
    Sample sample = liquid();
    set_curve(sample, 0, 0, gaussian_core, 0, 2.5);
    sample.state.positions[1] = sample.state.positions[0];
    expect_reference_forces(sample);
}

TEST_P(Tables, APairBelowTheStartStopsTheRun) {
    for (const double distance : {0.4999, 0.1, 0.0}) {
        SCOPED_TRACE(distance);
        Sample sample = liquid();
        set_curve(sample, 0, 0, gaussian_core, 0.5, 2.5);
        sample.state.positions[1] = sample.state.positions[0] + Vec3{distance, 0, 0};
        const auto take_a_step = [&] {
            const auto engine = engine_for(sample);
            engine->set_dynamics(verlet(0.001));
            engine->advance(1);
        };
        EXPECT_THROW(take_a_step(), RunError);
    }
}

}  // namespace
}  // namespace quadrel::md::testing
