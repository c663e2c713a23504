#include <gmock/gmock.h>

#include <cstring>
#include <limits>
#include <sstream>

#include "md/io/common/atom_lines.hpp"
#include "md/io/state_writer.hpp"
#include "md/io/tables/thermo_writer.hpp"
#include "md/io/trajectory/dcd_writer.hpp"
#include "md/io/trajectory/psf_writer.hpp"
#include "md/io/xyz/writer.hpp"
#include "quadrel/error.hpp"
#include "support/file_size_limit.hpp"
#include "support/scratch_folder.hpp"

// These look at the bytes. That other programs read them as we mean is tested in tests/cli.
namespace quadrel::md {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using testing::ScratchFolder;

/// An atom of unit mass for each name, in a cube of side 10.
System one_atom_each(const std::vector<std::string>& names) {
    System system;
    system.box = Box::orthorhombic({10, 10, 10});
    system.force_field.type_names = names;
    for (std::uint32_t type = 0; type < names.size(); ++type) system.types.push_back(type);
    system.masses.assign(names.size(), 1);
    system.charges.assign(names.size(), 0);
    return system;
}

TEST(AtomLines, KeepsTheOrderOverManyBlocks) {
    constexpr std::size_t atoms = 400'001;
    const ScratchFolder folder;
    OutputFile file(folder / "lines");
    write_atom_lines(file, atoms, [](fmt::memory_buffer& text, std::size_t atom) {
        fmt::format_to(fmt::appender(text), "{}\n", atom);
    });
    std::string expected;
    for (std::size_t atom = 0; atom < atoms; ++atom) expected += std::to_string(atom) + '\n';
    EXPECT_TRUE(folder.read("lines") == expected);
}

TEST(AtomLines, ANameStaysOneColumn) {
    EXPECT_EQ(as_column("big bead\n2\t"), "big_bead_2_");
    EXPECT_EQ(as_column("a\u00a0b\u2028c"), "a_b_c");
    EXPECT_EQ(as_column("Na\u207a{}"), "Na\u207a{}");
    EXPECT_EQ(as_column(""), "_");
}

TEST(XyzWriter, WrapsAndKeepsEveryDigit) {
    const ScratchFolder folder;
    write_xyz(folder / "f.xyz", one_atom_each({"Ar"}), Box::orthorhombic({10, 10, 10}),
              {{{-1, 12.5, 0.1 + 0.2}}, {{1e-30, -2, 0}}});
    EXPECT_EQ(folder.read("f.xyz"),
              "1\nLattice=\"10 0 0 0 10 0 0 0 10\" pbc=\"T T T\" Properties=species:S:1:pos:R:3:velo:R:3\n"
              "Ar 9 2.5 0.30000000000000004 1e-30 -2 0\n");
}

TEST(XyzWriter, WithNoBoxAndMdUnitsWritesAngstromsAndNoLattice) {
    System system = one_atom_each({"Ar"});
    system.box = {};
    system.units = md_units;
    const ScratchFolder folder;
    write_xyz(folder / "f.xyz", system, system.box, {{{-1, 20, 0}}, {{0.5, 0, 0}}});
    EXPECT_EQ(folder.read("f.xyz"), "1\npbc=\"F F F\" Properties=species:S:1:pos:R:3:velo:R:3\nAr -10 200 0 5 0 0\n");
}

TEST(XyzWriter, AddsColumnsOnlyForWhatTheSpeciesDoesNotTell) {
    System system = one_atom_each({"A", "B"});
    system.masses = {1, 2};
    system.charges = {0.5, -0.5};
    const State state{std::vector<Vec3>(2), std::vector<Vec3>(2)};
    const ScratchFolder folder;
    write_xyz(folder / "two.xyz", system, system.box, state);
    EXPECT_THAT(folder.read("two.xyz"), HasSubstr("velo:R:3\n"));

    system.types = {0, 0};
    write_xyz(folder / "one.xyz", system, system.box, state);
    EXPECT_THAT(folder.read("one.xyz"), HasSubstr("velo:R:3:masses:R:1:charges:R:1\nA 0 0 0 0 0 0 1 0.5\n"));
}

TEST(PsfWriter, ShortensNamesAndKeepsThemApart) {
    const ScratchFolder folder;
    write_psf(folder / "f.psf", one_atom_each({"solvent one", "solvent two", "solvent three", "!N\u00e9"}));
    const std::string text = folder.read("f.psf");
    EXPECT_THAT(text, ContainsRegex("1 S1 +1 +solvent +solvent +solvent +0 +1 +0\n"));
    EXPECT_THAT(text, ContainsRegex("2 S1 +2 +solve_2 "));
    EXPECT_THAT(text, ContainsRegex("3 S1 +3 +solve_3 "));
    EXPECT_THAT(text, ContainsRegex("4 S1 +4 +_N__ "));
}

TEST(PsfWriter, BondsASiteToItsParentButNotTheEndsOfAnAngle) {
    System system = one_atom_each({"A", "B", "C", "D", "M"});
    system.topology.constraints = {{{3, 0}, 1}};
    system.topology.bonds = {
        {{0, 1}, 1, 1.4}, {{1, 2}, 1, 1.4}, {{0, 2}, 1, 1.5}, {{1, 3}, 1, 2.1}};  // a ring, an angle
    system.topology.sites = {VirtualSite::on_triangle({4, 2, 0, 1}, 0.1, 0.1)};
    const ScratchFolder folder;
    write_psf(folder / "t.psf", system);
    EXPECT_THAT(folder.read("t.psf"), ContainsRegex(" 5 !NBOND: bonds\n +1 +2 +1 +3 +1 +4 +2 +3\n +3 +5\n"));
}

TEST(XyzWriter, KeepsAMoleculeWholeAcrossAFace) {
    System system = one_atom_each({"A", "B"});
    system.topology.bonds = {{{0, 1}, 1, 1}};
    const ScratchFolder folder;
    write_xyz(folder / "f.xyz", system, system.box, {{{9.5, 1, 1}, {21.5, 1, 1}}, std::vector<Vec3>(2)});
    EXPECT_THAT(folder.read("f.xyz"), HasSubstr("A -0.5 1 1 0 0 0\nB 1.5 1 1 0 0 0\n"));
}

TEST(XyzWriter, NamesAtomsByTheirElementsIfAllAreKnown) {
    System system = one_atom_each({"CA", "NA", "HA", "EP"});
    system.labels = {{{"CG", 0, 6}, {"ND1", 0, 7}, {"HG", 0, 1}, {"M", 0, 0}}, {{"HID", 1, ""}}};
    const auto written = [&] {
        const ScratchFolder folder;
        write_xyz(folder / "f.xyz", system, system.box, {std::vector<Vec3>(4), std::vector<Vec3>(4)});
        return folder.read("f.xyz");
    };
    EXPECT_THAT(written(), ContainsRegex("\nCA .*\nNA .*\nHA .*\nEP "));
    system.topology.sites = {VirtualSite::on_triangle({3, 0, 1, 2}, 0.1, 0.1)};
    EXPECT_THAT(written(), ContainsRegex("\nC .*\nN .*\nH .*\nX "));
}

TEST(PdbWriter, PlacesNamesByTheirElements) {
    System system = one_atom_each({"A", "B", "C"});
    system.box = {};
    system.labels = {{{"CA", 0, 6}, {"HG21 and more", 0, 1}, {"CA", 1, 20}}, {{"THR", -3, "B"}, {"CA", 12, ""}}};
    const ScratchFolder folder;
    write_state(folder / "f.pdb", system, {system.box, {{1, 2, 3}, {-1234.5678, 12345.678, 1e9}, {}}});
    EXPECT_EQ(folder.read("f.pdb"),
              "REMARK   1 Written by Quadrel\n"
              "ATOM      1  CA  THR B  -3       1.000   2.000   3.000  1.00  0.00           C\n"
              "ATOM      2 HG21 THR B  -3    -1234.5612345.67 1.0e+09  1.00  0.00           H\n"
              "ATOM      3 CA    CA    12       0.000   0.000   0.000  1.00  0.00          CA\n"
              "END\n");
}

TEST(PdbWriter, NamesAndEndsTheChainsThatBondsMake) {
    // Two chains of two residues that only a disulphide joins, a third that the input names, and two ions.
    System system = one_atom_each(std::vector<std::string>(8, "X"));
    system.topology.bonds = {{{0, 1}, 1, 1}, {{1, 2}, 1, 1}, {{2, 3}, 1, 1}, {{4, 5}, 1, 1}};
    for (std::uint32_t id = 0; id < 8; ++id) {
        system.labels.atoms.push_back({"X", id, id == 1 || id == 2 ? 16 : 6});
        system.labels.residues.push_back({"CYS", id + 1, id == 4 || id == 5 ? "A" : ""});
    }
    const ScratchFolder folder;
    write_state(folder / "f.pdb", system, {system.box, std::vector<Vec3>(8)});
    std::istringstream lines(folder.read("f.pdb"));
    std::string chains;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("ATOM") || line == "TER") chains += line == "TER" ? '|' : line[21];
    }
    EXPECT_EQ(chains, "BB|CC|AA|  ");
    write_psf(folder / "f.psf", system);
    EXPECT_THAT(folder.read("f.psf"), ContainsRegex(" 2 B +2 .*\n +3 C +3 "));
}

