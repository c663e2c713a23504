// Checkpoints that are damaged, foreign or old.

#include "md/output/checkpoint.hpp"

#include <random>

#include "formats/hdf5.hpp"
#include "md/run/run_fixture.hpp"

namespace quadrel {
namespace {

using ::testing::HasSubstr;

class Checkpoints : public testing::RunTest {
protected:
    void SetUp() override {
        options.device = "cpu";
        go_and_stop(2);
        whole = folder.read("run.out/checkpoint.h5");
        thermo = folder.read("run.out/thermo.csv");
    }

    void expect_refusal_of(const std::string& bytes, const std::string& words = "checkpoint.h5") {
        folder.write("run.out/checkpoint.h5", bytes);
        expect_refusal(words);
        EXPECT_EQ(folder.read("run.out/thermo.csv"), thermo);
    }

    std::filesystem::path path = folder / "run.out/checkpoint.h5";
    std::string whole;
    std::string thermo;
};

TEST_F(Checkpoints, EmptyCutAndGarbageFilesAreRefused) {
    for (const std::size_t length : {std::size_t{0}, std::size_t{9}, whole.size() / 2, whole.size() - 1}) {
        expect_refusal_of(whole.substr(0, length));
    }
    expect_refusal_of(std::string(5000, 'x'));
}

TEST_F(Checkpoints, AFlippedBitIsNoticedOrMeansNothing) {
    std::mt19937 dice(1);
    int noticed = 0;
    for (int trial = 0; trial < 200; ++trial) {
        std::string bytes = whole;
        char& byte = bytes[dice() % bytes.size()];
        byte = static_cast<char>(byte ^ (1 << dice() % 8));
        try {
            md::write_checkpoint(folder / "copy.h5", md::read_checkpoint(folder.write("flipped.h5", bytes)));
            EXPECT_TRUE(folder.read("copy.h5") == whole) << "byte " << &byte - bytes.data();
        } catch (const InputError&) {
            ++noticed;
        }
    }
    EXPECT_GT(noticed, 100);
}

TEST_F(Checkpoints, AnotherRunsIsRefused) {
    run(folder.write("other.toml", testing::hard_spheres(2, "stage = [{ steps = 1, dt = 0.01 }]")), options);
    expect_refusal_of(folder.read("other.out/checkpoint.h5"), "different run");
}

TEST_F(Checkpoints, OtherHdf5FilesAndNewerFormatsAreRefusedByName) {
    hdf5::Writer::replace(path, [](hdf5::Writer& file) { file.field("pi", 3.14); });
    expect_refusal("not a checkpoint of Quadrel's");
    hdf5::Writer::replace(path, [](hdf5::Writer& file) {
        file.field("format", std::string("Quadrel checkpoint"));
        file.field("format_version", std::int64_t{999});
    });
    expect_refusal("format version is 999");
}

TEST_F(Checkpoints, ArraysOfAnotherSizeAreRefused) {
    md::Checkpoint checkpoint = md::read_checkpoint(path);
    checkpoint.stepper.engine.state.velocities.pop_back();
    md::write_checkpoint(path, checkpoint);
    expect_refusal("velocities does not fit this run");
}

/// Each folder of tests/data holds a run file, and the checkpoints that a released program wrote for two steps of it.
class OldCheckpoints : public testing::RunTest, public ::testing::WithParamInterface<const char*> {
protected:
    /// The checkpoint at the end of a run that goes on from the stored one of step 10, and the stored one of that end.
    std::pair<md::Checkpoint, md::Checkpoint> resume() {
        const auto stored = std::filesystem::path(QUADREL_TEST_DATA) / GetParam();
        std::filesystem::copy_file(stored / "run.toml", run_file, std::filesystem::copy_options::overwrite_existing);
        std::filesystem::create_directory(folder / "run.out");
        std::filesystem::copy_file(stored / "step-10.h5", folder / "run.out/checkpoint.h5");
        options.device = "cpu";
        options.precision = "double";
        go();
        EXPECT_THAT(messages, HasSubstr("resuming from the checkpoint of step 10"));
        return {md::read_checkpoint(folder / "run.out/checkpoint.h5"), md::read_checkpoint(stored / "step-20.h5")};
    }
};
INSTANTIATE_TEST_SUITE_P(Of, OldCheckpoints,
                         ::testing::Values("checkpoint-1/water", "checkpoint-1/spheres", "checkpoint-2/water"));

// The water of version 2 is from three ranks.
TEST_P(OldCheckpoints, GoOnToTheEndOfTheirRun) {
    const auto [resumed, alone] = resume();
    for (std::size_t id = 0; const Vec3& velocity : alone.stepper.engine.state.velocities) {
        ASSERT_LT(norm(resumed.stepper.engine.state.velocities[id++] - velocity), 1e-4);
    }
    EXPECT_NEAR(resumed.stepper.engine.box[0].x, alone.stepper.engine.box[0].x, 1e-6);
    EXPECT_EQ(resumed.stepper.engine.collisions.count, alone.stepper.engine.collisions.count);
    EXPECT_EQ(resumed.stepper.barostat.accepted, alone.stepper.barostat.accepted);
    EXPECT_EQ(resumed.records.rdf.counts, alone.records.rdf.counts);
}

/// Their program had other rules for collisions under forces and for restraints under a barostat, so the runs part.
class CheckpointsOfOtherRules : public OldCheckpoints {};
INSTANTIATE_TEST_SUITE_P(Of, CheckpointsOfOtherRules,
                         ::testing::Values("checkpoint-2/cores", "checkpoint-2/restrained"));

TEST_P(CheckpointsOfOtherRules, GoOnFromTheirState) {
    const auto [resumed, alone] = resume();
    const md::Snapshot& got = resumed.stepper.engine;
    const md::Snapshot& stored = alone.stepper.engine;
    EXPECT_EQ(got.state.step, 20);
    for (std::size_t id = 0; id < stored.state.positions.size(); ++id)
        ASSERT_LT(norm(got.state.positions[id] - stored.state.positions[id]), 2e-3);  // they move by 0.03 and more
    EXPECT_EQ(got.collisions.count, stored.collisions.count);
    EXPECT_EQ(resumed.stepper.barostat.accepted, alone.stepper.barostat.accepted);
}

}  // namespace
}  // namespace quadrel
