#include <numbers>

#include "md/io/xyz/writer.hpp"
#include "run_file_fixture.hpp"

namespace quadrel::md {
namespace {

using testing::edited;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::IsAt;
using testing::refusal;

constexpr std::string_view periodic_atoms = R"(2
Lattice="8 0 0 6 8 0 0 0 9" Properties=species:S:1:pos:R:3:velo:R:3
A 1 2 3 1 0 0
B 4 5 6 0 2 0
)";

constexpr std::string_view open_atoms = "2\n\nA 0 0 0\nB 2 0 0\n";

constexpr std::string_view system_run = R"(units = "reduced"
[system]
file = "a.xyz"
[forces]
cutoff = 3
[[type]]
name = "A"
mass = 1
sigma = 1
epsilon = 1
[[type]]
name = "B"
mass = 2
sigma = 2
epsilon = 4
# end
)";

class SystemFromXyz : public RunFileFixture {
protected:
    SystemFromXyz() { set_atoms(periodic_atoms); }

    void set_atoms(std::string_view text) { folder_.write("a.xyz", text); }

    ForceField field_with(std::string_view from, std::string_view to) {
        return read(edited(system_run, from, to)).system.force_field;
    }

    const std::string charged_ = edited(system_run, "# end", "charge = -1");
};

TEST_F(SystemFromXyz, MixesByLorentzBerthelotUnlessAPairOverrides) {
    const LennardJones mixed = read(system_run).system.force_field.pair(1, 0);
    EXPECT_EQ(mixed.sigma, 1.5);
    EXPECT_EQ(mixed.epsilon, 2);
    EXPECT_EQ(mixed.cutoff, 3);

    const ForceField field = field_with(
        "# end", "[[pair]]\ntypes = ['B', 'A']\nepsilon = 5\n[[pair]]\ntypes = ['A', 'A']\ncutoff = 2\nsigma = 3");
    EXPECT_EQ(field.pair(0, 1).sigma, 1.5);
    EXPECT_EQ(field.pair(0, 1).epsilon, 5);
    EXPECT_EQ(field.pair(0, 1).cutoff, 3);
    EXPECT_EQ(field.pair(0, 0).cutoff, 2);
}

TEST_F(SystemFromXyz, TheCutoffMayBeHalfTheNarrowestWidthButNoMore) {
    const RunSpec spec = read(edited(system_run, "cutoff = 3", "cutoff = 3.2"));
    EXPECT_LE(spec.system.force_field.range(), spec.system.box.narrowest_period() / 2);
    EXPECT_DOUBLE_EQ(spec.system.force_field.range(), 3.2);

    const std::string too_long = edited(system_run, "cutoff = 3", "cutoff = 4.1");
    EXPECT_THAT(
        refusal([&] { read(too_long); }),
        HasSubstr("run.toml:5:1: the cutoff 4.1 is over half the box, whose widths between faces are 6.4, 8 and "
                  "9; lower it to 3.2, or make the box [2, 2, 1] times as large with `replicate`"));
    EXPECT_EQ(read(edited(too_long, "[forces]", "replicate = [2, 2, 1]\n[forces]")).system.force_field.range(), 4.1);
}

TEST_F(SystemFromXyz, OnlyAPeriodicBoxWithForcesNeedsACutoff) {
    const std::string uncut = edited(system_run, "cutoff = 3", "");
    EXPECT_THAT(refusal([&] { read(uncut); }), HasSubstr("run.toml:4:2: a periodic box needs a cutoff"));
    EXPECT_EQ(read(edited(edited(uncut, "epsilon = 1", ""), "epsilon = 4", "")).system.force_field.range(), 0);
    set_atoms(open_atoms);
    EXPECT_EQ(read(uncut).system.force_field.range(), no_cutoff);
}

TEST_F(SystemFromXyz, ChargesAreNeverDroppedInSilence) {
    EXPECT_THAT(refusal([&] { read(charged_); }), HasSubstr("must set `coulomb` to"));
    const auto coulomb_with = [&](std::string_view forces) {
        return read(edited(charged_, "cutoff = 3", forces)).system.force_field.coulomb;
    };
    EXPECT_EQ(coulomb_with("cutoff = 3\ncoulomb = 'none'").method, CoulombMethod::none);
    const Coulomb field = coulomb_with("cutoff = 3\ncoulomb = 'reaction-field'\ndielectric = inf");
    EXPECT_EQ(field.method, CoulombMethod::reaction_field);
    EXPECT_EQ(field.cutoff, 3);
    EXPECT_TRUE(std::isinf(field.dielectric));

    set_atoms(open_atoms);
    EXPECT_EQ(coulomb_with("").method, CoulombMethod::plain);
    EXPECT_THAT(refusal([&] { coulomb_with("coulomb = 'reaction-field'"); }),
                HasSubstr("a reaction field needs a cutoff"));
    EXPECT_EQ(read(edited(edited(charged_, "cutoff = 3", ""), "reduced", "md")).system.force_field.coulomb.constant,
              md_units.coulomb);
}

TEST_F(SystemFromXyz, AColumnOfMassesWinsAndGivesMomentaTheirVelocities) {
    set_atoms("2\nProperties=species:S:1:pos:R:3:momenta:R:3:masses:R:1\nA 0 0 0 3 0 0 1\nB 2 0 0 0 8 0 4\n");
    const RunSpec spec = read(system_run);
    EXPECT_THAT(spec.system.masses, ElementsAre(1, 4));
    EXPECT_THAT(spec.state.velocities, ElementsAre(IsAt(3, 0, 0), IsAt(0, 2, 0)));
    EXPECT_THAT(spec.notes, ElementsAre(HasSubstr("run.toml:13:1: this mass is not used")));
}