TEST(PdbWriter, KeepsItsColumnsBeyond100000Atoms) {
    constexpr std::size_t atoms = 100'100;
    System system = one_atom_each({"A"});
    system.types.resize(atoms);
    const ScratchFolder folder;
    write_state(folder / "f.pdb", system, {system.box, std::vector<Vec3>(atoms, {1, 2, 13})});
    std::istringstream lines(folder.read("f.pdb"));
    std::size_t sound = 0;
    for (std::string line; std::getline(lines, line);) sound += line.find("   1.000   2.000   3.000") == 30 ? 1 : 0;
    EXPECT_EQ(sound, atoms);
}

TEST(Trajectories, AFullDiskLeavesWholeFramesAndGoingOnGivesTheSameBytes) {
    System system = one_atom_each({"A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K"});
    system.force_field.pairs.resize(system.size() * system.size());
    const auto frame_at = [&](std::int64_t step) {
        return in_one_piece(
            {system.box, std::vector(system.size(), Vec3{0.1 * static_cast<double>(step), 2, 3}), {}, step});
    };
    for (const auto format :
         {TrajectoryFormat::dcd, TrajectoryFormat::xtc, TrajectoryFormat::gsd, TrajectoryFormat::xyz}) {
        ScratchFolder folder;
        const auto whole = open_trajectory(format, folder / "whole", system, {});
        std::vector<std::uint64_t> sizes;
        for (std::int64_t step = 0; step < 60; ++step) {  // enough for a GSD file's index to move twice
            whole->write(frame_at(step));
            sizes.push_back(std::filesystem::file_size(folder / "whole"));
        }
        for (const std::int64_t kept : {0, 22, 23, 24, 58}) {
            folder.write("cut", folder.read("whole"));
            {
                const auto writer = open_trajectory(format, folder / "cut", system, {}, sizes[kept]);
                const testing::FileSizeLimit limit(sizes[kept] + 20);
                EXPECT_THROW(writer->write(frame_at(kept + 1)), RunError);
            }
            EXPECT_EQ(folder.read("cut").size(), sizes[kept]);
            const auto writer = open_trajectory(format, folder / "cut", system, {}, sizes[kept]);
            for (std::int64_t step = kept + 1; step < 60; ++step) writer->write(frame_at(step));
            EXPECT_TRUE(folder.read("cut") == folder.read("whole")) << name_of(format) << " from frame " << kept;
        }
    }
}

