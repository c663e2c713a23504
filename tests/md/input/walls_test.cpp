#include "run_file_fixture.hpp"

namespace quadrel::md {
namespace {

using ::testing::Contains;
using testing::edited;
using ::testing::HasSubstr;
using testing::IsAt;

constexpr std::string_view slit = R"(units = "reduced"
[system]
lattice = { kind = "fcc", cells = [4, 4, 4], packing = 0.7 }
periodic = [true, true, false]
[[type]]
name = "A"
mass = 1
diameter = 1
[collisions]
restitution = 0.8
[[wall]]
kind = "hard"
face = "z-"
[[wall]]
kind = "lennard-jones"
face = "z+"
epsilon = 2
sigma = 1
[field]
gravity = [0, 0, -1]
)";

using Walls = RunFileFixture;

TEST_F(Walls, ADenseLatticeStartsClearOfItsFaces) {
    const RunSpec spec = read(slit);
    const std::vector<Wall>& walls = spec.system.external_forces.walls;
    ASSERT_EQ(walls.size(), 2U);
    EXPECT_TRUE(walls[0].is_hard());
    EXPECT_THAT(walls[0].normal, IsAt(0, 0, 1));
    EXPECT_EQ(walls[0].offset, 0);
    EXPECT_EQ(walls[0].restitution, 0.8);
    EXPECT_THAT(walls[1].normal, IsAt(0, 0, -1));
    EXPECT_DOUBLE_EQ(walls[1].offset, -spec.system.box.vectors[2].z);
    EXPECT_EQ(walls[1].epsilon, 2);
    EXPECT_EQ(walls[1].cutoff, 2.5);
    EXPECT_NEAR(walls[1].height_of(spec.state.positions.back()), 0.858374, 1e-6);
    EXPECT_THAT(spec.system.external_forces.gravity, IsAt(0, 0, -1));
    EXPECT_THAT(spec.notes, Contains(HasSubstr("the box is lengthened")));
}

TEST_F(Walls, APlaneMayLieAnyWayAlongThePeriodicVectors) {
    const std::string wedge = edited(edited(slit, "true, true", "true, false"), R"(face = "z-")",
                                     "normal = [1e-8, 3, 4]\npoint = [7, 0, -5]\nrestitution = 0.5");
    const Wall wall = read(wedge).system.external_forces.walls[0];
    EXPECT_THAT(wall.normal, IsAt(0, 0.6, 0.8));
    EXPECT_DOUBLE_EQ(wall.offset, -4);
    EXPECT_EQ(wall.restitution, 0.5);
}

TEST_F(Walls, FacesOfALammpsBoxAreAtItsBounds) {
    folder_.write("a.data", "a\n1 atoms\n1 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n-4 5 zlo zhi\nAtoms\n1 1 0 0 -3\n");
    const std::string text = edited(edited(slit, "lattice =", "file = 'a.data' #"), R"("A")", R"("1")");
    const std::vector<Wall> walls = read(text).system.external_forces.walls;
    EXPECT_DOUBLE_EQ(walls[0].offset, -4);
    EXPECT_DOUBLE_EQ(walls[1].offset, -5);
}

TEST_F(Walls, AnElectricFieldNeedsCharges) {
    const std::string text = edited(slit, "gravity", "electric");
    EXPECT_THAT(read(text).notes, Contains(HasSubstr("this field has no effect")));
    const std::string charged = edited(text, "mass = 1", "mass = 1\ncharge = 1") + "[forces]\ncoulomb = 'none'";
    EXPECT_THAT(read(charged).system.external_forces.electric_field, IsAt(0, 0, -1));
}

TEST_F(Walls, ALennardJonesWallLimitsTheStep) {
    EXPECT_THAT(read(std::string(slit) + "[[stage]]\nsteps = 1\ndt = 0.1").notes,
                Contains(HasSubstr("looks too long")));
}

TEST_F(Walls, FaultsAreNamed) {
    constexpr std::string_view floor = R"(face = "z-")";
    std::string many = "[field]";
    for (int wall = 0; wall < 15; ++wall) many.insert(0, "[[wall]]\nkind = 'hard'\nface = 'z-'\n");
    expect_refusals(
        slit,
        {
            {"z-", "x-", R"(run.toml:13:1: wall.face "x-" is on a periodic axis)"},
            {"z-", "z", R"(must be "x-", "x+")"},
            {floor, "", R"(needs either "face", or "normal" and "point")"},
            {floor, "normal = [0, 0, 1]", R"(needs the key "point")"},
            {floor, "normal = [0, 0, 0]\npoint = [0, 0, 0]", "neither zero nor out of range"},
            {floor, "normal = [0, 1, 1]\npoint = [0, 0, 0]", "at right angles to box vector 2, which is periodic"},
            {floor, "normal = [0, 0, 1]\npoint = [0, 0, 0.5]",
             R"(run.toml:11:1: atom 1 ("A"), counting from 1, is in this wall: its centre is at a height of )"
             "0.3583742189, and must be at 0.5 or more; atoms at fault: 32 of 256"},
            {floor, "normal = [0, 0, -1]\npoint = [0, 0, 0]", "a wall's normal points towards the atoms"},
            {R"(face = "z+")", "normal = [0, 0, 1]\npoint = [0, 0, 1]", "is behind this wall"},
            {floor, "face = 'z-'\nsigma = 1", R"(wall.sigma is not for kind = "hard")"},
            {floor, "face = 'z-'\nrestitution = 2", "wall.restitution must be from 0 to 1"},
            {"epsilon = 2", "epsilon = 0", "wall.epsilon must be positive"},
            {"[field]", many, "more often than the limit of 16"},
            {"[0, 0, -1]", "-1", "field.gravity must be an array of 3"},
            {"true, true, false", "true, false", "system.periodic must be an array of 3"},
        });
}

}  // namespace
}  // namespace quadrel::md
