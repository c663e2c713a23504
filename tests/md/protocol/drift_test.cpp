// The warning of a run that should conserve energy and does not.

#include <nlohmann/json.hpp>

#include "md/protocol/cutoff_energy.hpp"
#include "md/run/run_fixture.hpp"
#include "quadrel/simulation.hpp"
#include "support/input_matchers.hpp"

namespace quadrel {
namespace {

using testing::crystal;
using testing::edited;
using ::testing::HasSubstr;
using ::testing::Not;

class Drift : public testing::RunTest {
protected:
    Drift() {
        options.device = "cpu";
        options.threads = 1;
    }

    static std::string stage(int steps, double dt, const std::string& rest = "") {
        return fmt::format("[[stage]]\nsteps = {}\ndt = {}\n{}\n", steps, dt, rest);
    }

    /// Those of the summary.
    std::vector<std::string> drift_warnings() {
        std::vector<std::string> warnings = nlohmann::json::parse(go().summary)["warnings"];
        std::erase_if(warnings, [](const std::string& text) { return !text.starts_with("the energy drifts"); });
        return warnings;
    }

    std::vector<std::string> drift_warnings_of(const std::string& text) {
        std::filesystem::remove_all(folder / "run.out");
        folder.write("run.toml", text);
        return drift_warnings();
    }

    /// Also makes sure that the total energy has changed by enough to raise a naive alarm, from the step 100 on.
    void expect_no_warning_despite_a_change(const std::string& text, int steps) {
        EXPECT_THAT(drift_warnings_of(text), ::testing::IsEmpty());
        Simulation simulation(run_file, options);
        simulation.advance(100);
        const Thermo start = simulation.thermo();
        simulation.advance(steps - 100);
        const Thermo end = simulation.thermo();
        EXPECT_GT(std::abs(end.total - start.total), 0.05 * std::max(start.kinetic, end.kinetic));
    }

    static std::string hot_liquid(const std::string& stages) { return crystal(stages, 20); }
};

TEST_F(Drift, AHotLiquidIsWarnedOfWhateverItsRows) {
    const std::vector<std::string> warnings = drift_warnings_of(hot_liquid(stage(20000, 0.005)));
    ASSERT_THAT(warnings, Not(::testing::IsEmpty()));
    EXPECT_THAT(warnings.front(), ::testing::AllOf(HasSubstr("stage 1"), HasSubstr("0.005")));
    EXPECT_THAT(warnings.back(), HasSubstr("risen"));  // at first, the energy of so few atoms may wander either way
    EXPECT_THAT(messages, HasSubstr("warning: " + warnings.front()));
    EXPECT_EQ(drift_warnings_of(hot_liquid(stage(20000, 0.005, "[output]\nthermo_every = 0"))), warnings);
}

TEST_F(Drift, LegsTooShortToShowItAddUp) {
    const std::string text =
        hot_liquid("[[stage]]\nminimize.max_force = 1\n" +
                   stage(500, 0.002, R"(thermostat = { kind = "langevin", temperature = 13, friction = 5 })") +
                   stage(40000, 0.005, "[output]\ntrajectory_every = 100"));
    const std::vector<std::string> of_one_leg = drift_warnings_of(text);
    ASSERT_THAT(of_one_leg, ::testing::Contains(HasSubstr("stage 3")));

    std::filesystem::remove_all(folder / "run.out");
    int legs = 1;
    run_options.should_stop = [&, calls = 0]() mutable {
        return std::filesystem::exists(folder / "run.out/thermo.csv") && ++calls % 12 == 0;
    };
    while (go().ending != Ending::finished) ++legs;
    EXPECT_GT(legs, 20);
    EXPECT_EQ(drift_warnings(), of_one_leg);
}

TEST_F(Drift, WaterAtTooLongAStepIsWarnedOf) {
    const std::string minimize = "[[stage]]\nminimize.max_force = 500\n";
    EXPECT_THAT(drift_warnings_of(testing::water("tip3p", minimize + stage(3000, 0.001))), ::testing::IsEmpty());
    EXPECT_THAT(drift_warnings_of(testing::water("tip3p", minimize + stage(3000, 0.007))), Not(::testing::IsEmpty()));
}

TEST_F(Drift, SoundRunsAreNot) {
    const std::string pair = R"(units = "reduced"
system.file = "pair.xyz"
type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }]
)";
    folder.write("pair.xyz", "2\n\nA 0 0 0\nA 0 0 1.02\n");
    for (const std::string& text : {
             crystal(stage(5000, 0.005), 1.44),
             crystal(stage(2000, 0.005), 0),
             hot_liquid(stage(5000, 0.001)),
             pair + stage(5000, 0.015),
             crystal(stage(1000, 0.005) + "[[stage]]\nminimize.max_force = 1\n" + stage(500, 0.005), 2),
             crystal(stage(2000, 0.005, "[field]\ngravity = [1, 0, 0]")),
             testing::hard_spheres(3, stage(1000, 0.02)),
         }) {
        EXPECT_THAT(drift_warnings_of(text), ::testing::IsEmpty()) << text;
    }
}