TEST(Trajectories, PiecesGiveTheBytesOfTheWholeAndAFaultInTheLastLeavesNoTrace) {
    System system = one_atom_each({"A"});
    system.force_field.pairs.resize(1);
    system.types.resize(2 * atoms_in_piece + 7);
    std::vector<Vec3> positions(system.size());
    for (double x = 0; Vec3 & position : positions) position = {x += 0.37, -x, 3};
    const auto read_piece = [&](IdRange ids) {
        EXPECT_LE(ids.size(), atoms_in_piece);
        return piece_of(positions, ids);
    };
    const FrameMaker maker(system, {.centred = {5, atoms_in_piece + 1}});
    for (const auto format :
         {TrajectoryFormat::dcd, TrajectoryFormat::xtc, TrajectoryFormat::gsd, TrajectoryFormat::xyz}) {
        ScratchFolder folder;
        positions.back().z = 3;
        open_trajectory(format, folder / "whole", system, {})
            ->write(in_one_piece(maker.arrange({system.box, positions})));
        const auto writer = open_trajectory(format, folder / "pieces", system, {});
        writer->write(maker.arrange_pieces(system.box, read_piece));
        positions.back().z = std::numeric_limits<double>::quiet_NaN();
        EXPECT_THAT([&] { writer->write(maker.arrange_pieces(system.box, read_piece)); },
                    ::testing::ThrowsMessage<RunError>(::testing::HasSubstr("atom " + std::to_string(system.size()))));
        EXPECT_TRUE(folder.read("pieces") == folder.read("whole")) << name_of(format);
    }
}

