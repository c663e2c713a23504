#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "device/choice.hpp"
#include "md/run/fixtures.hpp"
#include "md/run/platform.hpp"
#include "support/devices.hpp"

namespace quadrel::md {
namespace {

using testing::crystal;
using ::testing::HasSubstr;
using testing::parse;
using testing::stepper_for;
using testing::water;

std::string minimize_to(double max_force) {
    return fmt::format("[[stage]]\nminimize = {{ max_force = {} }}\n", max_force);
}

/// Lennard-Jones atoms with no box and no cutoff.
RunSpec cluster(const std::vector<Vec3>& positions, double max_force) {
    RunSpec spec = parse(crystal(minimize_to(max_force)));
    spec.system.box = {};
    spec.system.force_field.set_pair(0, 0, {1, 1});
    spec.system.types.resize(positions.size());
    spec.system.masses.resize(positions.size());
    spec.system.charges.resize(positions.size());
    spec.state = {positions, std::vector<Vec3>(positions.size())};
    return spec;
}

void scatter(RunSpec& spec) {
    std::mt19937_64 bits(5);
    std::uniform_real_distribution<double> share;
    for (Vec3& position : spec.state.positions) {
        position = combine(spec.system.box.vectors, {share(bits), share(bits), share(bits)});
    }
}

double largest_force(Stepper& stepper) {
    return norm(std::ranges::max(stepper.engine().forces(), {}, norm));
}

/// The reference keeps the minimiser's arrays on the host, and each device keeps them itself.
class MinimizerOn : public ::testing::TestWithParam<std::string> {
protected:
    static Stepper start(const RunSpec& spec, const std::string& precision = "double") {
        const Options options{GetParam(), precision, 1, {}};
        return Platform(spec, options).start(spec, options);
    }
};

std::vector<std::string> reference_and_devices() {
    std::vector<std::string> names = device::testing::usable_devices();
    names.emplace_back(device::reference_name);
    return names;
}

INSTANTIATE_TEST_SUITE_P(On, MinimizerOn, ::testing::ValuesIn(reference_and_devices()),
                         [](const auto& device) { return device::testing::label(device.param); });

TEST_P(MinimizerOn, FindsTheIcosahedronOf13Atoms) {
    std::vector<Vec3> positions{{0.1, 0, 0.05}};
    for (const double a : {-0.7, 0.6}) {
        for (const double b : {-0.9, 1.0}) positions.insert(positions.end(), {{0, a, b}, {a, b, 0}, {b, 0, a}});
    }
    const RunSpec spec = cluster(positions, 1e-9);
    Stepper stepper = start(spec);
    stepper.begin();
    EXPECT_NEAR(stepper.energy().total, -44.326801, 1e-6);  // Wales and Doye, J. Phys. Chem. A 101, 5111 (1997)
    EXPECT_LT(largest_force(stepper), 1e-9);
    EXPECT_LT(stepper.minima().at(0).iterations, 100);
}

TEST_P(MinimizerOn, PartsAtomsThatNearlyOrWhollyCoincide) {
    for (const double distance : {0.01, 1e-6, 0.0}) {
        const RunSpec spec = cluster({{}, {distance, 0, 0}}, 1e-3);
        Stepper stepper = start(spec, "mixed");
        stepper.begin();
        EXPECT_NEAR(stepper.energy().total, -1, 1e-5) << "from " << distance;
    }
}

TEST_P(MinimizerOn, SettlesAtomsThatWereThrownIntoABoxWithAPlainCutoff) {
    RunSpec spec = parse(crystal(minimize_to(1e-2)));
    scatter(spec);
    Stepper stepper = start(spec, "mixed");
    stepper.begin();
    EXPECT_LT(largest_force(stepper), 1e-2);
    EXPECT_LT(stepper.energy().total / 108, -5.8);
    EXPECT_EQ(stepper.engine().state().velocities, spec.state.velocities);
}

TEST_P(MinimizerOn, FindsTheWaterDimerAndKeepsItRigidAndWarm) {
    std::string text = water("tip4p-ew", minimize_to(1e-4));
    RunSpec spec = parse(text.replace(text.find("27"), 2, "2, density = 0.1"));
    spec.system.box = {};
    ForceField& field = spec.system.force_field;
    field.tail_correction = false;
    field.switch_distance.reset();
    field.pairs[0].cutoff = no_cutoff;
    field.coulomb = {CoulombMethod::plain, no_cutoff, 1, md_units.coulomb};
    Stepper stepper = start(spec);
    stepper.begin();
    const std::vector<Vec3> positions = stepper.engine().state().positions;
    EXPECT_TRUE(stepper.minima().at(0).converged);
    EXPECT_NEAR(stepper.energy().total, -28.65596, 1e-3);  // as OpenMM 8.6.1 finds it
    EXPECT_NEAR(norm(positions[5] - positions[4]), 0.09572, 1e-9);
    EXPECT_NEAR(stepper.thermo().temperature, 300, 1e-6);
}

TEST_P(MinimizerOn, LeavesFrozenAtomsWhereTheyAre) {
    const RunSpec spec = parse(water("tip3p", minimize_to(10), R"(frozen = "name O and resid 1:9")"));
    Stepper stepper = start(spec);
    stepper.begin();
    const std::vector<Vec3> positions = stepper.engine().state().positions;
    EXPECT_TRUE(stepper.minima().at(0).converged);
    for (std::size_t id = 0; id < positions.size(); ++id) {
        EXPECT_EQ(positions[id] == spec.state.positions[id], spec.system.masses[id] == 0) << id;
    }
}

TEST(Minimizer, TakesItsTurnAmongTheStages) {
    const std::string steps = "[[stage]]\nsteps = 20\ndt = 0.005\n";
    const RunSpec spec = parse(crystal(steps + minimize_to(0.01) + steps + minimize_to(0.01)));
    Stepper stepper = stepper_for(spec);
    stepper.advance(39);
    EXPECT_EQ(stepper.minima().at(0).step, 20);
    EXPECT_GT(largest_force(stepper), 1);
    stepper.advance(1);
    EXPECT_LT(largest_force(stepper), 0.01);
    EXPECT_DOUBLE_EQ(stepper.thermo().time, 0.2);
}

TEST(Minimizer, SaysWhyItStopsShort) {
    for (const auto& [keys, reason] :
         {std::pair{"max_force = 1, max_iterations = 3", "`max_iterations`"}, {"max_force = 1e-30", "round-off"}}) {
        RunSpec spec = parse(crystal(fmt::format("[[stage]]\nminimize = {{ {} }}", keys)));
        spec.state.positions[0].x += 0.5;
        std::string said;
        Stepper stepper(spec.system, spec.state, Schedule(spec.stages), make_reference_engine(spec.system, spec.state),
                        [&](const std::string& line) { said = line; });
        stepper.begin();
        EXPECT_FALSE(stepper.minima().at(0).converged);
        EXPECT_THAT(said, HasSubstr(reason));
    }
}

}  // namespace
}  // namespace quadrel::md
