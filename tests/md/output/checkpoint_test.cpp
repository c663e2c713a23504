// Checkpoints that are damaged, foreign or old.

#include "md/output/checkpoint.hpp"

#include <random>

#include "formats/hdf5.hpp"
#include "md/physics/integrate/barostat.hpp"
#include "md/run/run_fixture.hpp"
#include "support/file_size_limit.hpp"
#include "support/input_matchers.hpp"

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
    --checkpoint.stepper.engine.arrays.at("velocities").atoms;
    md::write_checkpoint(path, checkpoint);
    expect_refusal("velocities does not fit this run");
}

TEST_F(Checkpoints, KeepTheStateOfAnyModuleAndRefuseABarostatsThatIsDamaged) {
    md::Checkpoint checkpoint = md::read_checkpoint(path);
    md::ModuleStates& modules = checkpoint.stepper.engine.outline.modules;
    modules = {{"bias/hills", {1, 2.5}}, {"bias/none", {}}, {"barostat/trials", {1}}, {"barostat/earliest_step", {3}}};
    md::write_checkpoint(path, checkpoint);
    EXPECT_EQ(md::read_checkpoint(path).stepper.engine.outline.modules, modules);
    expect_refusal("modules/barostat does not fit this run");
}

TEST_F(Checkpoints, KeepAnyPerAtomFieldAndRefuseOneOfAnotherLength) {
    md::Checkpoint checkpoint = md::read_checkpoint(path);
    md::Snapshot snapshot = checkpoint.stepper.engine.whole();
    snapshot.fields["spin"] = md::AtomArray::of(snapshot.state.velocities);
    checkpoint.stepper.engine = md::hold_on_host(snapshot);
    md::write_checkpoint(path, checkpoint);
    EXPECT_EQ(md::records_of<Vec3>(md::read_checkpoint(path).stepper.engine.whole().fields, "spin"),
              snapshot.state.velocities);

    snapshot.fields["spin"].numbers.resize(3);
    checkpoint.stepper.engine = md::hold_on_host(snapshot);
    md::write_checkpoint(path, checkpoint);
    expect_refusal("atoms/spin does not fit this run");
}

TEST_F(Checkpoints, AreWrittenAPieceAtATimeAndDamageInAnyPieceIsRefused) {
    md::Checkpoint checkpoint = md::read_checkpoint(path);
    std::vector<Vec3> positions(2 * md::atoms_in_piece + 5);
    for (double x = 0; Vec3 & position : positions) position = {++x, 0.5, -1};
    std::size_t largest_piece = 0;
    checkpoint.stepper.engine.arrays["positions"] = {positions.size(), sizeof(Vec3), [&](md::IdRange ids, void* into) {
                                                         largest_piece = std::max(largest_piece, ids.size());
                                                         std::ranges::copy(md::piece_of(positions, ids),
                                                                           static_cast<Vec3*>(into));
                                                     }};
    md::write_checkpoint(path, checkpoint);
    EXPECT_EQ(largest_piece, md::atoms_in_piece);
    EXPECT_TRUE(md::read_checkpoint(path).stepper.engine.whole().state.positions == positions);

    std::string bytes = folder.read("run.out/checkpoint.h5");
    bytes.at(bytes.find(bytes_of<Vec3>(std::span(positions).last(1)))) ^= 1;
    expect_refusal_of(bytes, "checkpoint.h5: positions is damaged");
}

TEST_F(Checkpoints, ADiskThatFillsAtAnyByteLeavesTheLastOneAndNoDraft) {
    md::Checkpoint checkpoint = md::read_checkpoint(path);
    checkpoint.identity.settings["long"] = std::string(9000, 'x');  // which the library writes and reads back
    md::write_checkpoint(folder / "roomy.h5", checkpoint);
    const std::uintmax_t needed = file_size(folder / "roomy.h5");
    for (std::uintmax_t lacking = 1; lacking <= needed; lacking += needed / 50) {
        const testing::FileSizeLimit limit(needed - lacking);
        EXPECT_THAT([&] { md::write_checkpoint(path, checkpoint); },
                    ::testing::ThrowsMessage<RunError>(HasSubstr("checkpoint.h5.partial: File too large")));
    }
    EXPECT_TRUE(folder.read("run.out/checkpoint.h5") == whole);
    EXPECT_FALSE(exists(draft_of(path)));
    md::write_checkpoint(path, checkpoint);
    EXPECT_TRUE(folder.read("run.out/checkpoint.h5") == folder.read("roomy.h5"));
}