TEST(ThermoWriter, WritesStepsBeyond32Bits) {
    const ScratchFolder folder;
    ThermoWriter(folder / "t.csv").write_row({5'000'000'000, 3 * 0.1, 1.5, -2, 0.5, -1.5, 1e-20, 8});
    EXPECT_EQ(
        folder.read("t.csv"),
        "step,time,temperature,potential,kinetic,total,pressure,volume\n5000000000,0.3,1.5,-2,0.5,-1.5,1e-20,8\n");
}

class Dcd : public ::testing::Test {
protected:
    // Offsets and sizes for a file of one atom with a cell.
    static constexpr std::size_t count = 8, interval = 16, last_step = 20, time_step = 44, header = 196, frame = 92;

    template <typename T>
    [[nodiscard]] T at(std::size_t offset) const {
        T value;
        std::memcpy(&value, &folder.read("f.dcd").at(offset), sizeof value);
        return value;
    }

    [[nodiscard]] std::size_t size() const { return std::filesystem::file_size(path); }

    ScratchFolder folder;
    std::filesystem::path path = folder / "f.dcd";
    System system = one_atom_each({"A"});
};

TEST_F(Dcd, TheCountIsTrueAfterEveryFrame) {
    DcdWriter writer(path, system, {100, 0.002});
    for (int frames = 0; frames < 3; ++frames) {
        EXPECT_EQ(at<std::int32_t>(count), frames);
        EXPECT_EQ(size(), header + frames * frame);
        writer.write(in_one_piece(FrameMaker(system).arrange({system.box, {{-1, 2, 3}}})));
    }
    EXPECT_EQ(at<std::int32_t>(last_step), 200);
    EXPECT_EQ(at<double>(header + 4), 10);
    EXPECT_EQ(at<float>(header + 60), 9);
}

TEST_F(Dcd, GoesOnBeyond4GiB) {
    constexpr std::int32_t earlier = 50'000'000;
    DcdWriter(path, system, {1, 0.002}).write(in_one_piece({system.box, {{1, 2, 3}}}));
    std::filesystem::resize_file(path, header + earlier * frame);  // a hole, which takes no room
    DcdWriter(path, system, {1, 0.002}, size()).write(in_one_piece({system.box, {{1, 2, 3}}}));
    EXPECT_EQ(size(), header + (earlier + 1) * frame);
    std::filesystem::resize_file(path, header);
    EXPECT_EQ(at<std::int32_t>(count), earlier + 1);
}

TEST_F(Dcd, AFailedFrameLeavesTheEarlierOnes) {
    DcdWriter writer(path, system, {1, 1});
    writer.write(in_one_piece({system.box, {{1, 2, 3}}}));
    EXPECT_THROW(writer.write(in_one_piece({system.box, {{1, std::numeric_limits<double>::quiet_NaN(), 3}}})),
                 RunError);
    {
        const testing::FileSizeLimit limit(header + frame + frame / 2);
        EXPECT_THROW(writer.write(in_one_piece({system.box, {{1, 2, 3}}})), RunError);
    }
    EXPECT_EQ(at<std::int32_t>(count), 1);
    EXPECT_EQ(size(), header + frame);
}

TEST_F(Dcd, TheLastStepSaturates) {
    DcdWriter writer(path, system, {2'000'000'000, 1});
    for (int frames = 0; frames < 4; ++frames) writer.write(in_one_piece({system.box, {{1, 2, 3}}}));
    EXPECT_EQ(at<std::int32_t>(count), 4);
    EXPECT_EQ(at<std::int32_t>(last_step), std::numeric_limits<std::int32_t>::max());
}

TEST_F(Dcd, AnIntervalBeyond32BitsKeepsItsTime) {
    const DcdWriter writer(path, system, {5'000'000'000, 0.002});
    EXPECT_NEAR(at<std::int32_t>(interval) * at<float>(time_step) * 0.04888821, 1e7, 1);
}

}  // namespace
}  // namespace quadrel::md
