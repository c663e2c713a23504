// A run that cannot start or go on says why.

#include <fmt/format.h>

#include "md/run/run_fixture.hpp"
#include "quadrel/simulation.hpp"
#include "support/devices.hpp"
#include "support/input_matchers.hpp"

namespace quadrel {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using testing::crystal;
using testing::edited;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Failures : public testing::RunTest {
protected:
    /// Rows of species, position and velocity, in a periodic box of 10.
    void write_atoms(const std::vector<std::string>& rows, const std::string& stages) {
        folder.write("atoms.xyz",
                     fmt::format("{}\nLattice=\"10 0 0 0 10 0 0 0 10\" Properties=species:S:1:pos:R:3:velo:R:3\n{}\n",
                                 rows.size(), fmt::join(rows, "\n")));
        folder.write("run.toml", R"(units = "reduced"
seed = 1
system.file = "atoms.xyz"
forces.cutoff = 2.5
type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }]
)" + stages);
    }

    static constexpr const char* ten_steps = "stage = [{ steps = 10, dt = 0.005 }]";
};

class FailuresOn : public Failures, public ::testing::WithParamInterface<std::string> {
protected:
    FailuresOn() { options.device = GetParam(); }

    void expect_failure(const ::testing::Matcher<std::string>& message) {
        EXPECT_THAT([&] { go(); }, ThrowsMessage<RunError>(message));
    }
};
INSTANTIATE_TEST_SUITE_P(On, FailuresOn, ::testing::ValuesIn(device::testing::usable_devices()),
                         [](const auto& device) { return device::testing::label(device.param); });

TEST_P(FailuresOn, ATimeStepTenTimesTooLongLeavesAStateThatRuns) {
    const std::string text = crystal("[[stage]]\nsteps = 300\ndt = 0.005\n[[stage]]\nsteps = 1000\ndt = 0.05", 1.5);
    folder.write("run.toml", text);
    expect_failure(AllOf(ContainsRegex("blew up at step 3[0-9][0-9]"),
                         ContainsRegex("Lennard-Jones force between atom [0-9]+.* and atom [0-9]+"),
                         HasSubstr("shorten dt, which is 0.05"),
                         ContainsRegex("last good state, of step 2[0-9][0-9]")));
    EXPECT_THAT(folder.read("run.out/thermo.csv"), ::testing::Not(HasSubstr("nan")));

    const std::string from_state = edited(text, "temperature = 1.5", R"(state = "run.out/last_good.xyz")");
    const auto again = folder.write("again.toml", edited(from_state, "dt = 0.05", "dt = 0.005"));
    EXPECT_EQ(run(again, options).ending, Ending::finished);

    folder.write("run.toml", edited(text, "density = 0.8442", "density = 0.8"));
    expect_refusal("different run");
    folder.write("run.toml", edited(text, "dt = 0.05", "dt = 0.005"));
    EXPECT_EQ(go().ending, Ending::finished);
    EXPECT_FALSE(std::filesystem::exists(folder / "run.out/last_good.xyz"));
}

TEST_P(FailuresOn, AClusterWithNoCutoffAndNoBoxIsStoppedToo) {
    const std::string text = crystal("[[stage]]\nsteps = 100\ndt = 0.05", 1.5, "");
    folder.write("run.toml", edited(text, "[system]", "[system]\nperiodic = [false, false, false]"));
    expect_failure(AllOf(HasSubstr("longer than 30"), HasSubstr("shorten dt")));
}

TEST_P(FailuresOn, AMoleculeThatBreaksIsNamedWithItsResidue) {
    folder.write("run.toml", testing::water("tip3p", "[[stage]]\nsteps = 1000\ndt = 0.02"));
    expect_failure(AllOf(ContainsRegex("atom [0-9]+ .*HOH"), HasSubstr("cause: "), HasSubstr("shorten dt")));
}

TEST_P(FailuresOn, AnAtomThatJumpsTwoBoxesIsNamed) {
    write_atoms({"A 1 1 1 0 0 0", "A 5 5 5 0 0 0", "A 1 5 8 4000 0 0"}, ten_steps);
    expect_failure(AllOf(HasSubstr("step 1: the move of atom 3"), HasSubstr("units of the velocities")));
}

TEST_P(FailuresOn, AtomsThatCoincideAreRefusedBeforeTheFolderIsMade) {
    write_atoms({"A 1 1 1 0 0 0", "A 5 5 5 0 0 0", "A 5 5 15 0 0 0"}, ten_steps);
    EXPECT_THAT([&] { go(); }, ThrowsMessage<InputError>(AllOf(ContainsRegex("between atom 2.* and atom 3"),
                                                               HasSubstr("Lennard-Jones"), HasSubstr("minimize"))));
    EXPECT_FALSE(std::filesystem::exists(folder / "run.out"));
}

TEST_P(FailuresOn, APairAtAHundredthOfSigmaHasItsTrueForceAndIsMinimised) {
    const std::vector<std::string> atoms{"A 5 5 5 0 0 0", "A 5 5 5.01 0 0 0"};
    write_atoms(atoms, ten_steps);
    options.precision = "double";
    EXPECT_NEAR(Simulation(run_file, options).forces()[5] / 48e26, 1, 1e-9);
    expect_refusal("which are 0.01 apart");

    write_atoms(atoms, "stage = [{ minimize.max_force = 1 }, { steps = 10, dt = 0.005 }]");
    options.precision = "mixed";
    EXPECT_THAT(go().summary, HasSubstr(R"("converged": true)"));
}

