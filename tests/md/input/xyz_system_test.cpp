// What an extended XYZ file says of its box and its atoms, on the way through a run file and back.

#include "md/input/run_file_fixture.hpp"
#include "md/io/xyz/writer.hpp"

namespace quadrel::md {
namespace {

using testing::edited;
using ::testing::ElementsAre;

constexpr std::string_view slab_xyz = R"(2
Lattice="10 10 10" Origin="3 0 -5" pbc="T T F" Properties=species:S:1:pos:R:3:move_mask:L:1
A 1 1 2 F
A 5 5 4 T
)";

constexpr std::string_view slab_run = R"(units = "reduced"
system = { file = "slab.xyz" }
type = [{ name = "A", mass = 2 }]
wall = [{ kind = "lennard-jones", face = "z-", epsilon = 1, sigma = 1 }]
)";

using XyzSystem = RunFileFixture;

TEST_F(XyzSystem, AMoveMaskFreezesAtoms) {
    folder_.write("slab.xyz", slab_xyz);
    EXPECT_THAT(read(slab_run).system.masses, ElementsAre(0, 2));
    EXPECT_THAT(read(edited(slab_run, " }", ", replicate = [2, 1, 1] }")).system.masses, ElementsAre(0, 2, 0, 2));
}

TEST_F(XyzSystem, TheOriginComesWithCoordinatesAndGoesIntoTheFinalState) {
    const std::string moving = edited(slab_xyz, "2 F", "2 T");
    folder_.write("slab.xyz", edited(moving, "-5", "-1"));
    folder_.write("later.xyz", moving);
    const RunSpec spec = read(edited(slab_run, " }", R"(, coordinates = "later.xyz" })"));
    EXPECT_EQ(spec.system.external_forces.walls.at(0).offset, -5);
    write_xyz(folder_ / "slab.xyz", spec.system, spec.system.box, spec.state);
    EXPECT_EQ(read(slab_run).system.external_forces.walls.at(0).offset, -5);
}

}  // namespace
}  // namespace quadrel::md
