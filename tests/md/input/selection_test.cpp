#include "md/input/selection/selection.hpp"

#include "base/words.hpp"
#include "support/input_matchers.hpp"

namespace quadrel::md {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// ALA, phosphoserine, a chromophore and D-alanine in one chain, beside the cofactor SAM and a calcium ion.
class ProteinSelection : public ::testing::Test {
protected:
    ProteinSelection() {
        add("ALA", "N CA C", false);
        add("SEP", "N CA C", true);
        add("CRO", "N1 CA1 C1 N3 CA3 C3", true);
        add("DAL", "N CA C", true);
        add("SAM", "N CA C O", false);
        add("CA", "CA", false);
    }

    /// The atoms are bonded in a row.
    void add(const char* residue, std::string_view names, bool follows_the_last) {
        Labels& labels = structure_.labels;
        for (const std::string_view name : split_words(names)) {
            const auto id = static_cast<std::uint32_t>(structure_.size());
            if (std::exchange(follows_the_last, true)) structure_.topology.bonds.push_back({{id - 1, id}, 1, 0.15});
            labels.atoms.push_back({std::string(name), static_cast<std::uint32_t>(labels.residues.size()), 6});
            structure_.types.push_back(0);
            structure_.masses.push_back(12);
        }
        labels.residues.push_back({residue, std::ssize(labels.residues) + 1, ""});
    }

    std::vector<std::uint32_t> select(const std::string& text) {
        const Setting table = Setting::parse("atoms = '" + text + "'", "run.toml");
        return select_atoms(table.at("atoms"), structure_, Hydrogens(structure_, md_units), Massless::left_out);
    }

    Structure structure_;
};

TEST_F(ProteinSelection, KnowsResiduesByTheirBondedBackbone) {
    EXPECT_EQ(select("protein"), select("resid 1:4"));
    EXPECT_THAT(select("backbone"), ElementsAre(0, 1, 2, 3, 4, 5, 12, 13, 14));
}

TEST_F(ProteinSelection, KnowsNucleicAcidsLipidsAndIons) {
    add("DA5", "C1' P", false);
    add("5MC", "C1' P", true);
    add("ATP", "C1' PA", false);
    add("POPC", "N P", false);
    add("PA", "C12 C13", false);
    add("AR", "AR", false);
    structure_.charges.assign(structure_.size(), 1);
    structure_.charges.back() = 0;
    EXPECT_EQ(select("nucleic"), select("resid 7 8"));
    EXPECT_EQ(select("lipid"), select("resid 10 11"));
    EXPECT_EQ(select("ions"), select("resid 6"));
}

TEST_F(ProteinSelection, TakesSegmentsAndNeighbours) {
    structure_.labels.residues[1].segment = "PROA";
    structure_.labels.residues[2].chain = "B";
    for (std::size_t id = 0; id < structure_.size(); ++id)
        structure_.positions.push_back({0.1 * static_cast<double>(id), 0, 0});
    EXPECT_EQ(select("segid proa B"), select("resid 2 3"));
    EXPECT_THAT(select("within 0.15 of resid 2 and not resid 2"), ElementsAre(2, 6));
    EXPECT_EQ(select("same residue as within 0.15 of resid 2"), select("resid 1:3"));
    EXPECT_EQ(select("within 1000 of atom 1"), select("all"));
}

TEST_F(ProteinSelection, SaysHowManyAtomsItTook) {
    select("backbone and resname SEP");
    EXPECT_THAT(structure_.notes,
                ElementsAre(R"(run.toml:1:1: atoms = "backbone and resname SEP" selects 3 of the 20 atoms)"));
}

TEST_F(ProteinSelection, AMissingAndIsNotTakenForMoreNames) {
    EXPECT_THAT(testing::refusal([&] { select("name CA resid 2"); }),
                HasSubstr(R"(needs "and" or "or" before "resid")"));
}

}  // namespace
}  // namespace quadrel::md
