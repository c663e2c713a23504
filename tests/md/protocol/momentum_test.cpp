// What the thermostats do to the motion of the centre of mass.
#include <gtest/gtest.h>

#include "md/physics/integrate/momentum.hpp"
#include "md/physics/integrate/thermodynamics.hpp"
#include "md/run/fixtures.hpp"

namespace quadrel::md {
namespace {

constexpr const char* bath_stage = R"([[stage]]
steps = 50
dt = 0.005
thermostat = { kind = "langevin", temperature = 1, friction = 5 }
)";
constexpr const char* free_stage = "[[stage]]\nsteps = 10\ndt = 0.005\n";

void open_z_between_walls(RunSpec& spec) {
    spec.system.box.periodic[2] = false;
    spec.system.external_forces.walls = {{.normal = {0, 0, 1}, .offset = -1},
                                         {.normal = {0, 0, -1}, .offset = -spec.system.box.vectors[2].z - 1}};
}

Vec3 centre_velocity_after(const RunSpec& spec, std::int64_t steps) {
    Stepper stepper = testing::stepper_for(spec);
    stepper.advance(steps);
    return centre_velocity(spec.system.masses, stepper.state().velocities);
}

TEST(Momentum, AStageThatConservesItStartsWithNoneFromALangevinBath) {
    for (const char* thermostat : {"", R"(thermostat = { kind = "rescale", temperature = 1, time = 0.01 })",
                                   R"(thermostat = { kind = "langevin", temperature = 1, friction = 0 })"}) {
        const RunSpec spec = testing::parse(testing::crystal(std::string(bath_stage) + free_stage + thermostat));
        EXPECT_GT(norm(centre_velocity_after(spec, 50)), 0.01);
        EXPECT_LT(norm(centre_velocity_after(spec, 60)), 1e-14) << thermostat;
    }
}

TEST(Momentum, BetweenWallsThatHoldsAlongThem) {
    RunSpec spec = testing::parse(testing::crystal(std::string(bath_stage) + free_stage));
    open_z_between_walls(spec);
    const Vec3 left = centre_velocity_after(spec, 51);
    EXPECT_LT(std::hypot(left.x, left.y), 1e-14);
    EXPECT_GT(std::abs(left.z), 1e-3);
}

TEST(Momentum, TheFlowThatAFieldDrivesIsKept) {
    RunSpec spec =
        testing::parse(testing::crystal(std::string(bath_stage) + free_stage + "[field]\ngravity = [9, 0, 0]"));
    const Vec3 before = centre_velocity_after(spec, 50);
    EXPECT_LT(norm(centre_velocity_after(spec, 60) - Vec3{before.x + 9 * 0.05, 0, 0}), 1e-13);
}

TEST(Momentum, TheInputsOwnIsKeptThroughStagesWithNoBath) {
    RunSpec spec = testing::parse(testing::crystal(
        std::string(free_stage) + free_stage + R"(thermostat = { kind = "rescale", temperature = 3, time = 0.01 })"));
    for (Vec3& velocity : spec.state.velocities) velocity += {0.5, 0, -1};
    EXPECT_LT(norm(centre_velocity_after(spec, 40) - Vec3{0.5, 0, -1}), 1e-13);
}

// Collisions take the thermal motion away, so the thermostat multiplies the velocities by some 1e30 in all.
TEST(Momentum, InelasticSpheresUnderRescalingDoNotBecomeAFlyingIceCube) {
    for (const bool has_walls : {false, true}) {
        RunSpec spec = testing::parse(testing::hard_spheres(2, R"([collisions]
restitution = 0.5
[[stage]]
steps = 5000
dt = 0.02
thermostat = { kind = "rescale", temperature = 1, time = 0.1 })"));
        if (has_walls) open_z_between_walls(spec);
        const Vec3 left = centre_velocity_after(spec, 5000);
        EXPECT_LT(std::hypot(left.x, left.y), 1e-12) << has_walls;
    }
}

TEST(Momentum, RestraintsAndSlantedWallsTakeTheirDirectionsAway) {
    System system = testing::parse(testing::crystal("")).system;
    system.external_forces.walls = {{.normal = {0.6, 0.8, 0}}, {.normal = {-0.6, -0.8, 0}}, {.normal = {0, 0, 1}}};
    EXPECT_LT(norm(MomentumBalance(system).free_directions({}).part_of({1, 0, 7}) - Vec3{0.64, -0.48, 0}), 1e-15);
    system.topology.restraints = {{{0}, 1, {}}};
    EXPECT_TRUE(MomentumBalance(system).free_directions({}).empty());
}

}  // namespace
}  // namespace quadrel::md
