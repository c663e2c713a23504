#include "md/io/xyz/writer.hpp"
#include "run_file_fixture.hpp"

namespace quadrel::md {
namespace {

using ::testing::DoubleEq;
using testing::edited;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using testing::refusal;

constexpr std::string_view crystal = R"(units = "reduced"
[system]
lattice = { kind = "fcc", cells = [4, 4, 4], packing = 0.3 }
[[type]]
name = "A"
mass = 1
diameter = 2
[collisions]
restitution = 0.9
[[stage]]
steps = 100
dt = 50
)";

constexpr std::string_view grains = R"(3
Lattice="10 0 0 5 10 0 0 0 10" Properties=species:S:1:pos:R:3:diameter:R:1
A 1 0.25 1 1
A 4 4 4 3
A 6 9 1 0.5
)";

constexpr std::string_view from_file = R"(units = "reduced"
[system]
file = "grains.xyz"
[[type]]
name = "A"
mass = 1
)";

class Cores : public RunFileFixture {
protected:
    RunSpec read_grains(std::string_view xyz, std::string_view run_file = from_file) {
        folder_.write("grains.xyz", xyz);
        return read(run_file);
    }
};

TEST_F(Cores, HardSpheresNeedNoForcesAndTakeAnyStep) {
    const RunSpec spec = read(crystal);
    EXPECT_EQ(spec.system.diameters, std::vector<double>(256, 2));
    EXPECT_EQ(spec.system.restitution, 0.9);
    EXPECT_EQ(spec.system.force_field.range(), 0);
    EXPECT_NEAR(256 * 4.1887902047863905 / spec.system.box.volume(), 0.3, 1e-14);
    EXPECT_THAT(spec.notes, IsEmpty());
}

TEST_F(Cores, CoresUnderForcesWithNoThermostatGetNoNote) {
    const std::string with_forces = edited(crystal, "diameter = 2", "diameter = 2\nsigma = 2\nepsilon = 1");
    EXPECT_THAT(read(edited(with_forces, "dt = 50", "dt = 0.01\n[forces]\ncutoff = 5")).notes, IsEmpty());
}

TEST_F(Cores, AClosePackedLatticeLoads) {
    EXPECT_EQ(read(edited(crystal, "0.3", "0.7404804897")).system.size(), 256U);
    EXPECT_EQ(read(edited(crystal, "packing = 0.3", "density = 0.1767766952966369")).system.size(), 256U);
}

TEST_F(Cores, CollisionsWithoutCoresGetANote) {
    const RunSpec spec = read(edited(edited(crystal, "packing", "density"), "diameter = 2", "diameter = 0"));
    EXPECT_THAT(spec.system.diameters, IsEmpty());
    EXPECT_THAT(spec.notes, ElementsAre(HasSubstr("run.toml:8:2: nothing collides")));
}

TEST_F(Cores, FaultsInTheRunFileAreNamed) {
    expect_refusals(
        crystal, {
                     {"0.9", "1.1", "run.toml:9:1: collisions.restitution must be from 0 to 1, not 1.1"},
                     {"0.9", "-0.1", "must be from 0 to 1, not -0.1"},
                     {"0.9", "nan", "must be finite"},
                     {"restitution", "restitusion", R"(did you mean "restitution"?)"},
                     {"diameter = 2", "diameter = -2", "run.toml:7:1: type.diameter must be zero or positive"},
                     {"diameter = 2", "", R"(a packing fraction needs a [[type]] with name = "A" and a diameter)"},
                     {"dt = 50", "dt = 1\nintegrator = 'euler'",
                      R"(run.toml:13:1: stage.integrator must be "verlet" with hard)"},
                     {"0.3", "0.75", "packing must be at most 0.7404804896, where the spheres of this lattice touch"},
                     {"0.3", "0.3, density = 1", R"(needs either "density" or "packing")"},
                     {"packing = 0.3", "density = 0.2", "they touch at 2; 1535 more pairs overlap"},
                     {"[4, 4, 4]", "[4, 1, 4]", R"(the diameter 2 of atom 1 ("A") must be under half the box)"},
                 });
}

