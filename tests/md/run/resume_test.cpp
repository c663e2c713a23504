// Stopping a run, going on with it, and extending it.

#include "md/output/checkpoint.hpp"
#include "md/run/run_fixture.hpp"
#include "quadrel/simulation.hpp"
#include "support/devices.hpp"
#include "support/file_size_limit.hpp"
#include "support/input_matchers.hpp"

namespace quadrel {
namespace {

using testing::crystal;
using testing::edited;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using testing::two_stages;

constexpr const char* every_kind_of_stage = R"(
[[stage]]
minimize = { max_force = 200 }
[[stage]]
steps = 22
dt = 0.001
thermostat = { kind = "langevin", temperature = 300, friction = 5 }
barostat = { pressure = 1, every = 4 }
[[stage]]
minimize = { max_force = 500 }
[[stage]]
steps = 25
dt = 0.002
remove_drift_every = 6
thermostat = { kind = "rescale", temperature = 300, time = 0.1 }
barostat = { pressure = 1, every = 5 }
[output]
thermo_every = 7
trajectory_every = 11
[analysis]
start = 9
rdf = { every = 7 }
msd = { every = 11 }
)";

class Resumed : public testing::RunTest {};

class ResumedOn : public Resumed, public ::testing::WithParamInterface<std::string> {
protected:
    ResumedOn() { options.device = GetParam(); }

    /// Stops at every chance, except in a minimisation, which would start again.
    void expect_same_bytes_in_legs(const std::string& text) {
        folder.write("run.toml", text);
        int legs = 1;
        for (bool must_minimize = false; legs < 100; ++legs) {
            messages.clear();
            run_options.should_stop = [&] { return !must_minimize || messages.find("minimised") != std::string::npos; };
            if (go().ending == Ending::finished) break;
            must_minimize = messages.find("stopped while minimising") != std::string::npos;
        }
        EXPECT_GT(legs, 3);
        expect_the_bytes_of_one_run();
    }
};

std::vector<std::string> devices_and_reference() {
    std::vector<std::string> names = device::testing::usable_devices();
    names.emplace_back("reference");
    return names;
}
INSTANTIATE_TEST_SUITE_P(On, ResumedOn, ::testing::ValuesIn(devices_and_reference()),
                         [](const auto& device) { return device::testing::label(device.param); });

TEST_P(ResumedOn, WaterWithPmeAndEveryKindOfStageEndsInTheSameBytes) {
    const std::string text = testing::water("tip4p-ew", every_kind_of_stage);
    expect_same_bytes_in_legs(edited(text, R"("reaction-field", dielectric = inf)", R"("pme")"));
}

TEST_P(ResumedOn, SpheresEndInTheSameBytes) {
    expect_same_bytes_in_legs(testing::hard_spheres(3, R"(collisions.restitution = 0.9
stage = [{ steps = 40, dt = 0.02 }]
output = { thermo_every = 9, trajectory_every = 13 }
analysis.pressure_tensor = true)"));
}

TEST_P(ResumedOn, OutputChangesNoBit) {
    const std::string stage = R"([[stage]]
steps = 60
dt = 0.005
thermostat = { kind = "langevin", temperature = 1, friction = 1 }
barostat = { pressure = 1, every = 10 }
[output]
)";
    folder.write("run.toml", crystal(stage + "thermo_every = 0\ncheckpoint_every = 0", 1, "cutoff = 2"));
    go();
    const std::string unwatched = folder.read("run.out/final.xyz");
    folder.write("run.toml",
                 crystal(stage + "thermo_every = 3\ntrajectory_every = 7\ncheckpoint_every = 11", 1, "cutoff = 2"));
    run_options.overwrite = true;
    go();
    EXPECT_TRUE(folder.read("run.out/final.xyz") == unwatched);
}

TEST_P(ResumedOn, AnyDeviceAndPrecisionTakesOver) {
    go_and_stop(2);
    options.device = "cpu";
    options.precision = "double";
    go_and_stop(2);
    options.device = GetParam();
    go();
    EXPECT_THAT(steps_and_times(),
                ElementsAre("step,time", "0,0", "5,0.005", "10,0.01", "15,0.02", "20,0.03", "23,0.036"));

    const Vec3 relayed =
        md::read_checkpoint(folder / "run.out/checkpoint.h5").stepper.engine.whole().state.velocities[0];
    run_options.overwrite = true;
    go();
    const Vec3 alone = md::read_checkpoint(folder / "run.out/checkpoint.h5").stepper.engine.whole().state.velocities[0];
    EXPECT_LT(norm(relayed - alone), 1e-5);
}

/// The steps past 2^31 and 2^32 are reached by rewriting the step in a checkpoint.
TEST_P(ResumedOn, StepsBeyond32BitsAreCountedTruly) {
    for (const std::int64_t edge : {std::int64_t{1} << 31, std::int64_t{1} << 32}) {
        std::filesystem::remove_all(folder / "run.out");
        folder.write("run.toml", crystal(fmt::format(R"([[stage]]
steps = {}
dt = 0.00390625
thermostat = {{ kind = "langevin", temperature = 1, friction = 1 }}
[output]
thermo_every = 8
trajectory_every = 8)",
                                                     edge + 10)));
        go_and_stop();
        md::Checkpoint checkpoint = md::read_checkpoint(folder / "run.out/checkpoint.h5");
        checkpoint.stepper.engine.outline.state.step = edge - 10;
        md::write_checkpoint(folder / "run.out/checkpoint.h5", checkpoint);
        const auto bytes_of_two_frames = std::filesystem::file_size(folder / "run.out/trajectory.dcd");

        EXPECT_THAT(go().summary, HasSubstr(fmt::format(R"("steps": {},)", edge + 10)));
        EXPECT_THAT(steps_and_times(), ::testing::Contains(fmt::format("{},{}", edge, edge / 256)));
        EXPECT_EQ(steps_and_times().size(), 7);
        EXPECT_EQ(std::filesystem::file_size(folder / "run.out/trajectory.dcd") - bytes_of_two_frames,
                  3 * (56 + 3 * (8 + 4 * 108)));
    }
}

