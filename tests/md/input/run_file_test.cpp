#include "md/physics/integrate/thermodynamics.hpp"
#include "run_file_fixture.hpp"

namespace quadrel::md {
namespace {

using ::testing::Each;
using testing::edited;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::IsAt;

using RunFile = RunFileFixture;

constexpr std::string_view plain_run = R"(units = "reduced"
seed = 7
[system]
lattice = { kind = "fcc", cells = [3, 3, 4], density = 0.5 }
temperature = 2
[forces]
cutoff = 2.5
[[type]]
name = "A"
mass = 1
sigma = 1
epsilon = 1
[[stage]]
steps = 1e6
dt = 0.005
thermostat = { kind = "langevin", temperature = 1.5, friction = 3 }
[[stage]]
steps = 10
dt = 0.001
integrator = "euler"
remove_drift_every = 5
[output]
thermo_every = 20
trajectory_every = 40
)";

TEST_F(RunFile, ReadsStagesAndOutput) {
    const RunSpec spec = read(plain_run);
    ASSERT_EQ(spec.stages.size(), 2);
    EXPECT_EQ(spec.stages[0].steps, 1'000'000);
    EXPECT_EQ(spec.stages[0].dynamics.integrator, Integrator::verlet);
    EXPECT_EQ(spec.stages[0].dynamics.thermostat->temperature, 1.5);
    EXPECT_EQ(spec.stages[0].dynamics.thermostat->friction, 3);
    EXPECT_EQ(spec.stages[1].dynamics.integrator, Integrator::euler);
    EXPECT_EQ(spec.stages[1].dynamics.dt, 0.001);
    EXPECT_EQ(spec.stages[1].dynamics.seed, 7);
    EXPECT_EQ(spec.stages[1].remove_drift_every, 5);
    EXPECT_EQ(spec.output.thermo_every, 20);
    EXPECT_EQ(spec.output.trajectory_every, 40);
    EXPECT_THAT(spec.files, ElementsAre(folder_ / "run.toml"));
    EXPECT_THAT(spec.notes, ElementsAre());
}

TEST_F(RunFile, ReadsWhatFlagsMayOverride) {
    const RunSpec spec =
        read(edited(plain_run, "seed = 7", "precision = 'Double'\r\ndevice = 'cuda:1'\r\nthreads = 3"));
    EXPECT_EQ(spec.precision, Precision::fp64);
    EXPECT_EQ(spec.device, "cuda:1");
    EXPECT_EQ(spec.threads, 3);
}

TEST_F(RunFile, DrawsASeedThatRepeatsTheRun) {
    const RunSpec drawn = read(edited(plain_run, "seed = 7", ""));
    EXPECT_TRUE(drawn.seed_was_drawn);
    EXPECT_LT(drawn.seed, std::uint64_t{1} << 53);
    EXPECT_NE(drawn.seed, read(edited(plain_run, "seed = 7", "")).seed);

    const RunSpec again = read(edited(plain_run, "7", std::to_string(drawn.seed)));
    EXPECT_FALSE(again.seed_was_drawn);
    EXPECT_EQ(again.state.velocities, drawn.state.velocities);
}

TEST_F(RunFile, DrawsVelocitiesOnlyForATemperature) {
    const RunSpec hot = read(plain_run);
    EXPECT_NEAR(kinetic_energy(hot.system.masses, hot.state.velocities), 3 * 144 - 3, 1e-9);
    const RunSpec cold = read(edited(plain_run, "temperature = 2", ""));
    EXPECT_EQ(cold.state.velocities.size(), 144);
    EXPECT_THAT(cold.state.velocities, Each(IsAt(0, 0, 0)));
}

TEST_F(RunFile, LatticesHaveTheirDensityAndNeighbours) {
    struct Expected {
        const char* kind;
        double cell_atoms;
        double nearest;  // in sides of the cell
        int neighbours;
    };
    for (const Expected& lattice :
         {Expected{"fcc", 4, std::sqrt(0.5), 12}, {"bcc", 2, std::sqrt(0.75), 8}, {"sc", 1, 1, 6}}) {
        const RunSpec spec =
            read(edited(edited(plain_run, "fcc", lattice.kind), "temperature = 2", "replicate = [2, 2, 1]"));
        ASSERT_EQ(spec.system.size(), 144 * lattice.cell_atoms);
        EXPECT_NEAR(spec.system.size() / spec.system.box.volume(), 0.5, 1e-14);

        const Images images(spec.system.box);
        const double nearest = lattice.nearest * std::cbrt(lattice.cell_atoms / 0.5);
        int neighbours = 0;
        for (const Vec3& position : spec.state.positions) {
            if (std::abs(norm(images.nearest(position - spec.state.positions.back())) - nearest) < 1e-9) ++neighbours;
        }
        EXPECT_EQ(neighbours, lattice.neighbours) << lattice.kind;
    }
}

TEST_F(RunFile, CoulombForcesWithNoChargesAreNoted) {
    EXPECT_THAT(read(edited(plain_run, "[forces]", "[forces]\ncoulomb = 'plain'")).notes,
                ElementsAre(HasSubstr("no atom has a charge")));
}

TEST_F(RunFile, ALongTimeStepIsOnlyANote) {
    EXPECT_THAT(read(edited(plain_run, "0.005", "0.05")).notes,
                ElementsAre(HasSubstr("run.toml:15:1: the time step 0.05 looks too long: about 0.005 is usual")));
}

TEST_F(RunFile, HarmlessValuesOfUnsupportedKeysPass) {
    const std::string text =
        edited(edited(plain_run, "temperature = 2", "constraints = 'none'"), "mass = 1", "mass = 1\ndiameter = 0");
    EXPECT_EQ(read(text + "checkpoint_every = 0").system.size(), 144);
}

TEST_F(RunFile, SuggestsTheKeyThatWasMeant) {
    expect_refusals(
        plain_run,
        {
            {"cutoff", "cutof", R"(run.toml:7:1: unknown key "cutof" in [forces]; did you mean "cutoff"?)"},
            {"[forces]", "[force]", R"(unknown key "force" in the top level; did you mean "forces"?)"},
            {"density", "Density", R"(run.toml:4:46: unknown key "Density" in lattice; did you mean "density"?)"},
            {"temperature = 2", "temp = 2", R"(did you mean "temperature"?)"},
            {"friction", "frcition", R"(did you mean "friction"?)"},
            {"thermo_every", "seed", "it belongs in the top level"},
        });
}

TEST_F(RunFile, RefusesUnsupportedFeaturesByName) {
    expect_refusals(plain_run, {
                                   {"\"langevin\"", "'csvr', tau = 1", R"(the thermostat "csvr" is not supported)"},
                                   {"temperature = 2", "constraints = 'h-angles'",
                                    R"(system.constraints = "h-angles" is not supported)"},
                               });
}

TEST(RunFileNesting, IsRefusedBeforeItOverflowsTheStack) {
    for (const std::string part : {"a.", "1 . ", R"("\",=".)", "'#'."}) {
        std::string key;
        for (int parts = 0; parts < 200'000; ++parts) key += part;
        for (const std::string& line : {key + "a = 1", '[' + key + "a]", "b = { " + key + "a = 1 }"}) {
            EXPECT_THAT(testing::refusal([&] { parse_run_file('\n' + line, "run.toml"); }),
                        ::testing::StartsWith("run.toml:2: tables and arrays are nested"));
        }
    }
}

TEST_F(RunFile, NamesThePlaceAndCauseOfAFault) {
    expect_refusals(
        plain_run,
        {
            {"2.5", "2,5", "run.toml:7:11: this is not valid TOML"},
            {"units = \"reduced\"", "", "run.toml: the file must start with units"},
            {"reduced", "lj", R"(units must be "md" or "reduced", not "lj")"},
            {"seed = 7", "seed = -7", "seed must be at least 0, not -7"},
            {"seed = 7", "threads = 0", "threads must be at least 1"},
            {"[[type]]", "[type]", "must be written [[type]]"},
            {"[forces]", "[[forces]]", "forces must be a table"},
            {"mass = 1", "mass = -1", "run.toml:10:1: type.mass must be positive, not -1"},
            {"mass = 1", "mass = '1'", R"(type.mass must be a number, not "1")"},
            {"mass = 1", "mass = nan", "type.mass must be finite"},
            {"mass = 1", "", R"(type "A" has no mass)"},
            {"sigma = 1", "", "needs a sigma"},
            {"epsilon = 1", "epsilon = -1", "type.epsilon must be zero or positive"},
            {"epsilon = 1", "[[type]]\nname = 'A'", R"(run.toml:12:1: type "A" is given twice, first on line 8)"},
            {"\"A\"", "'Ar'", R"(unknown species "A": the run file knows "Ar")"},
            {"dt = 0.005", "dt = 0", "stage.dt must be positive"},
            {"dt = 0.005", "", R"(run.toml:13:1: stage needs the key "dt")"},
            {"1e6", "1.5", "stage.steps must be a whole number, not 1.5"},
            {"1e6", "1e30", "stage.steps must be from 0 to"},
            {"1e6", "9223372036854775800", "run.toml:18:1: stage.steps takes the total over the limit"},
            {"dt = 0.005", "dt = 0.005\nintegrator = 'euler'", R"("euler" takes no thermostat)"},
            {"[3, 3, 4]", "[3, 3]", "system.lattice.cells must be an array of 3, not an array of 2"},
            {"[3, 3, 4]", "[3, 0, 4]", "system.lattice.cells must be at least 1"},
            {"[3, 3, 4]", "[1000, 1000, 1000]", "4000000000 atoms need about 745.1 GiB of host memory"},
            {"temperature = 2", "replicate = [4294967296, 4294967296, 1]", "the limit is 134217728 atoms"},
            {"temperature = 2", "temperature = -2", "system.temperature must be zero or positive"},
            {"temperature = 2", "file = 'a.xyz'", R"(exactly one of "file", "lattice", "pack" and "water")"},
        });
}

}  // namespace
}  // namespace quadrel::md
