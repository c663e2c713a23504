#include <numbers>

#include "md/io/xyz/writer.hpp"
#include "md/physics/integrate/thermodynamics.hpp"
#include "run_file_fixture.hpp"

namespace quadrel::md {
namespace {

using testing::edited;
using ::testing::ElementsAre;
using testing::IsAt;

constexpr std::string_view discs = R"(units = "reduced"
[system]
dimensions = 2
lattice = { kind = "hexagonal", cells = [6, 4], density = 0.5 }
temperature = 2
[[type]]
name = "A"
mass = 1
diameter = 1
[field]
gravity = [0, -1]
)";

using TwoDimensions = RunFileFixture;

TEST_F(TwoDimensions, ALatticeHasAnAreaAndStaysInItsPlane) {
    const RunSpec spec = read(edited(discs, "temperature", "replicate = [2, 1]\ntemperature"));
    const System& system = spec.system;
    EXPECT_EQ(system.dimensions, 2);
    EXPECT_EQ(system.size(), 96U);
    EXPECT_NEAR(system.box.volume(), 192, 1e-12);
    EXPECT_THAT(system.box.vectors[2], IsAt(0, 0, 1));
    EXPECT_THAT(system.box.periodic, ElementsAre(true, true, false));
    EXPECT_THAT(system.external_forces.gravity, IsAt(0, -1, 0));
    EXPECT_EQ(degrees_of_freedom(system, true), 190);
    EXPECT_NEAR(kinetic_energy(system.masses, spec.state.velocities), 192, 1e-10);
    for (std::size_t i = 0; i < system.size(); ++i) {
        EXPECT_EQ(spec.state.positions[i].z, 0);
        EXPECT_EQ(spec.state.velocities[i].z, 0);
    }
}

TEST_F(TwoDimensions, DiscsTouchAtTheClosestPacking) {
    const Box hexagonal = read(edited(discs, "density = 0.5", "packing = 0.9068996821")).system.box;
    EXPECT_NEAR(hexagonal.vectors[0].x, 6, 1e-9);
    EXPECT_NEAR(hexagonal.vectors[1].y, 4 * std::numbers::sqrt3, 1e-9);
    expect_refusals(edited(discs, "hexagonal", "square"), {{"density = 0.5", "packing = 0.8", "at most 0.7853981633"}});
}

TEST_F(TwoDimensions, FinalXyzReadsBackInAnyUnits) {
    const std::string text = edited(discs, "reduced", "md");
    const RunSpec before = read(text);
    write_xyz(folder_ / "final.xyz", before.system, before.system.box, before.state);
    const RunSpec after = read(edited(text, "lattice =", "file = 'final.xyz' #"));
    EXPECT_NEAR(after.system.box.volume(), before.system.box.volume(), 1e-12);
}

TEST_F(TwoDimensions, AFileMustBeFlat) {
    constexpr std::string_view flat = R"(2
Lattice="8 0 0 2 8 0 0 0 30" Properties=species:S:1:pos:R:3:velo:R:3
A 1 1 0 0 0 0
A 3 3 0 1 1 0
)";
    const auto read_file = [&](std::string_view text) {
        folder_.write("a.xyz", text);
        return read(edited(discs, "lattice =", "file = 'a.xyz' #"));
    };
    EXPECT_EQ(read_file(flat).system.box.volume(), 64);
    testing::expect_refusals(flat,
                             {{"3 3 0", "3 3 0.5", "the position of atom 2, counting from 1, has z = 0.5"},
                              {"0 1 1 0", "0 1 1 2", "the velocity of atom 2"},
                              {"2 8 0", "2 8 1", "the first two vectors of the box must have z = 0"}},
                             read_file);
}

TEST_F(TwoDimensions, ALammpsInputMaySaySo) {
    folder_.write("a.data", "a\n1 atoms\n1 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n-2 2 zlo zhi\nAtoms\n1 1 1 2 0\n");
    folder_.write("in.a",
                  "dimension 2\nread_data a.data\nmass 1 1\npair_style lj/cut 2.5\npair_coeff 1 1 1 1\n"
                  "fix 1 all enforce2d\n");
    const System system = read("units = 'reduced'\n[system]\nfile = 'in.a'").system;
    EXPECT_EQ(system.dimensions, 2);
    EXPECT_EQ(system.box.volume(), 81);
}

TEST_F(TwoDimensions, FaultsAreNamed) {
    expect_refusals(discs, {
                               {"dimensions = 2", "dimensions = 1", "system.dimensions must be at least 2"},
                               {"dimensions = 2", "", R"("hexagonal" needs dimensions = 2 in [system])"},
                               {"hexagonal", "fcc", R"("fcc" needs dimensions = 3)"},
                               {"[6, 4]", "[6, 4, 1]", "cells must be an array of 2"},
                               {"[0, -1]", "[0, 0, -1]", "gravity must be an array of 2"},
                               {"[field]", "[[wall]]\nkind = 'hard'\nface = 'z-'\n[field]", R"(or "y+", not "z-")"},
                               {"[field]", "[forces]\ntail_correction = true\n[field]",
                                "run.toml:11:1: a tail correction in two dimensions is not supported"},
                           });
}

}  // namespace
}  // namespace quadrel::md