TEST_F(SystemFromXyz, BareChargesNeedNoTypes) {
    set_atoms("2\nProperties=species:S:1:pos:R:3:masses:R:1:charges:R:1\np 0 0 0 1836 1\ne 1 0 0 1 -1\n");
    const RunSpec spec = read(system_run.substr(0, system_run.find("[forces]")));
    EXPECT_THAT(spec.system.charges, ElementsAre(1, -1));
    EXPECT_EQ(spec.system.force_field.coulomb.method, CoulombMethod::plain);
    EXPECT_THAT(spec.notes, ElementsAre(HasSubstr("no Lennard-Jones forces")));
}

TEST_F(SystemFromXyz, ReplicatesAlongTiltedVectors) {
    const RunSpec spec = read(edited(system_run, "[forces]", "replicate = [1, 2, 1]\n[forces]"));
    EXPECT_THAT(spec.system.box.vectors[1], IsAt(12, 16, 0));
    EXPECT_THAT(spec.state.positions, ElementsAre(IsAt(1, 2, 3), IsAt(4, 5, 6), IsAt(7, 10, 3), IsAt(10, 13, 6)));
    EXPECT_THAT(spec.state.velocities[3], IsAt(0, 2, 0));
    EXPECT_THAT(spec.system.masses, ElementsAre(1, 2, 1, 2));
}

TEST_F(SystemFromXyz, MatchesLetterCaseWhereThereIsNoDoubt) {
    set_atoms(edited(periodic_atoms, "B 4", "b 4"));
    EXPECT_THAT(read(system_run).system.force_field.type_names, ElementsAre("A", "B"));
    set_atoms(edited(periodic_atoms, "B 4", "a 4"));
    EXPECT_THAT(refusal([&] { read(system_run); }),
                HasSubstr(R"(a.xyz:4:1: unknown species "a": the run file knows "A" and "B")"));
}

TEST_F(SystemFromXyz, ATypeWithNoAtomsIsNotedAndLeftOut) {
    const RunSpec spec =
        read(edited(system_run, "# end", "[[type]]\nname = 'C'\n[[pair]]\ntypes = ['A', 'C']\ncutoff = 99"));
    EXPECT_EQ(spec.system.force_field.type_count(), 2);
    EXPECT_THAT(spec.notes, ElementsAre(HasSubstr(R"(no atom is of type "C")")));
}

TEST_F(SystemFromXyz, AFinalFrameReadsBackExactlyAsFileOrAsCoordinates) {
    RunSpec before = read(system_run);
    before.state.positions[1] = {2 * std::numbers::pi, 1.0 / 3, 1e-7};
    before.state.velocities[0] = {-std::numbers::e, 1e-300, 0.1};
    write_xyz(folder_ / "final.xyz", before.system, before.system.box, before.state);
    for (const char* source : {"'final.xyz'", "'a.xyz'\ncoordinates = 'final.xyz'"}) {
        const RunSpec after = read(edited(system_run, "\"a.xyz\"", source));
        EXPECT_EQ(after.state.velocities, before.state.velocities);
        EXPECT_EQ(after.state.positions[1], before.state.positions[1]);
        EXPECT_EQ(after.system.box.vectors, before.system.box.vectors);
        EXPECT_EQ(after.files.back(), folder_ / "final.xyz");
    }
}

TEST_F(SystemFromXyz, NamesThePlaceAndCauseOfAFault) {
    folder_.write("one.xyz", "1\n\nA 0 0 0");
    folder_.write("swapped.xyz", "2\n\nB 0 0 0\nA 1 1 1");
    expect_refusals(
        system_run,
        {
            {"a.xyz", "absent.xyz", "run.toml:3:1: there is no file"},
            {"[forces]", "coordinates = 'one.xyz'\n[forces]", "has 1 atoms, but the system has 2"},
            {"[forces]", "coordinates = 'swapped.xyz'\n[forces]", R"(its atom 1 is "B", but the system's is "A")"},
            {"[forces]", "replicate = [1000, 1000, 1000]\n[forces]", "run.toml:4:1: the system is too large"},
            {"cutoff = 3", "cutoff = 0", "forces.cutoff must be positive"},
            {"cutoff = 3", "cutoff = 3\nswitch = 3", "run.toml:6:1: the switch at 3 must start below the cutoff"},
            {"cutoff = 3", "cutoff = 3\nswitch = 2\nshift = true", "switch and shift exclude each other"},
            {"cutoff = 3", "cutoff = 3\nshift = 'yes'", "forces.shift must be true or false"},
            {"cutoff = 3", "cutoff = 3\ndielectric = 80", "dielectric applies only to"},
            {"cutoff = 3", "cutoff = 3\ndielectric = 0.5", "must be at least 1"},
            {"# end", "[[pair]]\ntypes = ['A', 'B']\ncutoff = 5", "run.toml:18:1: the cutoff 5 is over half the box"},
            {"# end", "[[pair]]\ntypes = ['A', 'C']", R"(unknown type "C"; the known ones are "A" and "B")"},
            {"# end", "[[pair]]\ntypes = ['A', 'B']\n[[pair]]\ntypes = ['B', 'A']", "given twice, first on line 16"},
        });
    set_atoms(open_atoms);
    expect_refusals(system_run,
                    {
                        {"cutoff = 3", "tail_correction = true", "a tail correction needs a box that is periodic"},
                        {"cutoff = 3", "switch = 2", "a switch needs a cutoff"},
                        {"[forces]", "replicate = [1, 2, 1]\n[forces]", "axis 2, which is not periodic"},
                    });
}

}  // namespace
}  // namespace quadrel::md
