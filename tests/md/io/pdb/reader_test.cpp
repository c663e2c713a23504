#include "md/io/pdb/reader.hpp"

#include <fmt/core.h>

#include "support/input_matchers.hpp"
#include "support/scratch_folder.hpp"

namespace quadrel::md {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::IsAt;
using testing::refusal;

/// Records of one residue. Each name has its four columns, and may have an alternate location after them.
std::string pdb_residue(std::string_view residue, int number, const std::vector<std::string>& names,
                        std::string_view ending = "  1.00  0.00") {
    std::string text;
    for (const std::string& name : names) {
        text +=
            fmt::format("HETATM    1 {:5}{:>3} A{:4}       1.000   2.000   3.000{}\n", name, residue, number, ending);
    }
    return text;
}

Structure read_as_pdb(const std::string& text, decltype(&read_pdb) read = read_pdb) {
    testing::ScratchFolder folder;
    return read(folder.write("a.pdb", text), reduced_units);
}

std::string pdb_species(const std::string& text) {
    const Structure found = read_as_pdb(text);
    std::string names;
    for (const std::uint32_t type : found.types) names += (names.empty() ? "" : " ") + found.species[type].name;
    return names;
}

TEST(PdbReader, TheAlignmentOfANameTellsItsElement) {
    EXPECT_EQ(pdb_species(pdb_residue("LIG", 1, {" C1", "BR1", "CL1", " H1", "1H2", "HG21", "CL12", "C10A"})),
              "C Br Cl H H H Cl C");
    EXPECT_EQ(pdb_species(pdb_residue("HEM", 1, {"FE", " NA", " CAA", " CL", "NA", "CA", "HG"})), "Fe N C C Na Ca Hg");
    EXPECT_EQ(pdb_species(pdb_residue("MSE", 1, {" N", " CA", "SE", " CE", " HE1"})), "N C Se C H");
    EXPECT_EQ(pdb_species(pdb_residue("LIG", 1, {"BR1"}, "  1.00  0.00           C")), "C");
}

TEST(PdbReader, MisalignedNamesAreNotTakenForMetals) {
    EXPECT_EQ(pdb_species(pdb_residue("SEP", 1, {"N", "CA", "HG", "CD1", "NE2", "OS", "CL1", "BR"})),
              "N C H C N O Cl Br");
    EXPECT_EQ(pdb_species(pdb_residue("ALA", 1, {"CA"}) + pdb_residue("GLY", 2, {"CA"})), "C C");
    EXPECT_EQ(pdb_species(pdb_residue("LIG", 1, {" Cl1", " C2"}) + pdb_residue("NA+", 2, {" NA"}) +
                          pdb_residue("CLA", 3, {" CL"}) + pdb_residue("CA", 4, {" CA"})),
              "Cl C Na Cl Ca");
}

TEST(PdbReader, TheLineNumbersOfOldEntriesAreNoElements) {
    EXPECT_EQ(pdb_species(pdb_residue("GLY", 1, {" N"}, "  1.00  0.00      1CRNB  5")), "N");
}

TEST(PdbReader, DropsAnAlternateLocationThatComesAsAStretchOfResidues) {
    const Structure found = read_as_pdb(pdb_residue("GLY", 1, {" CA A"}) + pdb_residue("GLY", 2, {" CA A"}) +
                                        pdb_residue("GLY", 1, {" CA B"}) + pdb_residue("GLY", 2, {" CA B"}));
    EXPECT_EQ(found.size(), 2);
    EXPECT_EQ(found.labels.residues.size(), 2);
}

constexpr const char* pdb_cell = "CRYST1   10.000   20.000   40.000  90.00  90.00  90.00 ";

TEST(PdbReader, ACrystalsCellIsNoBoxForItsAsymmetricUnit) {
    const std::string atom = pdb_residue("LIG", 1, {" C"});
    const std::string crystal = pdb_cell + ("P 21 21 21    4\n" + atom);
    EXPECT_THAT(refusal([&] { read_as_pdb(crystal); }),
                HasSubstr(R"(a.pdb:1: crystal symmetry (the space group "P 21 21 21") is not supported)"));
    EXPECT_FALSE(read_as_pdb(crystal, read_pdb_frame).box.has_cell());
    for (const char* group : {"P 1           1\n", "P1\n", "\n"}) {
        EXPECT_EQ(read_as_pdb(pdb_cell + (group + atom)).box.volume(), 8000) << group;
    }

    const std::string copy = "MTRIX1   2 -1.000000  0.000000  0.000000        5.00000";
    EXPECT_THAT(refusal([&] { read_as_pdb(copy + "\n" + atom); }), HasSubstr("an MTRIX record is not supported"));
    EXPECT_EQ(read_as_pdb(copy + "    1\n" + atom).size(), 1);
}

TEST(PdbReader, ScaleTurnsAndMovesTheCellUnlessItIsOfAnother) {
    const std::string text = pdb_cell + std::string(R"(P 1
SCALE1      0.000000  0.100000  0.000000        0.00000
SCALE2     -0.050000  0.000000  0.000000        0.00000
SCALE3      0.000000  0.000000  0.025000        0.50000
)") + pdb_residue("LIG", 1, {" C"});
    const Structure found = read_as_pdb(text);
    EXPECT_THAT(found.box.vectors, ElementsAre(IsAt(0, 10, 0), IsAt(-20, 0, 0), IsAt(0, 0, 40)));
    EXPECT_THAT(found.corner, IsAt(0, 0, -20));
    EXPECT_THAT(read_as_pdb(testing::edited(text, "10.000", "15.000")).box.vectors[0], IsAt(15, 0, 0));
}

TEST(PdbReader, NothingThatBearsOnTheForcesIsLostInSilence) {
    const std::string atom = pdb_residue("LIG", 1, {" C"});
    EXPECT_THAT(refusal([&] { read_as_pdb(atom + "END\n" + atom + atom + "END\n"); }),
                HasSubstr("a.pdb:3: 2 atoms follow an END record, after 1 before it"));
    EXPECT_EQ(read_as_pdb(atom + "END\n" + atom + "END\n").size(), 1);  // frames, as VMD writes them
    for (const char* ending : {" -0.4157 1.8240", "  0.00  0.00    +0.123 C"}) {
        const std::string charged = pdb_residue("LIG", 1, {" C"}, ending);
        EXPECT_THAT(refusal([&] { read_as_pdb(charged); }), HasSubstr("a PQR or PDBQT file"));
        EXPECT_EQ(read_as_pdb(charged, read_pdb_frame).positions.size(), 1);
    }
    const Structure ion =
        read_as_pdb(pdb_residue("ZN", 1, {"ZN"}, "  1.00  0.00          ZN2+") + "CONECT    1    2\n");
    EXPECT_THAT(ion.notes, Contains(HasSubstr("a.pdb:1: formal charges are not used")));
    EXPECT_THAT(ion.notes, Contains(HasSubstr("a.pdb:2: CONECT records give no forces")));
}

}  // namespace
}  // namespace quadrel::md