TEST_F(Drift, NorAreThoseWhoseEnergyIsMeantToChange) {
    expect_no_warning_despite_a_change(crystal(stage(1000, 0.0005, R"(integrator = "euler")"), 5), 1000);
    expect_no_warning_despite_a_change(testing::hard_spheres(3, "collisions.restitution = 0.9\n" + stage(1000, 0.02)),
                                       1000);
    expect_no_warning_despite_a_change(
        crystal(stage(1000, 0.005, "remove_drift_every = 50\n[field]\ngravity = [1, 0, 0]")), 1000);
}

/// A crystal that boils off into open space loses its pairs, and with each the -0.32 that it had at the cutoff.
TEST_F(Drift, NorAreTheJumpsOfAnUnshiftedCutoff) {
    const std::string text = crystal(stage(3000, 0.002), 3, "cutoff = 1.5");
    expect_no_warning_despite_a_change(edited(text, "[system]", "[system]\nperiodic = [false, false, false]"), 3000);
}

/// The potential energy of a run file, less that with a shift.
double energy_of_the_shift(const std::string& text) {
    Options options;
    options.device = "cpu";
    options.precision = "double";
    const auto energy = [&](const std::string& run_file) {
        return Simulation(Input{"run.toml", run_file}, options).energy().total;
    };
    return energy(text) - energy(edited(text, "cutoff = 2.5", "cutoff = 2.5\nshift = true"));
}

md::CutoffEnergy cutoff_energy_in(const std::string& text) {
    const md::RunSpec spec = testing::parse(text);
    return md::CutoffSample(spec.system).energy(spec.system.box, [&](md::IdRange ids) {
        return md::piece_of(spec.state.positions, ids);
    });
}

TEST(CutoffEnergy, IsWhatAShiftTakesAway) {
    const md::CutoffEnergy small = cutoff_energy_in(crystal(""));
    EXPECT_NEAR(small.value, energy_of_the_shift(crystal("")), 1e-6);
    EXPECT_EQ(small.error, 0);

    const std::string text = edited(crystal(""), "[3, 3, 3]", "[20, 20, 20]");
    const md::CutoffEnergy sampled = cutoff_energy_in(text);
    EXPECT_NEAR(sampled.value, energy_of_the_shift(text), 3 * sampled.error);
    EXPECT_LT(sampled.error, 0.01 * std::abs(sampled.value));
}

TEST(CutoffEnergy, HasTheChargesOfATruncatedCoulombForce) {
    testing::ScratchFolder folder;
    folder.write("ions.xyz", "3\nProperties=species:S:1:pos:R:3:charges:R:1\nA 0 0 0 1\nA 1 0 0 -3\nA 9 0 0 2\n");
    const md::RunSpec spec = md::read_run_file(folder.write("run.toml", R"(units = "reduced"
system.file = "ions.xyz"
forces = { cutoff = 2, shift = true, coulomb = "plain" }
type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }])"));
    EXPECT_NEAR(md::CutoffSample(spec.system)
                    .energy(spec.system.box, [&](md::IdRange ids) { return md::piece_of(spec.state.positions, ids); })
                    .value,
                -3.0 / 2, 1e-6);
}

}  // namespace
}  // namespace quadrel
