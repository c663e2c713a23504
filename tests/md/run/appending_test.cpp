// Stages that are appended to a run, and output that goes by stage.
#include <filesystem>

#include "md/run/run_fixture.hpp"
#include "support/input_matchers.hpp"

namespace quadrel::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string settings = R"(
[output]
thermo_every = 5
trajectory_every = 4
[analysis]
rmsd = { atoms = "all", every = 6 }
[[restraint]]
name = "few"
atoms = "atom 1:9"
stiffness = 5
)";

const std::string heat = R"(
[[stage]]
name = "heat"
steps = 12
dt = 0.002
thermostat = { kind = "langevin", temperature = { from = 1, to = 2 }, friction = 1 }
)";

const std::string press = R"(
[[stage]]
name = "press"
steps = 14
dt = 0.002
thermostat = { kind = "langevin", temperature = 2, friction = 1 }
barostat = { pressure = 5, every = 2 }
restraints = { few = 0 }
)";

const std::string relax = "[[stage]]\nminimize = { max_force = 0.5 }\nrestraints = { few = 50 }\n";

class Appending : public RunTest {
protected:
    void write(const std::string& text) {
        folder.write("run.toml", edited(crystal(text), "cutoff = 2.5", "cutoff = 2"));
    }
    [[nodiscard]] bool has(const std::string& name) const {
        return std::filesystem::exists(folder / ("run.out/" + name));
    }
};

TEST_F(Appending, GivesTheBytesOfOneRunWithTheColumnsOfALaterBarostat) {
    const std::string extended =
        settings + heat + press + R"(output = { trajectory_format = "gsd", thermo_every = 7 })";
    for (const char* device : {"reference", "cpu"}) {
        options.device = device;
        std::filesystem::remove_all(folder / "run.out");
        write(settings + heat);
        go();
        write(extended);
        go();
        EXPECT_THAT(messages, HasSubstr("resuming from the checkpoint of step 12"));
        EXPECT_THAT(steps_and_times(),
                    ElementsAre("step,time", "0,0", "5,0.01", "10,0.02", "14,0.028", "21,0.042", "26,0.052"));
        EXPECT_TRUE(has("trajectory-press.gsd"));
        expect_the_bytes_of_one_run();
    }
}

TEST_F(Appending, AMinimisationMayFollowAndStagesAfterThat) {
    write(settings + heat);
    go();
    write(settings + heat + relax);
    EXPECT_THAT(go().summary, HasSubstr(R"("converged": true)"));
    write(settings + heat + relax + press);
    EXPECT_THAT(go().summary, HasSubstr(R"("steps": 26)"));
}

TEST_F(Appending, AKillWhileThermoGainsColumnsLosesNothing) {
    write(settings + heat);
    go();
    const std::string narrow = folder.read("run.out/thermo.csv");
    write(settings + heat + press);
    go_and_stop();
    std::filesystem::rename(folder / "run.out/thermo.csv", folder / "run.out/thermo.csv.partial");
    folder.write("run.out/thermo.csv", narrow);
    go();
    expect_the_bytes_of_one_run();
}

TEST_F(Appending, AStageThatHasNotBegunMayChangeButNotOneThatHas) {
    write(settings + heat + press);
    go_and_stop();
    write(settings + edited(heat, "friction = 1", "friction = 2") + press);
    expect_refusal("stage[1].thermostat.friction was 1 and is now 2");
    write(settings + edited(heat, "steps = 12", "steps = 20") + press);
    expect_refusal("which would change its ramp: append a stage instead");
    write(settings + heat + edited(press, "pressure = 5", "pressure = 6"));
    go();
    expect_the_bytes_of_one_run();
}

TEST_F(Appending, ANewOutputLeavesTheEarlierFramesAsTheyAre) {
    write(settings + heat);
    go();
    const std::string frames = folder.read("run.out/trajectory.dcd");
    const std::string changed =
        edited(settings, "trajectory_every = 4", "trajectory_every = 2\ntrajectory_atoms = 'atom 1:5'");
    write(changed + heat);
    expect_refusal("output.trajectory_every was 4 and is now 2");

    write(changed + heat + press);
    go_and_stop();
    go();
    write(changed + heat + press + edited(press, "press\"", "more\""));
    go();
    EXPECT_EQ(folder.read("run.out/trajectory.dcd"), frames);
    EXPECT_THAT(folder.read("run.out/trajectory-press.psf"), HasSubstr(" 5 !NATOM"));
    EXPECT_EQ(folder.read("run.out/trajectory-press.dcd").size(), folder.read("run.out/trajectory-more.dcd").size());
}

TEST_F(Appending, ARunThatHadNoFramesStartsItsTrajectory) {
    write(edited(settings, "trajectory_every = 4", "") + heat);
    go();
    write(settings + heat + press);
    go();
    EXPECT_TRUE(has("trajectory.dcd"));
    EXPECT_FALSE(has("trajectory-press.dcd"));
}

TEST_F(Appending, AUsersOwnFileIsNeitherOverwrittenNorRemoved) {
    write(settings + heat + "output = { trajectory_format = 'xtc' }");
    go();
    folder.write("run.out/trajectory-press.xtc", "mine");
    write(settings + heat + "output = { trajectory_format = 'xtc' }" + press +
          "output = { trajectory_format = 'xtc' }");
    expect_refusal("trajectory-press.xtc exists, and is not from this run");

    write(settings + heat);
    run_options.overwrite = true;
    go();
    EXPECT_EQ(folder.read("run.out/trajectory-press.xtc"), "mine");
    EXPECT_FALSE(has("trajectory-heat.xtc"));
}

}  // namespace
}  // namespace quadrel::testing
