#include "md/io/xyz/reader.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support/input_matchers.hpp"
#include "support/scratch_folder.hpp"

namespace quadrel::md {
namespace {

using testing::edited;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::IsAt;

constexpr std::string_view sample_xyz = R"(2
Lattice="0 4 0 5 0 0 1 1 6" Properties=species:S:1:pos:R:3:velo:R:3 pbc="T T F"
Ar 1 2 3 0.5 0 0
Kr -7 5 6 0 0 -0.5
)";

Structure read_as_xyz(std::string_view text, const Units& units = reduced_units) {
    testing::ScratchFolder folder;
    return read_xyz(folder.write("a.xyz", text), units);
}

void expect_sample_xyz(const Structure& found) {
    EXPECT_THAT(found.box.vectors, ElementsAre(IsAt(0, 4, 0), IsAt(5, 0, 0), IsAt(1, 1, 6)));
    EXPECT_THAT(found.box.periodic, ElementsAre(true, true, false));
    EXPECT_THAT(found.positions, ElementsAre(IsAt(1, 2, 3), IsAt(-7, 5, 6)));
    EXPECT_THAT(found.velocities, ElementsAre(IsAt(0.5, 0, 0), IsAt(0, 0, -0.5)));
    EXPECT_EQ(found.species.at(found.types.at(1)).name, "Kr");
}

TEST(XyzReader, KeepsALeftHandedCellAndPositionsOutsideIt) {
    expect_sample_xyz(read_as_xyz(sample_xyz));
}

TEST(XyzReader, TakesTheHeaderInEveryStyle) {
    const std::string_view lattice = R"(Lattice="0 4 0 5 0 0 1 1 6")";
    for (const char* other :
         {"lattice = '0 4 0 5 0 0 1 1 6'", "Lattice={0 4 0 5 0 0 1 1 6}", "Lattice=[[0, 4, 0], [5, 0, 0], [1, 1, 6]]",
          R"(flag note="say \"pbc=F\"" it's "Lattice"="0 4.0D0 0 +5 0 0 1 1 6")"}) {
        SCOPED_TRACE(other);
        expect_sample_xyz(read_as_xyz(edited(sample_xyz, lattice, other)));
    }
    expect_sample_xyz(read_as_xyz(edited(sample_xyz, R"("T T F")", "[True, true, FALSE]")));
    expect_sample_xyz(read_as_xyz(edited(sample_xyz, "velo", "Velocities")));
    const std::string commented = edited(sample_xyz, "Kr ", "\n# krypton\n\tKr\t");
    expect_sample_xyz(read_as_xyz("\n" + commented + "\n\n"));
}

TEST(XyzReader, FindsColumnsInAnyOrderAndNamesTheRest) {
    const Structure found = read_as_xyz(
        "1\nProperties=forces:R:3:initial_charges:R:1:pos:R:3:mass:R:1:species:S:1\n"
        "9 9 9 -1 1 2 3 35.5 Cl\n");
    EXPECT_THAT(found.positions, ElementsAre(IsAt(1, 2, 3)));
    EXPECT_THAT(found.charges, ElementsAre(-1));
    EXPECT_THAT(found.masses, ElementsAre(35.5));
    EXPECT_THAT(found.notes, ElementsAre(HasSubstr(R"(a.xyz:2: columns not used: "forces")")));
}

TEST(XyzReader, APlainFileHasNoBox) {
    for (const std::string title : {"", "Bob's \"dimer, E = -1", "# 2"}) {
        const Structure found = read_as_xyz("1\n" + title + "\nAr 1 2 3");
        EXPECT_FALSE(found.box.has_cell());
        EXPECT_THAT(found.positions, ElementsAre(IsAt(1, 2, 3)));
    }
    EXPECT_THAT(read_as_xyz("1\n\nAr 1 2 3 4 5 6").notes,
                ElementsAre(HasSubstr("columns after the position are not used")));
}

TEST(XyzReader, ConvertsAngstromsAndAseMomenta) {
    const Structure found = read_as_xyz(sample_xyz, md_units);
    EXPECT_THAT(found.box.vectors[0], IsAt(0, 0.4, 0));
    EXPECT_THAT(found.positions[0], IsAt(0.1, 0.2, 0.3));
    EXPECT_THAT(found.velocities[0], IsAt(0.05, 0, 0));

    // At ASE's momentum of 0.5, a mass of 1 has 1/8 eV.
    const Vec3 momentum = read_as_xyz(edited(sample_xyz, "velo", "momenta"), md_units).momenta.at(0);
    EXPECT_NEAR(dot(momentum, momentum) / 2, 96.485332 / 8, 1e-6);
}

TEST(XyzReader, CompletesTheCellOfASlabOrAWire) {
    EXPECT_THAT(read_as_xyz(edited(sample_xyz, "1 1 6", "0 0 0")).box.vectors[2], IsAt(0, 0, -1));
    const Box wire = read_as_xyz("1\nLattice=\"0 0 0 0 0 0 3 0 4\" pbc=\"F F T\"\nAr 0 0 0").box;
    EXPECT_NEAR(wire.volume(), 5, 1e-12);
    EXPECT_NEAR(wire.narrowest_period(), 5, 1e-12);
}

TEST(XyzReader, TakesTheLastFrameAndSaysSo) {
    const Structure found = read_as_xyz("1\nfirst\nHe 0 0 0\n" + std::string(sample_xyz));
    expect_sample_xyz(found);
    EXPECT_THAT(found.notes, ElementsAre(HasSubstr("the last of 2 frames is used")));
}

/// The temperature that is read of ten argon atoms at 300 K, whose velocities are written in a `unit` of so many Å/ps.
double temperature_read(std::string_view keys, std::string_view column, double unit, std::string_view species = "Ar") {
    const double speed = 10 * std::sqrt(3 * md_units.boltzmann * 300 / 39.95) / unit;
    std::string text = fmt::format("10\n{} Properties=species:S:1:pos:R:3:{}:R:3\n", keys, column);
    for (int atom = 0; atom < 10; ++atom) text += fmt::format("{} {} 0 0 0 {} 0\n", species, 4 * atom, speed);
    return 39.95 * std::pow(read_as_xyz(text, md_units).velocities.at(9).y, 2) / (3 * md_units.boltzmann);
}

TEST(XyzReader, TellsTheUnitOfVelocityFromTheTemperature) {
    for (const double unit : {1.0, 1000.0}) {  // LAMMPS's metal and real
        EXPECT_NEAR(temperature_read("Timestep=0 Temperature=333.3", "vel", unit), 300, 1e-9);
        EXPECT_NEAR(temperature_read("Timestep=0 Temperature=300", "vel", unit, "bead"), 300, 1e-9);
        EXPECT_NEAR(temperature_read("temperature=300", "velo", unit), 300, 1e-9);
        EXPECT_NEAR(temperature_read("", "vel", unit), 300, 1e-9);  // GPUMD's is Å/fs
    }
    EXPECT_NEAR(temperature_read("temperature=300", "velocities", 98.22694750253277), 300, 1e-9);
    EXPECT_NEAR(temperature_read("units=real", "velo", 1000), 300, 1e-9);
    EXPECT_NEAR(temperature_read("", "velo", 1000), 3e-4, 1e-12);  // as a quenched run's final.xyz may be
    EXPECT_THAT(testing::refusal([] { temperature_read("Timestep=0 Temperature=300", "vel", 0.01); }),
                HasSubstr("a LAMMPS dump in units other than real or metal"));
    EXPECT_THAT(testing::refusal([] { temperature_read("units=bohr", "velo", 1); }), HasSubstr(R"(the units "bohr")"));
}

TEST(XyzReader, TakesTheOriginOfTheBoxButNotOfTheData) {
    const auto corner = [](const char* key) { return read_as_xyz(edited(sample_xyz, "pbc", key), md_units).corner; };
    EXPECT_THAT(corner(R"(Origin="0 10 -5" pbc)"), IsAt(0, 1, -0.5));
    EXPECT_THAT(corner("cell_origin=[0, 10, -5] pbc"), IsAt(0, 1, -0.5));
    EXPECT_THAT(corner(R"(origin="an old run" pbc)"), IsAt(0, 0, 0));
}

TEST(XyzReader, SortsAtomsByTheirIds) {
    const std::string text =
        "3\nProperties=id:I:1:species:S:1:pos:R:3:charge:R:1\n7 A 7 0 0 1\n2 B 2 0 0 2\n5 A 5 0 0 3";
    const Structure found = read_as_xyz(text);
    EXPECT_THAT(found.positions, ElementsAre(IsAt(2, 0, 0), IsAt(5, 0, 0), IsAt(7, 0, 0)));
    EXPECT_THAT(found.charges, ElementsAre(2, 3, 1));
    EXPECT_EQ(found.species.at(found.types.at(0)).name, "B");
    EXPECT_THAT(read_as_xyz(edited(text, "5 A", "2 A")).charges, ElementsAre(1, 2, 3));
}

TEST(XyzReader, AStateMayHaveFrozenAtoms) {
    testing::ScratchFolder folder;
    const auto path = folder.write("final.xyz", "1\nProperties=species:S:1:pos:R:3:masses:R:1\nA 1 2 3 0");
    EXPECT_THAT(read_xyz_frame(path, reduced_units).positions, ElementsAre(IsAt(1, 2, 3)));
}

TEST(XyzReader, RefusesWhatItWouldOtherwiseLose) {
    constexpr std::string_view plain = "2\ntitle\nAr 0 0 0\nAr 4 0 0\n";
    const auto with_column = [](std::string_view property, std::string_view values) {
        return fmt::format("1\nProperties=species:S:1:pos:R:3:{}\nAr 0 0 0 {}", property, values);
    };
    const std::string ellipsoid = with_column("aspherical_shape:R:3", "1 1 2");
    const std::string on_a_plane = with_column("move_mask:L:3", "T T F");
    testing::expect_refusals(
        plain,
        {{"title", "box = 10 10 10", R"(a.xyz:2: a box given as "box" is not supported)"},
         {"title", "# CELL(abcABC): 10 10 10 90 90 90 positions{atomic_unit}", "a box as i-PI gives it"},
         {"4 0 0\n", "4 0 0\nVEC1 9 0 0\n", "a.xyz:5: a box that follows the atoms"},
         {"Ar 0 0 0\nAr 4 0 0", "1 1 0.0 0.0 0.0\n2 1 4.0 0.0 0.0", "the rows seem to be number, type and position"},
         {"title", R"(Lattice="9 9 9" Origin="0 5")", "Origin needs three finite numbers"},
         {plain, ellipsoid, R"(the column "aspherical_shape" is not supported)"},
         {plain, on_a_plane, "an atom that move_mask holds along some axes only"}},
        [](std::string_view text) { read_as_xyz(text); });
    EXPECT_EQ(read_as_xyz(with_column("aspherical_shape:R:3:move_mask:L:1", "0 0 0 T")).size(), 1);
    EXPECT_EQ(read_as_xyz(edited(plain, "title", R"(box=10 pbc="F F F")")).size(), 2);
}

TEST(XyzReader, NamesThePlaceAndCauseOfAFault) {
    testing::expect_refusals(sample_xyz,
                             {
                                 {sample_xyz, "\n", "a.xyz: the file is empty"},
                                 {"2\n", "two\n", "a.xyz:1: an XYZ file starts with the number of atoms"},
                                 {"2\n", "0\n", "at least 1 atom"},
                                 {"2\n", "3\n", "a.xyz:4: the file ends after 2 of 3 atoms"},
                                 {"2\n", "1\n", "a.xyz:4: the count of atoms is 1, but more lines follow"},
                                 {"2\n", "9000000000000\n", "a.xyz:1: the system is too large: 9000000000000 atoms"},
                                 {" 0 -0.5\n", "", "a.xyz:4: atom 2 of 2 has 5 columns, but Properties lists 7"},
                                 {"-7", "nan", R"(a.xyz:4:4: a coordinate must be a finite number, not "nan")"},
                                 {"1 1 6", "1 1", "a.xyz:2: Lattice needs 9 numbers"},
                                 {"1 1 6", "5 4 0", "the Lattice has no volume"},
                                 {"0 4 0", "0 0 0", "the Lattice has no volume"},
                                 {"Lattice", "Cell", "there is no Lattice"},
                                 {"T T F", "T T maybe", "pbc takes T or F"},
                                 {"pbc", "pbc=T pbc", R"("pbc" is given twice)"},
                                 {"pos:R:3", "pos:R:2", R"("pos" has 2 columns, not 3)"},
                                 {"pos:R:3", "pos:R:-3", "a count of columns"},
                                 {"pos:R:3", "place:R:3", "must include species:S:1 and pos:R:3"},
                                 {"velo:R:3", "a:R:2:masses:R:1", "a.xyz:3:16: a mass must be positive, not 0"},
                             },
                             [](std::string_view text) { read_as_xyz(text); });
}

}  // namespace
}  // namespace quadrel::md