TEST_F(Resumed, WhatWasWrittenAfterTheCheckpointIsWrittenAgain) {
    go_and_stop(2);
    const std::string early = folder.read("run.out/checkpoint.h5");
    go_and_stop(2);
    folder.write("run.out/checkpoint.h5", early);
    folder.write("run.out/thermo.csv", folder.read("run.out/thermo.csv") + "20,0.0");
    folder.write("run.out/trajectory.dcd", folder.read("run.out/trajectory.dcd") + "half a frame");
    go();
    EXPECT_THAT(messages, HasSubstr("resuming from the checkpoint of step 8"));
    expect_the_bytes_of_one_run();
}

TEST_F(Resumed, TheDraftsThatKillsHaveLeftAreRemovedAndNoOtherFile) {
    go_and_stop();
    const std::array drafts{"progress.json.partial", "progress.json.partial1", "checkpoint.h5.partial12"};
    const std::array others{"notes.partial1", "progress.json.partial-mine", "progress.json.1"};
    for (const std::string name : drafts) folder.write("run.out/" + name, "half");
    for (const std::string name : others) folder.write("run.out/" + name, "mine");
    go();
    for (const char* name : drafts) EXPECT_FALSE(std::filesystem::exists(folder / "run.out" / name)) << name;
    for (const std::string name : others) EXPECT_EQ(folder.read("run.out/" + name), "mine");
}

TEST_F(Resumed, RaisingTheLastStepsExtendsAFinishedRun) {
    go();
    folder.write("run.toml", crystal(edited(two_stages, "steps = 13", "steps = 31")));
    EXPECT_THAT(go().summary, HasSubstr(R"("steps": 41)"));
    expect_the_bytes_of_one_run();
}

