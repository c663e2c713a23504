#include "md/io/lammps/input.hpp"

#include "md/io/lammps/samples.hpp"
#include "support/input_matchers.hpp"
#include "support/scratch_folder.hpp"

namespace quadrel::md {
namespace {

using testing::edited;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::IsAt;

constexpr std::string_view sample_input = R"(units lj
atom_style charge
read_data "the data"
pair_style lj/cut/coul/cut 2.5 4
pair_coeff * * 1 1
pair_coeff 2 2 0.5 2
# end
)";

class LammpsInput : public ::testing::Test {
protected:
    Structure read(std::string_view text, const Units& units = reduced_units) {
        folder_.write("the data", testing::lammps_data);
        return read_lammps_input(folder_.write("in.salt", text), units);
    }

    Structure read_with(std::string_view commands) { return read(edited(sample_input, "# end", commands)); }

    /// Of the unlike pair.
    double epsilon_after(std::string_view commands) { return read_with(commands).forces.pairs.at({0, 1}).epsilon; }

    testing::ScratchFolder folder_;
};

TEST_F(LammpsInput, HasTheDefaultsOfLammps) {
    const Structure found = read(sample_input);
    EXPECT_EQ(found.forces.mixing, Mixing::geometric);
    EXPECT_FALSE(found.forces.shift.value);
    EXPECT_FALSE(found.forces.tail_correction.value);
    EXPECT_EQ(found.forces.cutoff->value, 2.5);
    EXPECT_EQ(found.forces.coulomb_cutoff->value, 4);
    EXPECT_EQ(found.forces.coulomb->value, CoulombMethod::plain);
    EXPECT_THAT(found.files, ElementsAre(folder_ / "in.salt", folder_ / "the data"));
    EXPECT_THAT(found.notes, ElementsAre());
}

TEST_F(LammpsInput, ConvertsRealAndMetalUnits) {
    const StatedForces real = read(edited(sample_input, "units lj", "units real"), md_units).forces;
    EXPECT_DOUBLE_EQ(real.pairs.at({1, 1}).epsilon, 2.092);
    EXPECT_DOUBLE_EQ(real.pairs.at({1, 1}).sigma, 0.2);
    EXPECT_DOUBLE_EQ(real.cutoff->value, 0.25);
    EXPECT_NEAR(*real.coulomb_constant, 138.935456264, 1e-9);

    const StatedForces metal = read(edited(sample_input, "units lj", "units metal\ndielectric 2"), md_units).forces;
    EXPECT_NEAR(metal.pairs.at({0, 0}).epsilon, 96.485332, 1e-6);
    EXPECT_NEAR(*metal.coulomb_constant, 138.93545 / 2, 1e-5);
}

TEST_F(LammpsInput, ExpandsWildcardsAsLammpsDoes) {
    EXPECT_EQ(epsilon_after("pair_coeff 2 1 3 1"), 3);
    EXPECT_EQ(epsilon_after("pair_coeff *1 2* 3 1"), 3);
    EXPECT_EQ(epsilon_after("pair_coeff 2 * 3 1"), 1);
    EXPECT_EQ(epsilon_after("labelmap atom 1 Na 2 Cl\npair_coeff Cl Na 3 1"), 3);
    EXPECT_EQ(read_with("mass 1*2 7").species[1].mass, 7);
}

TEST_F(LammpsInput, ReadsCommentsContinuationsVariablesAndIncludes) {
    EXPECT_EQ(epsilon_after("\tpair_coeff 1 2 & \n  3 1 # it's 3"), 3);
    EXPECT_EQ(epsilon_after("print \"\"\"\npair_coeff 1 2 3 1\n\"\"\""), 1);
    EXPECT_EQ(epsilon_after("variable e index 3\nvariable e index 4\npair_coeff 1 2 $e 1"), 3);
    EXPECT_EQ(epsilon_after("variable a equal 2\nvariable b equal \"(v_a + 2) * 5e-1\"\npair_coeff 1 2 ${b} 1"), 2);
    EXPECT_EQ(epsilon_after("pair_coeff 1 2 $(-2^2-sqrt(9)/3*2) 1"), 2);
    EXPECT_EQ(epsilon_after("variable t equal temp\nvariable u equal $t\nprint \"$u\"\nrun ${absent}"), 1);
    folder_.write("more", "pair_coeff 1 2 3 1");
    EXPECT_EQ(epsilon_after("include more"), 3);
}

TEST_F(LammpsInput, RepeatingThePairStyleResetsCutoffsAndChangingItResetsAll) {
    const StatedForces same = read_with("pair_coeff 1 2 3 1 2\npair_style lj/cut/coul/cut 3").forces;
    EXPECT_EQ(same.pairs.at({0, 1}).epsilon, 3);
    EXPECT_FALSE(same.pairs.at({0, 1}).cutoff);
    const StatedForces other = read_with("pair_modify shift yes\npair_style lj/cut 3").forces;
    EXPECT_TRUE(other.pairs.empty());
    EXPECT_FALSE(other.shift.value);
    EXPECT_EQ(other.coulomb->value, CoulombMethod::none);
}

TEST_F(LammpsInput, IgnoresImageFlagsAlongAnOpenAxis) {
    const Structure found = read(edited(sample_input, "units lj", "boundary p p fs"));
    EXPECT_THAT(found.box.periodic, ElementsAre(true, true, false));
    EXPECT_THAT(found.positions[0], IsAt(6, 5, 6));
}

TEST_F(LammpsInput, ListsWhatItDoesNotUse) {
    EXPECT_THAT(read_with("velocity all create 1 1\nfix 1 all nve\nthermo 10\nrun 10\nrun 20").notes,
                ElementsAre(::testing::EndsWith(": fix nve, thermo, run")));
}

TEST_F(LammpsInput, FreezesTheAtomsThatNoFixIntegrates) {
    const Structure found = read_with("group top type 1\nfix 1 top nve");
    EXPECT_THAT(found.frozen, ElementsAre(true, false, false));
    EXPECT_THAT(found.notes, ::testing::Contains(HasSubstr("in.salt:8: no fix integrates 1 of the 3 atoms")));
}

TEST_F(LammpsInput, AddsNoCoulombForceToAnInputThatRunsWithNoPairStyle) {
    EXPECT_EQ(read("read_data \"the data\"\nrun 0").forces.coulomb->value, CoulombMethod::none);
    EXPECT_FALSE(read("read_data \"the data\"").forces.coulomb);
}

TEST_F(LammpsInput, NamesThePlaceAndCauseOfAFault) {
    testing::expect_refusals(
        sample_input,
        {
            {"units lj", "units real", R"(in.salt:1: the LAMMPS units are real, so the run file needs units = "md")"},
            {"units lj", "units nano", R"(units "nano" is not supported)"},
            {"units lj", "dimension 4", R"(dimension must be 2 or 3, not "4")"},
            {"units lj", "boundary p p pf", "a boundary must be"},
            {"units lj", "mass 1 1", "mass must come after read_data"},
            {"charge", "dipole", R"(in.salt:2: the atom style "dipole" is not supported)"},
            {"charge", "atomic", "the input has another atom_style"},
            {"the data", "absent", "in.salt:3: there is no file"},
            {"data\"", "data\" shift 1 0 0", R"(keyword "shift" is not supported)"},
            {"data\"", "data", "a quote is not closed"},
            {"coul/cut", "coul/msm", R"(in.salt:4: the pair style "lj/cut/coul/msm" is not supported)"},
            {"0.5 2", "-0.5 2", "in.salt:6: epsilon must be a number, zero or positive"},
            {"0.5 2", "0.5", "takes epsilon, sigma and up to two cutoffs"},
            {"2 2 0.5", "2 3 0.5", R"(there is no atom type "3")"},
            {"2 2 0.5", "2* *1 0.5", "sets no pair"},
            {"0.5 2", "${e} 2", R"(the variable "e" is not defined)"},
            {"0.5 2", "$(temp) 2", R"(the formula "temp" is not supported)"},
            {"# end", "variable e equal v_e\nmass 1 $e", "in a circle"},
            {"# end", "include in.salt", "must come before read_data"},
            {"units lj", "include in.salt", "includes are nested over 16 deep"},
            {"# end", "kspace_style pppm 1e-4", "in.salt:7: a kspace_style needs a pair style that ends in coul/long"},
            {"# end", "fix 1 all wall/morse zlo EDGE", R"(fix "wall/morse" is not supported)"},
            {"# end", "neigh_modify exclude type 1 2", R"(neigh_modify "exclude" is not supported)"},
            {"# end", "pair_modify compute no", R"(pair_modify "compute" is not supported)"},
            {"# end", "set type 1 dipole 0 0 1", R"("dipole" is not supported)"},
            {"# end", "replicate 2 2", "replicate has 2 arguments, but needs 3"},
            {"# end", "run 10\nmass 1 2", "in.salt:8: mass after a run is not supported"},
            {"# end", "mass 1 &", "ends in the middle of a command"},
            {sample_input, "units lj", "the input has no read_data"},
        },
        [&](std::string_view text) { read(text); });
}

}  // namespace
}  // namespace quadrel::md
