#include "md/io/lammps/data.hpp"

#include "md/io/lammps/samples.hpp"
#include "support/input_matchers.hpp"
#include "support/scratch_folder.hpp"

namespace quadrel::md {
namespace {

using testing::edited;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::IsAt;
using testing::lammps_data;
using testing::refusal;

Structure read(std::string_view text, const Units& units = reduced_units, const LammpsContext& context = {}) {
    testing::ScratchFolder folder;
    return read_lammps_data(folder.write("a.data", text), units, context);
}

/// Two atoms of two types, with no hint at their style.
std::string with_atoms(std::string_view rows) {
    return "\n2 atoms\n2 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\nAtoms\n" + std::string(rows);
}

void expect_sample(const Structure& found) {
    EXPECT_THAT(found.box.vectors, ElementsAre(IsAt(10, 0, 0), IsAt(1, 20, 0), IsAt(2, 3, 30)));
    EXPECT_THAT(found.types, ElementsAre(1, 0, 0));
    EXPECT_THAT(found.charges, ElementsAre(-2, 1, 1));
    EXPECT_THAT(found.positions, ElementsAre(IsAt(4, 2, -24), IsAt(0, 9, 9), IsAt(1, 2, 3)));
    EXPECT_THAT(found.velocities, ElementsAre(IsAt(1, 0, 0), IsAt(0, 2, 0), IsAt(0, 0, 3)));
    EXPECT_EQ(found.species.at(1).mass, 35.5);
}

TEST(LammpsData, SortsByIdAndUnwraps) {
    const Structure found = read(lammps_data);
    expect_sample(found);
    EXPECT_EQ(found.species.at(1).name, "2");
    EXPECT_TRUE(found.box.fully_periodic());
}

TEST(LammpsData, ReadsOtherSpellingsAlike) {
    expect_sample(read(edited(lammps_data, "Atoms # charge\n\n", "ATOMS\t# of salt\n")));
    expect_sample(read(edited(lammps_data, "2 atom types", "0 bonds\n0 bond types\n2\tAtom  Types # two")));
    expect_sample(read(edited(lammps_data, "-5 5 xlo xhi\n0 20 ylo yhi\n1 31 zlo zhi\n1 2 3 xy xz yz",
                              "10 0 0 avec\n1 20 0 bvec\n2 3 30 cvec\n-5 0 1 abc origin")));
}

TEST(LammpsData, NamesTypesByTheirLabels) {
    const std::string labelled =
        edited(lammps_data, "Masses\n\n1 23", "Atom Type Labels\n\n1 Na\n2 Cl\n\nMasses\n\nNa 23");
    const Structure found = read(edited(labelled, "7 2 -2.0", "7 Cl -2.0"));
    expect_sample(found);
    EXPECT_EQ(found.species.at(1).name, "Cl");
    EXPECT_THAT(refusal([&] { read(edited(labelled, "2 Cl", "2 Na")); }),
                HasSubstr(R"(two types have the label "Na")"));
}

TEST(LammpsData, TellsTheStyleFromTheColumnsOnlyWhereThereIsNoDoubt) {
    for (const char* rows : {"1 1 1 2 3\n2 2 4 5 6", "1 1 1 2 3 0 0 0\n2 2 4 5 6 0 0 0", "1 1 1 1 2 3\n2 2 -1 4 5 6"}) {
        EXPECT_THAT(read(with_atoms(rows)).positions, ElementsAre(IsAt(1, 2, 3), IsAt(4, 5, 6))) << rows;
    }
    const std::string either = with_atoms("1 1 1 1 2 3\n2 1 2 4 5 6");
    EXPECT_THAT(refusal([&] { read(either); }), HasSubstr("a.data:7: the atom style is ambiguous"));
    LammpsContext context;
    context.atom_style = AtomStyle::charge;
    EXPECT_THAT(read(either, reduced_units, context).charges, ElementsAre(1, 2));
}

TEST(LammpsData, TakesItsUnitsFromTheTitleOrSaysWhatItAssumes) {
    const Structure assumed = read(lammps_data, md_units);
    EXPECT_THAT(assumed.positions[2], IsAt(0.1, 0.2, 0.3));
    EXPECT_THAT(assumed.velocities[0], IsAt(100, 0, 0));
    EXPECT_THAT(assumed.notes, ElementsAre(HasSubstr("real units")));

    const std::string metal = edited(lammps_data, "three ions", "via write_data, timestep = 0, units = metal");
    EXPECT_THAT(read(metal, md_units).velocities[0], IsAt(0.1, 0, 0));
    EXPECT_THAT(refusal([&] { read(metal); }), HasSubstr(R"(the run file needs units = "md")"));
}

TEST(LammpsData, ReadsPairCoefficients) {
    const StatedForces like =
        read(edited(lammps_data, "Masses", "Pair Coeffs # lj/cut/omp\n1 0.5 2\n2 1.5 3\nMasses")).forces;
    EXPECT_EQ(like.pairs.size(), 2);
    EXPECT_EQ(like.pairs.at({1, 1}).epsilon, 1.5);
    EXPECT_EQ(like.pairs.at({1, 1}).sigma, 3);

    const StatedForces all =
        read(edited(lammps_data, "Masses", "PairIJ Coeffs\n1 1 1 1 3\n1 2 2 1 4\n2 2 1 1 3\nMasses")).forces;
    EXPECT_EQ(all.pairs.at({0, 1}).epsilon, 2);
    EXPECT_EQ(all.pairs.at({0, 1}).cutoff->value, 4);
}

TEST(LammpsData, NamesThePlaceAndCauseOfAFault) {
    testing::expect_refusals(
        lammps_data,
        {
            {"three ions\n\n", "", "the first line of a data file is always a title"},
            {"3 atoms", "4 atoms", "a.data:22: the section Atoms ends after 3 of 4 rows"},
            {"3 atoms", "2 atoms", "a.data:20: the section Atoms has more than the 2 rows"},
            {"3 atoms", "3000000000 atoms", "a.data:3: the system is too large"},
            {"3 atoms", "3 atoms\n2 bonds", "a.data:17: the atom style charge cannot have the bonds"},
            {"3 atoms", "3 atom", "a.data:3: this is no header line"},
            {"2 atom types", "5000 atom types", "from 1 to 2048 atom types"},
            {"7 1 0 0\n", "", "the section Velocities ends after 2 of 3 rows; the file is cut short"},
            {"7 1 0 0\n", "7 1", "a.data:26: row 3 of 3 in the section Velocities has 2 columns, but needs 4"},
            {"7 1 0 0", "8 1 0 0", "the id 8, which no atom has"},
            {"7 1 0 0", "12 1 0 0", "the second one for the id 12"},
            {"0 20 ylo yhi", "", R"(no line "ylo yhi")"},
            {"1 31 zlo zhi", "", R"(no line "zlo zhi", which only a system in two dimensions)"},
            {"0 20 ylo", "20 0 ylo", "a.data:7: the upper bound"},
            {"2 35.5", "2 -35.5", R"(a.data:14: a mass must be a positive number, not "-35.5")"},
            {"2 35.5", "1 35.5", "repeats a type"},
            {"# charge", "# dipole", R"(a.data:16: the atom style "dipole" is not supported)"},
            {"# charge", "# atomic", "has 9 columns, but needs 8"},
            {"12 1 1.0", "30 1 1.0", "a.data:20: the atom id 30 is given twice, first on line 18"},
            {"12 1 1.0", "12 3 1.0", R"(a.data:20: there is no atom type "3")"},
            {"6 1 0 -1", "6 1.5 0 -1", "an image flag must be a whole number"},
            {"Velocities", "Ellipsoids", R"(the section "Ellipsoids" is not supported)"},
            {"Velocities", "Masses", "the section Masses is given twice"},
            {"Masses", "Pair Coeffs # dpd", R"(the pair style "dpd" is not supported)"},
            {"Masses", "Pair Coeffs\n1 0.3 1.4 2.8\n2 0.3 1.4 2.8\nMasses",
             "has more than epsilon and sigma; name its"},
            {"Masses", "Pair Coeffs", "lj/cut takes epsilon, sigma and at most one cutoff"},
            {lammps_data.substr(lammps_data.find("Atoms")), "", "no section Atoms, so with 0 of its 3 atoms"},
        },
        [](std::string_view text) { read(text); });
}

}  // namespace
}  // namespace quadrel::md