TEST_F(Resumed, AStageShorterThanTheIntervalsOfItsBathsIsWarnedOfAndExtendedExactly) {
    const std::string text = crystal(R"([[stage]]
steps = 6
dt = 0.002
thermostat = { kind = "rescale", temperature = 2, time = 0.1 }
barostat = { pressure = 1, every = 8 }
[output]
thermo_every = 3)",
                                     1, "cutoff = 2");
    folder.write("run.toml", text);
    go();
    EXPECT_THAT(messages, HasSubstr("warning: the thermostat acts every 10 steps, so never in the last stage's 6"));

    messages.clear();
    folder.write("run.toml", edited(text, "steps = 6", "steps = 33"));
    EXPECT_THAT(go().summary, HasSubstr(R"("trials": 5)"));
    EXPECT_THAT(messages, ::testing::Not(HasSubstr("acts every")));
    expect_the_bytes_of_one_run();
}

TEST_F(Resumed, ASeedThatWasDrawnIsKept) {
    folder.write("run.toml", edited(crystal(two_stages), "seed = 7", ""));
    go_and_stop();
    const std::uint64_t seed = md::read_checkpoint(folder / "run.out/checkpoint.h5").identity.seed;
    EXPECT_THAT(messages, HasSubstr(std::to_string(seed)));
    go();
    folder.write("run.toml", edited(crystal(two_stages), "seed = 7", fmt::format("seed = {}", seed)));
    expect_the_bytes_of_one_run();
}

TEST_F(Resumed, ATimeLimitSavesAndStops) {
    run_options.time_limit = 1e-9;
    const RunResult result = go();
    EXPECT_EQ(result.ending, Ending::time_limit);
    EXPECT_THAT(result.summary, HasSubstr(R"("finished": false)"));
    EXPECT_FALSE(std::filesystem::exists(folder / "run.out/summary.json"));
    while (go().ending != Ending::finished) {
    }
    expect_the_bytes_of_one_run();
}

