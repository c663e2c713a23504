#include "quadrel/run.hpp"

#include "md/output/results_folder.hpp"
#include "md/run/run_fixture.hpp"
#include "quadrel/simulation.hpp"
#include "support/file_size_limit.hpp"

namespace quadrel {
namespace {

namespace fs = std::filesystem;
using testing::crystal;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Runs : public testing::RunTest {};

TEST_F(Runs, RowsRunOnAcrossStagesAndEndAtTheLastStep) {
    EXPECT_EQ(go().folder, folder / "run.out");
    EXPECT_THAT(steps_and_times(),
                ElementsAre("step,time", "0,0", "5,0.005", "10,0.01", "15,0.02", "20,0.03", "23,0.036"));
}

TEST_F(Runs, ARunThatOnlyMinimizesWritesItsResult) {
    folder.write("run.toml",
                 testing::water("tip3p", "[[stage]]\nminimize.max_force = 100\n[output]\ntrajectory_every = 1"));
    EXPECT_THAT(go().summary, HasSubstr(R"("converged": true)"));
    EXPECT_THAT(steps_and_times(), ElementsAre("step,time", "0,0"));
    EXPECT_THAT(folder.read("run.out/trajectory.pdb"), HasSubstr("ATOM     81  H2  HOH    27 "));
    EXPECT_EQ(folder.read("run.out/final.pdb"), folder.read("run.out/trajectory.pdb"));
}

TEST_F(Runs, ABoxThatShrinksTooFarLeavesItsLastState) {
    folder.write("run.toml", crystal(R"([[stage]]
steps = 1000
dt = 0.001
thermostat = { kind = "langevin", temperature = 1, friction = 1 }
barostat = { pressure = 50, every = 1 }
[analysis]
rdf = { every = 1 })"));
    EXPECT_THAT([&] { go(); }, ThrowsMessage<RunError>(HasSubstr("The last state is in")));
    EXPECT_THAT(folder.read("run.out/final.xyz"), HasSubstr("Lattice=\"5.0"));
    EXPECT_FALSE(fs::exists(folder / "run.out/summary.json"));
}

TEST_F(Runs, ARunOfNoStepsWritesItsStart) {
    folder.write("run.toml", crystal("[[stage]]\nsteps = 0\ndt = 0.001"));
    go();
    EXPECT_THAT(steps_and_times(), ElementsAre("step,time", "0,0"));
    EXPECT_TRUE(fs::exists(folder / "run.out/final.xyz"));
    EXPECT_FALSE(fs::exists(folder / "run.out/trajectory.dcd"));
}

TEST_F(Runs, EndsWhereASimulationDoes) {
    go();
    Simulation simulation(run_file, options);
    simulation.advance(23);
    EXPECT_THAT(folder.read("run.out/final.xyz"),
                ::testing::EndsWith(fmt::format(" {}\n", simulation.velocities().back())));
    EXPECT_EQ(simulation.positions().size(), 3 * simulation.atoms());
}

TEST_F(Runs, AFinishedRunIsLeftAsItIs) {
    const std::string summary = go().summary;
    folder.write("run.out/thermo.csv", "edited");
    EXPECT_EQ(go().summary, summary);
    EXPECT_EQ(folder.read("run.out/thermo.csv"), "edited");
}

TEST_F(Runs, ARunThatLeftNoCheckpointStartsAgain) {
    run_options.on_progress = [](const Progress&) { throw std::logic_error("stop"); };
    EXPECT_THROW(go(), std::logic_error);
    EXPECT_FALSE(fs::exists(folder / "run.out/summary.json"));
    run_options.on_progress = nullptr;
    go();
    EXPECT_EQ(steps_and_times().size(), 7);
}

TEST_F(Runs, ADifferentRunIsRefusedUnlessItMayOverwrite) {
    go();
    folder.write("run.out/notes.txt", "mine");
    folder.write("run.toml", crystal("[[stage]]\nsteps = 1\ndt = 0.001"));
    expect_refusal("different run (the number of stages was 2 and is now 1;");
    EXPECT_EQ(steps_and_times().size(), 7);

    run_options.overwrite = true;
    go();
    EXPECT_EQ(steps_and_times().size(), 3);
    EXPECT_FALSE(fs::exists(folder / "run.out/trajectory.dcd"));
    EXPECT_EQ(folder.read("run.out/notes.txt"), "mine");
}

TEST_F(Runs, AStrangersFileIsNotOverwritten) {
    folder.write("run.out/final.xyz", "precious");
    expect_refusal("final.xyz exists");
    EXPECT_EQ(folder.read("run.out/final.xyz"), "precious");
}

TEST_F(Runs, AFolderWithOtherFilesIsFine) {
    run_options.folder = folder.path();
    go();
    EXPECT_TRUE(fs::exists(folder / "summary.json"));
}

TEST_F(Runs, ItsOwnInputIsNeverOverwritten) {
    go();
    folder.write("run.toml", R"(units = "reduced"
system.file = "run.out/final.xyz"
forces.cutoff = 2.5
type = [{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }]
stage = [{ steps = 1, dt = 0.001 }])");
    run_options.overwrite = true;
    expect_refusal("its own input");
}

TEST_F(Runs, TwoLiveRunsCannotShareAFolder) {
    RunOptions first;
    bool was_live = false;
    first.on_progress = [&](const Progress&) {
        was_live = true;
        expect_refusal("another run is writing");
    };
    run_options.overwrite = true;
    run(run_file, options, first);
    EXPECT_TRUE(was_live);
}

TEST_F(Runs, BadInputMakesNoFolder) {
    options.precision = "half";
    expect_refusal("precision must be");
    folder.write("run.toml", crystal(""));
    expect_refusal("add a [[stage]]");
    EXPECT_FALSE(fs::exists(folder / "run.out"));
}

TEST_F(Runs, AFullDiskEndsTheRunWithWholeFrames) {
    constexpr std::size_t header = 196;
    constexpr std::size_t frame = 56 + 3 * (8 + 4 * 108);
    folder.write("run.toml", crystal("[[stage]]\nsteps = 1000000000\ndt = 0.001\n[output]\ntrajectory_every = 1"));
    {
        const testing::FileSizeLimit limit(header + 20 * frame + 100);
        EXPECT_THAT([&] { go(); }, ThrowsMessage<RunError>(HasSubstr("trajectory.dcd")));
    }
    EXPECT_EQ(fs::file_size(folder / "run.out/trajectory.dcd"), header + 20 * frame);
    EXPECT_FALSE(fs::exists(folder / "run.out/summary.json"));
}

TEST(ResultsFolder, IsNamedAfterTheRunFile) {
    EXPECT_EQ(md::default_results_folder("a/run.toml"), "a/run.out");
    EXPECT_EQ(md::default_results_folder("run.toml.gz"), "run.out");
    EXPECT_EQ(md::default_results_folder("T1.5"), "T1.5.out");
}

}  // namespace
}  // namespace quadrel
