#include "md/io/lammps/samples.hpp"
#include "run_file_fixture.hpp"

namespace quadrel::md {
namespace {

using testing::edited;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;

constexpr std::string_view lammps_run = R"(atom_style charge
read_data salt.data
pair_style lj/cut 3
pair_coeff 1 1 1 1 1
pair_coeff 2 2 4 2 4
)";

class SystemFromLammps : public RunFileFixture {
protected:
    SystemFromLammps() { folder_.write("salt.data", testing::lammps_data); }

    RunSpec read_input(std::string_view input, const std::string& overrides = "") {
        folder_.write("in.salt", input);
        return read("units = 'reduced'\n[system]\nfile = 'in.salt'\n" + overrides);
    }

    LennardJones unlike_pair(const std::string& more_input, const std::string& overrides = "") {
        return read_input(std::string(lammps_run) + more_input, overrides).system.force_field.pair(0, 1);
    }
};

TEST_F(SystemFromLammps, MixesParametersAndCutoffsByTheRuleOfTheInput) {
    EXPECT_DOUBLE_EQ(unlike_pair("").sigma, std::sqrt(2));
    EXPECT_DOUBLE_EQ(unlike_pair("").epsilon, 2);
    EXPECT_DOUBLE_EQ(unlike_pair("").cutoff, 2);
    EXPECT_DOUBLE_EQ(unlike_pair("pair_modify mix arithmetic").cutoff, 2.5);
    EXPECT_DOUBLE_EQ(unlike_pair("pair_modify mix sixthpower").sigma, std::pow(32.5, 1.0 / 6));
    EXPECT_DOUBLE_EQ(unlike_pair("pair_modify mix sixthpower").epsilon, 32.0 / 65);
    EXPECT_EQ(unlike_pair("pair_coeff 1 2 1 1").cutoff, 3);
    EXPECT_FALSE(unlike_pair("pair_coeff 1 2 1 1 0").acts());
}

TEST_F(SystemFromLammps, TheRunFileOverridesTheInput) {
    const RunSpec spec =
        read_input(std::string(lammps_run) + "pair_modify shift yes tail yes",
                   "[forces]\ncutoff = 2.5\nshift = false\n[[type]]\nname = '2'\nmass = 9\nepsilon = 16");
    const ForceField& field = spec.system.force_field;
    EXPECT_FALSE(field.shift);
    EXPECT_TRUE(field.tail_correction);
    EXPECT_EQ(field.pair(1, 1).cutoff, 2.5);
    EXPECT_EQ(field.pair(1, 1).sigma, 2);
    EXPECT_EQ(field.pair(0, 1).epsilon, 4);
    EXPECT_THAT(spec.system.masses, ElementsAre(9, 23, 23));
    EXPECT_THAT(spec.notes, ElementsAre(HasSubstr("this cutoff replaces those of single pairs")));
}

TEST_F(SystemFromLammps, ThePairStyleDecidesOnCoulombForces) {
    EXPECT_EQ(read_input(lammps_run).system.force_field.coulomb.method, CoulombMethod::none);

    const std::string both = edited(lammps_run, "lj/cut", "lj/cut/coul/cut");
    EXPECT_THAT(refusal([&] { read_input(both); }), HasSubstr("a Coulomb cutoff that differs between pairs"));
    const Coulomb coulomb = read_input(edited(both, "1 1 1 1 1", "1 1 1 1 1 4")).system.force_field.coulomb;
    EXPECT_EQ(coulomb.method, CoulombMethod::plain);
    EXPECT_EQ(coulomb.cutoff, 4);

    const ForceField only = read_input("read_data salt.data\npair_style coul/cut 3\npair_coeff * *").system.force_field;
    EXPECT_FALSE(only.pair(0, 0).acts());
    EXPECT_EQ(only.range(), 3);
}

TEST_F(SystemFromLammps, ADataFileServesAloneWithTypeTables) {
    const std::string run_file = R"(units = "reduced"
system.file = "salt.data"
forces = { cutoff = 3, coulomb = "plain" }
type = [{ name = "1", sigma = 1, epsilon = 1 }, { name = "2", sigma = 2, epsilon = 4 }]
)";
    const System system = read(run_file).system;
    EXPECT_THAT(system.masses, ElementsAre(35.5, 23, 23));
    EXPECT_EQ(system.force_field.pair(0, 1).sigma, 1.5);
    expect_refusals(run_file,
                    {{"\"2\"", "'Cl'", R"(salt.data:19: unknown species "2": the run file knows "1" and "Cl")"}});
}

TEST_F(SystemFromLammps, FaultsPointIntoTheInput) {
    EXPECT_THAT(refusal([&] { read_input(edited(lammps_run, "4 2 4", "4 2 6")); }),
                HasSubstr("in.salt:5: the cutoff 6 is over half"));
    EXPECT_THAT(refusal([&] { read_input(edited(lammps_run, "pair_coeff 2 2", "#")); }),
                HasSubstr(R"(type "2" has no pair coefficients)"));
    EXPECT_THAT(refusal([&] { read_input(lammps_run, "[[type]]\nname = 'Na'\nmass = 1"); }),
                HasSubstr(R"("Na" is not in the system, which has "1" and "2")"));
}

}  // namespace
}  // namespace quadrel::md