TEST_F(Resumed, AMinimisationThatOutlastsTheTimeLimitIsAnErrorAndLosesNoStep) {
    folder.write("run.toml", crystal(R"([[stage]]
steps = 20
dt = 0.005
[[stage]]
minimize.max_force = 1e-3
[output]
checkpoint_every = 0)"));
    run_options.time_limit = 1e-9;
    const auto go_in_legs = [&] {
        for (int leg = 0; leg < 25; ++leg) go();
    };
    EXPECT_THAT(go_in_legs, ThrowsMessage<RunError>(HasSubstr("too short for this minimisation")));
    EXPECT_EQ(md::read_checkpoint(folder / "run.out/checkpoint.h5").step(), 19);
}

TEST_F(Resumed, AStateKeepsTheRestraintsOfItsRun) {
    const std::string text = testing::water("tip3p", R"([[restraint]]
atoms = "resid 1:5"
stiffness = 1000
[[stage]]
steps = 30
dt = 0.001
thermostat = { kind = "langevin", temperature = 300, friction = 5 }
barostat = { pressure = 1, every = 2 })");
    folder.write("run.toml", text);
    Simulation simulation(run_file, options);
    simulation.advance(30);
    go();
    const auto next = folder.write("next.toml", edited(text, "temperature = 300", R"(state = "run.out/final.xyz")"));
    const double energy = simulation.energy().terms.at("restraint");
    EXPECT_GT(energy, 1);
    EXPECT_NEAR(Simulation(next, options).energy().terms.at("restraint"), energy, 1e-9);
}

TEST_F(Resumed, AChangedRunFileIsRefusedWithTheChange) {
    go_and_stop(4);
    const std::string thermo = folder.read("run.out/thermo.csv");
    for (const auto& [from, to, message] : std::vector<testing::Fault>{
             {"dt = 0.002", "dt = 0.003", "stage[2].dt was 0.002 and is now 0.003"},
             {"steps = 10", "steps = 11", "stage[1].steps was 10 and is now 11"},
             {"seed = 7", "seed = 8", "seed was 7 and is now 8"},
             {"cutoff = 2.5", "cutoff = 2.5\nshift = true", "forces.shift was not set and is now true"},
             {"trajectory_every = 4", "trajectory_every = 2", "output.trajectory_every was 4 and is now 2"},
             {"[[stage]]\nsteps = 13\ndt = 0.002\n", "", "the number of stages was 2 and is now 1"},
         }) {
        folder.write("run.toml", edited(crystal(two_stages), from, to));
        expect_refusal(std::string(message));
    }
    EXPECT_EQ(folder.read("run.out/thermo.csv"), thermo);
}

TEST_F(Resumed, ARunCannotBeShortenedToBeforeItsCheckpoint) {
    const std::string text = crystal(two_stages) + "checkpoint_every = 0";
    folder.write("run.toml", text);
    go_and_stop();
    go();
    folder.write("run.toml", edited(text, "steps = 13", "steps = 2"));
    expect_refusal("has come to step 23, and the run file now ends at step 12");
}

TEST_F(Resumed, AChangedInputIsRefusedButCommentsAndAMoveAreNot) {
    const std::string text = R"(units = "reduced"
system.file = "pair.xyz"
type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }]
stage = [{ steps = 9, dt = 0.001 }]
output.thermo_every = 3
)";
    folder.write("run.toml", text);
    folder.write("pair.xyz", "2\n\nA 0 0 0\nA 0 0 1.2\n");
    go_and_stop();
    folder.write("pair.xyz", "2\n\nA 0 0 0\nA 0 0 1.3\n");
    expect_refusal("pair.xyz differs");

    folder.write("moved/two.xyz", "2\n\nA 0 0 0\nA 0 0 1.2\n");
    std::filesystem::rename(folder / "run.out", folder / "moved/new.out");
    run_file = folder.write("moved/new.toml", "# moved\n" + edited(edited(text, "pair", "two"), "0.001", "1e-3"));
    go();
    EXPECT_THAT(messages, HasSubstr("resuming"));
}

TEST_F(Resumed, ResultsThatWereCutAreRefusedAndOnesThatWereMovedStartAnew) {
    go_and_stop(3);
    std::filesystem::resize_file(folder / "run.out/trajectory.dcd", 1000);
    expect_refusal("trajectory.dcd has been cut or changed");
    std::filesystem::remove(folder / "run.out/trajectory.dcd");
    std::filesystem::remove(folder / "run.out/thermo.csv");
    run_options.on_progress = [](const Progress&) { throw std::logic_error("as if killed"); };
    EXPECT_THROW(go(), std::logic_error);
    run_options.on_progress = nullptr;
    go();
    EXPECT_THAT(steps_and_times(), ElementsAre("step,time", "15,0.02", "20,0.03", "23,0.036"));
}

/// The limit falls first in the checkpoint and then in the trajectory.
TEST_F(Resumed, AFullDiskLeavesTheLastCheckpoint) {
    folder.write("run.toml", crystal(R"([[stage]]
steps = 90
dt = 0.002
[output]
trajectory_every = 1
checkpoint_every = 5)"));
    go_and_stop();
    const auto checkpoint_bytes = std::filesystem::file_size(folder / "run.out/checkpoint.h5");
    for (const auto& [bytes, name] : {std::pair{checkpoint_bytes - 1, ""}, {3 * checkpoint_bytes, "trajectory.dcd"}}) {
        const testing::FileSizeLimit limit(bytes);
        EXPECT_THAT([&] { go(); }, ThrowsMessage<RunError>(HasSubstr(name)));
        EXPECT_GE(md::read_checkpoint(folder / "run.out/checkpoint.h5").step(), 1);
    }
    go();
    expect_the_bytes_of_one_run();
}

}  // namespace
}  // namespace quadrel