TEST_F(Failures, AMildClashIsAWarning) {
    write_atoms({"A 5 5 5 0 0 0", "A 5 5 5.68 0 0 0"}, ten_steps);
    go();
    EXPECT_THAT(messages, HasSubstr("warning: atoms clash at step 0"));
}

TEST_F(Failures, AllThatIsWrongWithTheStartIsReportedTogether) {
    folder.write("atoms.xyz", "3\nLattice=\"10 0 0 0 10 0 0 0 10\" pbc=\"T T F\"\nA 1 1 1\nA 1 1 1.5\nA 5 5 -1\n");
    folder.write("run.toml", R"(units = "reduced"
system.file = "atoms.xyz"
forces = { cutoff = 2.5, coulomb = "plain" }
type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0, diameter = 1.0, charge = 1.0 }]
wall = [{ kind = "hard", face = "z-" }]
stage = [{ steps = 1, dt = 1.0 }])");
    EXPECT_THAT([&] { go(); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("overlap"), HasSubstr("wall"), HasSubstr("net charge is +3"),
                                                HasSubstr("looks too long"))));
}

TEST_P(FailuresOn, AClashIsReportedWithABadStageAndTheNotes) {
    write_atoms({"A 5 5 5 0 0 0", "A 5 5 5.1 0 0 0"}, R"(field.gravity = [0, 0, -1]
[[stage]]
steps = 10
dt = 0.5
thermostat = { kind = "langevin", temperature = 1, friction = 1 }
barostat.pressure = 1)");
    EXPECT_THAT([&] { go(); }, ThrowsMessage<InputError>(AllOf(HasSubstr("a barostat with a field"),
                                                               HasSubstr("atoms clash"), HasSubstr("looks too long"))));
}

TEST_F(Failures, TheNotesComeOnceWithAClash) {
    write_atoms({"A 5 5 5 0 0 0", "A 5 5 5.1 0 0 0"}, "stage = [{ steps = 10, dt = 0.5 }]");
    EXPECT_THAT([&] { go(); }, ThrowsMessage<InputError>(AllOf(HasSubstr("atoms clash"), HasSubstr("looks too long"))));
    EXPECT_THAT(messages, ::testing::Not(HasSubstr("looks too long")));
}

TEST_F(Failures, AClashThatWillBeMinimisedIsNotAmongTheFaults) {
    write_atoms({"A 5 5 5 0 0 0", "A 5 5 5.1 0 0 0"},
                "analysis.start = 11\nstage = [{ minimize.max_force = 1 }, { steps = 10, dt = 0.005 }]");
    EXPECT_THAT([&] { go(); }, ThrowsMessage<InputError>(
                                   AllOf(HasSubstr("nothing would be sampled"), ::testing::Not(HasSubstr("clash")))));
}

class BarostatFailures : public Failures {
protected:
    void squeeze_at(double pressure) {
        options.device = "cpu";
        write_atoms({"A 1 1 1 1 0 0", "A 6 6 6 -1 0 0"}, fmt::format(R"(output.thermo_every = 1
[[stage]]
steps = 100000
dt = 0.005
thermostat = {{ kind = "langevin", temperature = 1, friction = 1 }}
barostat = {{ pressure = {}, every = 1 }})",
                                                                     pressure));
    }

    std::string failure() {
        try {
            go();
        } catch (const RunError& error) {
            return error.what();
        }
        return {};
    }
};

TEST_F(BarostatFailures, ANarrowBoxIsWarnedOfAndTheSameCommandFailsAtTheSameStep) {
    squeeze_at(0.3);
    const std::string first = failure();
    EXPECT_THAT(first, HasSubstr("under twice the cutoff"));
    EXPECT_THAT(messages, HasSubstr("warning: the run will stop"));
    EXPECT_EQ(failure(), first);
}

TEST_F(BarostatFailures, ABoxThatSwellsWithoutBoundIsNoFaultOfTheInput) {
    squeeze_at(-1);
    EXPECT_THAT(failure(), HasSubstr("the box grows without bound"));
    EXPECT_THAT(folder.read("run.out/progress.json"), HasSubstr("failed"));
}

/// Of two free atoms under a thermostat with no memory, the velocities are the noise itself.
class Noise : public Failures {
protected:
    std::vector<double> draws(const std::string& seed, const std::string& velocity = "0 0 0") {
        write_atoms({"A 1 1 1 " + velocity, "A 6 6 6 0 0 0"}, R"([[stage]]
steps = 50
dt = 1e-6
thermostat = { kind = "langevin", temperature = 1, friction = 1e12 })");
        folder.write("run.toml", edited(folder.read("run.toml"), "seed = 1", seed));
        Simulation simulation(run_file, options);
        std::vector<double> numbers;
        for (int step = 0; step < 50; ++step) {
            simulation.advance(1);
            for (const double part : simulation.velocities()) numbers.push_back(part);
        }
        return numbers;
    }

    static bool share_a_number(const std::vector<double>& a, const std::vector<double>& b) {
        return std::ranges::find_first_of(a, b) != a.end();
    }
};

TEST_F(Noise, IsNeverReplayedOrShifted) {
    EXPECT_EQ(draws("seed = 42"), draws("seed = 42"));
    EXPECT_FALSE(share_a_number(draws("seed = 42"), draws("seed = 43")));
    EXPECT_FALSE(share_a_number(draws(""), draws("")));
    EXPECT_FALSE(share_a_number(draws("seed = 42"), draws("seed = 42", "0.3 0 0")));  // as from an earlier run's end
}

}  // namespace
}  // namespace quadrel