double accepted_moves(const md::Checkpoint& checkpoint) {
    return md::saved_tuning({}, checkpoint.stepper.engine.outline.modules).accepted;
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
                         ::testing::Values("checkpoint-1/water", "checkpoint-1/spheres", "checkpoint-2/water",
                                           "checkpoint-3/water"));

// The water of versions 2 and 3 is from three ranks.
TEST_P(OldCheckpoints, GoOnToTheEndOfTheirRun) {
    const auto [resumed, alone] = resume();
    const md::Snapshot got = resumed.stepper.engine.whole();
    const md::Snapshot stored = alone.stepper.engine.whole();
    for (std::size_t id = 0; const Vec3& velocity : stored.state.velocities)
        ASSERT_LT(norm(got.state.velocities[id++] - velocity), 1e-4);
    EXPECT_EQ(got.collisions.count, stored.collisions.count);
    EXPECT_EQ(resumed.records.rdf.counts, alone.records.rdf.counts);

    // The stored run has made the barostat's trial of step 20, which here opens step 21.
    folder.write("run.toml", testing::edited(folder.read("run.toml"), "steps = 20", "steps = 21"));
    go();
    const md::Checkpoint later = md::read_checkpoint(folder / "run.out/checkpoint.h5");
    EXPECT_NEAR(later.stepper.engine.outline.box[0].x, stored.box[0].x, 1e-6);
    EXPECT_EQ(accepted_moves(later), accepted_moves(alone));
}

TEST_P(OldCheckpoints, LoseNothingOnTheirWayToThePresentFormat) {
    const auto stored = std::filesystem::path(QUADREL_TEST_DATA) / GetParam() / "step-10.h5";
    md::write_checkpoint(folder / "migrated.h5", md::read_checkpoint(stored));
    const hdf5::Reader old_file(stored);
    const hdf5::Reader new_file(folder / "migrated.h5");
    const std::string group = old_file.has_member("trail") ? "trail/" : "exact_restart/";
    const auto expect_same = [&](auto value, const std::string& old_name, const std::string& new_name) {
        auto migrated = value;
        old_file.field(old_name, value);
        new_file.field(new_name, migrated);
        EXPECT_EQ(migrated, value) << new_name;
    };
    for (const std::string name : {"anchors", "positions", "velocities"})
        expect_same(std::vector<Vec3>{}, group + name, "exact_restart/" + name);
    if (group != "trail/") return;
    if (std::string_view(GetParam()).ends_with("spheres")) {
        expect_same(std::vector<double>{}, "collisions/ages", "atoms/collision_age");
        expect_same(std::vector<std::array<double, 8>>{}, "trail/impacts", "exact_restart/atoms/collision_totals");
    }
    expect_same(Vec3{}, "barostat/stretch", "box_scale");
    expect_same(Mat3{}, "trail/box", "exact_restart/planned_box");
    expect_same(Vec3{}, "trail/stretch", "exact_restart/scale_since_plan");
    expect_same(0.0, "trail/leash", "exact_restart/half_skin");
    expect_same(0.0, "trail/tiles/reach", "exact_restart/tiles/list_radius");
    expect_same(std::int64_t{}, "trail/kicked_step", "exact_restart/synchronized_step");
    if (old_file.has_member("borders")) expect_same(std::vector<int>{}, "borders/owners", "decomposition/owners");
}

/// Their program had other rules for collisions under forces and for restraints under a barostat, so the runs part.
class CheckpointsOfOtherRules : public OldCheckpoints {};
INSTANTIATE_TEST_SUITE_P(Of, CheckpointsOfOtherRules,
                         ::testing::Values("checkpoint-2/cores", "checkpoint-2/restrained"));

TEST_P(CheckpointsOfOtherRules, GoOnFromTheirState) {
    const auto [resumed, alone] = resume();
    const md::Snapshot got = resumed.stepper.engine.whole();
    const md::Snapshot stored = alone.stepper.engine.whole();
    EXPECT_EQ(got.state.step, 20);
    for (std::size_t id = 0; id < stored.state.positions.size(); ++id)
        ASSERT_LT(norm(got.state.positions[id] - stored.state.positions[id]), 2e-3);  // they move by 0.03 and more
    EXPECT_EQ(got.collisions.count, stored.collisions.count);
    EXPECT_EQ(accepted_moves(resumed), accepted_moves(alone));
}

}  // namespace
}  // namespace quadrel