TEST_F(Cores, AColumnGivesEachAtomItsOwn) {
    EXPECT_THAT(read_grains(grains).system.diameters, ElementsAre(1, 3, 0.5));
    const std::string radii = edited(edited(edited(grains, "diameter", "Radius"), "4 3", "4 1.5"), "1 1\n", "1 0.5\n");
    EXPECT_THAT(read_grains(radii).system.diameters, ElementsAre(1, 3, 1));
    EXPECT_THAT(read_grains(grains, edited(from_file, "reduced", "md")).system.diameters,
                ElementsAre(DoubleEq(0.1), DoubleEq(0.3), DoubleEq(0.05)));
    EXPECT_THAT(read_grains(grains, edited(from_file, "[[type]]", "replicate = [1, 2, 1]\n[[type]]")).system.diameters,
                ElementsAre(1, 3, 0.5, 1, 3, 0.5));
    EXPECT_THAT(read_grains(grains, edited(from_file, "mass = 1", "mass = 1\ndiameter = 1")).notes,
                ElementsAre(HasSubstr("this diameter is not used")));
}

TEST_F(Cores, OverlapsAreRefusedAcrossASkewedFace) {
    const auto refusal_at = [&](std::string_view y) {
        return refusal([&] { read_grains(edited(grains, "6 9", std::string("6 ").append(y))); });
    };
    EXPECT_THAT(refusal_at("9.75"),
                HasSubstr(R"(run.toml:3:1: atoms 1 ("A") and 3 ("A") overlap, counting from 1: their centres are 0.5 )"
                          "apart, and they touch at 0.75; no other pair overlaps"));
    EXPECT_THAT(refusal_at("9.50000001"), HasSubstr("0.74999999 apart"));
    EXPECT_THAT(refusal_at("9.5000000001"), HasSubstr("accepted"));
    EXPECT_THAT(refusal([&] { read_grains(edited(grains, "4 3", "4 -3")); }),
                HasSubstr("grains.xyz:4:9: a diameter must be zero or positive, not -3"));
}

TEST_F(Cores, AHeapInOneSpotIsRefusedWithoutCountingEveryPair) {
    std::string heap = "100000\n\n";
    for (int atom = 0; atom < 100000; ++atom) heap += "A 0 0 0\n";
    EXPECT_THAT(refusal([&] { read_grains(heap, std::string(from_file) + "diameter = 1"); }),
                HasSubstr("at least 1000000 more pairs overlap"));
}

TEST_F(Cores, FinalXyzHasDiametersOnlyIfTheSpeciesDoesNotTellThem) {
    const RunSpec mixed = read_grains(grains);
    write_xyz(folder_ / "final.xyz", mixed.system, mixed.system.box, mixed.state);
    EXPECT_THAT(folder_.read("final.xyz"), HasSubstr("velo:R:3:diameter:R:1\n"));
    const RunSpec again = read_grains("3\n\nA 0 0 0\nA 0 0 0\nA 0 0 0\n",
                                      edited(from_file, "[[type]]", "coordinates = 'final.xyz'\n[[type]]"));
    EXPECT_EQ(again.system.diameters, mixed.system.diameters);

    const RunSpec alike = read(crystal);
    write_xyz(folder_ / "final.xyz", alike.system, alike.system.box, alike.state);
    EXPECT_THAT(folder_.read("final.xyz"), Not(HasSubstr("diameter")));
}

TEST_F(Cores, LammpsSpheresBringDiametersAndMasses) {
    constexpr std::string_view data = R"(grains
2 atoms
1 atom types
0 10 xlo xhi
0 10 ylo yhi
0 10 zlo zhi
Atoms # sphere
2 1 0 3 5 5 5
1 1 2 3 1 1 1
Velocities
1 1 2 3 0 0 0
2 0 0 0 0 0 0
)";
    const auto read_data = [&](std::string_view text) {
        folder_.write("grains.data", text);
        return read("units = 'reduced'\n[system]\nfile = 'grains.data'");
    };
    const RunSpec spec = read_data(data);
    EXPECT_THAT(spec.system.diameters, ElementsAre(2, 0));
    EXPECT_THAT(spec.system.masses, ElementsAre(DoubleEq(12.566370614359172), 3));
    EXPECT_THAT(spec.state.velocities[0], testing::IsAt(1, 2, 3));
    EXPECT_THAT(spec.notes, ::testing::Contains(HasSubstr("neither spin nor rub")));
    testing::expect_refusals(data,
                             {{"1 1 2 3 1", "1 1 -2 3 1", "grains.data:9:5: a diameter must be zero or positive"},
                              {"1 1 2 3 1", "1 1 2 0 1", "a density must give a positive, finite mass"},
                              {" # sphere", "", R"(write "Atoms # sphere" if that is the style)"}},
                             read_data);
}

}  // namespace
}  // namespace quadrel::md
