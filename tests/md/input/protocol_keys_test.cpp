// Names of stages, ramps, restraints by stage, output by stage, and assignments from the command line.
#include "md/input/run_file_fixture.hpp"

namespace quadrel::md {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view protocol = R"(units = "reduced"
seed = 1
system = { lattice = { kind = "sc", cells = [6, 6, 6], density = 0.5 }, temperature = 1 }
forces = { cutoff = 2.5 }
type = [{ name = "A", mass = 1, sigma = 1, epsilon = 1 }]
[[restraint]]
name = "layer"
atoms = "atom 1:36"
stiffness = 10
axes = "z"
[[restraint]]
kind = "angle"
atoms = ["atom 1 4", "atom 2 5", "atom 8 11"]
centre = 90
flat_bottom = 10
stiffness = 3
[[stage]]
name = "relax"
minimize = { max_force = 1 }
restraints = { layer = 5 }
[[stage]]
name = "heat"
steps = 100
dt = 0.005
thermostat = { kind = "langevin", temperature = { from = 1, to = 2 }, friction = 1 }
barostat = { pressure = 1, kind = "anisotropic" }
restraints = { layer = { from = 10, to = 0 } }
output = { trajectory_every = 5 }
[output]
trajectory_format = "xtc"
trajectory_atoms = "within 1.3 of atom 1"
)";

class ProtocolKeys : public RunFileFixture {
protected:
    RunSpec with(std::vector<std::string> assignments) {
        return read_run_file(folder_.write("run.toml", protocol), {.assignments = std::move(assignments)});
    }
};

TEST_F(ProtocolKeys, AreRead) {
    const RunSpec spec = read(protocol);
    const Stage& heat = spec.stages[1];
    EXPECT_EQ(heat.barostat.value().temperature, Ramp(1, 2));
    EXPECT_EQ(heat.dynamics.stiffnesses[0], Ramp(10, 0));
    EXPECT_EQ(heat.output.value().trajectory_format, TrajectoryFormat::xtc);
    EXPECT_THAT(heat.output.value().frames.atoms, ElementsAre(0, 1, 5, 6, 30, 36, 180));  // through the faces too
    EXPECT_THAT(spec.system.topology.angle_restraints[1].atoms, ElementsAre(3, 4, 10));
    EXPECT_NEAR(spec.system.topology.angle_restraints[1].upper, 1.745329, 1e-6);
}

TEST_F(ProtocolKeys, FaultsNameThePlaceAndTheCure) {
    expect_refusals(
        protocol,
        {{"{ layer = 5 }", "{ lair = 5 }", R"(run.toml:20:16: no [[restraint]] has name = "lair"; use "layer")"},
         {"{ layer = 5 }", "{ layer = { from = 5, to = 0 } }", "takes no ramp, since minimising takes no steps"},
         {"dt = 0.005", "dt = { from = 0.001, to = 0.005 }", "run.toml:24:1: stage.dt takes no ramp; give a number"},
         {"stiffness = 10", "stiffness = { from = 1, to = 0 }", "name the restraint, and give a stage"},
         {"from = 1, to = 2", "from = 1", "a ramp with just the two keys"},
         {"from = 1, to = 2", "from = -1, to = 2", "from must be zero or positive"},
         {"within 1.3 of atom 1", "atom 999", "run.toml:31:1: output.trajectory_atoms"},
         {R"("heat")", R"("Relax")", R"(an earlier stage is called "Relax" too)"},
         {R"("heat")", R"("../heat")", "goes into the names of files"},
         {R"(axes = "z")", R"(axes = "zz")", "must be some of x, y and z"},
         {R"("atom 8 11")", R"("atom 11 8")", "lists atoms in another order than the input has them"},
         {R"("atom 8 11")", R"("atom 8")", "selects 1 atoms, and the first selection 2"},
         {R"("atom 8 11")", R"("atom 1 11")", "has atom 1 twice"},
         {R"(kind = "anisotropic")", "surface_tension = 1", R"(a surface tension needs kind = "semi-isotropic")"},
         {R"("xtc")", R"("trr")", "is not supported"},
         {"density = 0.5", "density = 1e-17", R"(holds coordinates up to 1e+06, and this system reaches)"}});
}

TEST_F(ProtocolKeys, AssignmentsReplaceOrAddAnyKey) {
    const RunSpec spec = with({"seed=7", "stage.heat.steps=1e3", "stage.1.minimize.max_force=2", "precision=double",
                               "restraint.layer.stiffness=4", "stage.heat.thermostat.temperature={from=2,to=3}",
                               "analysis.msd.every=10"});
    EXPECT_EQ(spec.seed, 7);
    EXPECT_EQ(spec.stages[0].minimize.value().max_force, 2);
    EXPECT_EQ(spec.stages[1].steps, 1000);
    EXPECT_EQ(spec.stages[1].dynamics.thermostat.value().temperature, Ramp(2, 3));
    EXPECT_EQ(spec.precision, Precision::fp64);
    EXPECT_EQ(spec.system.topology.restraint_sets[0].stiffness, 4);
    EXPECT_EQ(spec.analysis.msd_every, 10);
}

TEST_F(ProtocolKeys, AWrongAssignmentIsNamed) {
    for (const char* assignment : {"stage.cool.steps=1", "stage.heat.step=1", "stage.heat.steps=many", "seed"})
        EXPECT_THAT(testing::refusal([&] { with({assignment}); }), HasSubstr(assignment));
}

}  // namespace
}  // namespace quadrel::md
