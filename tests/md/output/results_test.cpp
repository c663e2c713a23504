// What a run says of collisions, walls, fields and structure, from the run file to the files of results.

#include <gmock/gmock.h>

#include <map>
#include <numbers>
#include <numeric>
#include <span>
#include <sstream>

#include "md/run/fixtures.hpp"
#include "quadrel/run.hpp"
#include "quadrel/simulation.hpp"
#include "support/scratch_folder.hpp"

namespace quadrel {
namespace {

using testing::crystal;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using testing::hard_spheres;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::StartsWith;

using Columns = std::map<std::string, std::vector<double>>;

double mean(const std::vector<double>& values, std::size_t first) {
    return std::accumulate(values.begin() + first, values.end(), 0.0) / static_cast<double>(values.size() - first);
}

class Results : public ::testing::Test {
protected:
    Results() {
        options.device = "cpu";
        options.precision = "double";
    }

    std::string go(const std::string& text) {
        RunOptions run_options;
        run_options.overwrite = true;
        return run(folder.write("run.toml", text), options, run_options).summary;
    }

    [[nodiscard]] Simulation simulate(const std::string& text) {
        return Simulation(folder.write("run.toml", text), options);
    }

    /// A file of results whose header has no quotes.
    [[nodiscard]] Columns read(const std::string& name) const {
        std::istringstream lines(folder.read("run.out/" + name));
        std::vector<std::string> names;
        Columns columns;
        for (std::string line; std::getline(lines, line);) {
            const bool is_header = names.empty();
            std::istringstream cells(line);
            std::size_t column = 0;
            for (std::string cell; std::getline(cells, cell, ','); ++column) {
                is_header ? names.push_back(cell) : columns[names.at(column)].push_back(std::stod(cell));
            }
        }
        return columns;
    }

    /// Two atoms of unlike types and masses in a periodic cube of side 10. The light one moves at a speed of 3.
    [[nodiscard]] std::string unlike_pair(const std::string& second_name, const std::string& rest) {
        folder.write("pair.xyz",
                     fmt::format("2\nLattice=\"10 0 0 0 10 0 0 0 10\" "
                                 "Properties=species:S:1:pos:R:3:velo:R:3\nA 1 1 1 3 0 0\n{} 2.5 1 1 0 0 0\n",
                                 second_name));
        return fmt::format(R"(units = "reduced"
system.file = "pair.xyz"
type = [{{ name = "A", mass = 1.0 }}, {{ name = '{}', mass = 2.0 }}]
{})",
                           second_name, rest);
    }

    testing::ScratchFolder folder;
    Options options;
};

/// 400 discs or points on a square lattice.
std::string plane(double diameter, const std::string& rest) {
    return fmt::format(R"(units = "reduced"
seed = 2
system = {{ dimensions = 2, lattice = {{ kind = "square", cells = [20, 20], density = 0.4 }}, temperature = 1 }}
type = [{{ name = "A", mass = 1.0, diameter = {} }}]
{})",
                       diameter, rest);
}

TEST_F(Results, HardSpheresHaveKolafasPressureAndEnskogsRate) {
    // At a packing fraction of 0.3.
    constexpr double density = 0.5729577951308231;
    constexpr double compressibility = 3.9842565597667647;
    constexpr double rate = 10.102118793926824;
    constexpr double contact = 2.486880466472304;

    const std::string summary = go(hard_spheres(5, R"(
stage = [{ steps = 2200, dt = 0.02 }]
output.thermo_every = 200
analysis = { start = 200, rdf = { every = 10, range = 1.02, bins = 51 } })"));
    Columns thermo = read("thermo.csv");
    const std::vector<double>& collisions = thermo["collisions"];
    EXPECT_NEAR(thermo["pressure"][0] / density, 499.0 / 500, 1e-12);
    EXPECT_NEAR(mean(thermo["pressure"], 2) / density / compressibility, 1, 0.01);
    EXPECT_NEAR(2 * (collisions.back() - collisions[1]) / 500 / 40 / rate, 1, 0.01);
    EXPECT_THAT(summary, HasSubstr(fmt::format("\"collisions\": {},", collisions.back())));

    const std::vector<double> g = read("rdf.csv")["g"];
    EXPECT_THAT(std::span(g).first(50), Each(0.0));
    EXPECT_NEAR(g.back() / contact, 0.975, 0.03);  // the shell's middle is 0.01 beyond contact
}

TEST_F(Results, HardDiscsHaveHendersonsPressure) {
    go(plane(1, "stage = [{ steps = 3300, dt = 0.05 }]\noutput.thermo_every = 300\nanalysis.pressure_tensor = true"));
    constexpr double packing = 0.4 * std::numbers::pi / 4;
    Columns thermo = read("thermo.csv");
    EXPECT_NEAR(mean(thermo["pressure"], 2) / 0.4, (1 + packing * packing / 8) / std::pow(1 - packing, 2), 0.04);
    EXPECT_NEAR(thermo["pxx"].back() + thermo["pyy"].back(), 2 * thermo["pressure"].back(), 1e-12);
    EXPECT_THAT(thermo["pzz"], Each(0.0));
}

TEST_F(Results, ThePressureTensorsTraceIsThePressure) {
    go(
        crystal("diameter = 1.0\n[[stage]]\nsteps = 60\ndt = 0.005\n[output]\nthermo_every = 20\n"
                "[analysis]\npressure_tensor = true",
                2, "cutoff = 2.5\ntail_correction = true"));
    EXPECT_THAT(folder.read("run.out/thermo.csv"), HasSubstr(",volume,collisions,pxx,pyy,pzz,pxy,pxz,pyz\n"));
    Columns thermo = read("thermo.csv");
    EXPECT_GT(thermo["collisions"].back(), 0);
    for (std::size_t row = 0; row < 4; ++row) {
        EXPECT_NEAR(thermo["pxx"][row] + thermo["pyy"][row] + thermo["pzz"][row], 3 * thermo["pressure"][row], 1e-11);
    }
}

TEST_F(Results, LookingTwiceAtOneStepGivesOneAnswer) {
    Simulation simulation = simulate(hard_spheres(3, "stage = [{ steps = 1, dt = 0.02 }]"));
    const double ideal = simulation.thermo().pressure;
    simulation.advance(50);
    const Tensor tensor = simulation.pressure_tensor();
    const double pressure = simulation.thermo().pressure;
    EXPECT_GT(pressure, 2 * ideal);
    EXPECT_EQ(simulation.thermo().pressure, pressure);
    EXPECT_EQ(simulation.pressure_tensor(), tensor);
    EXPECT_EQ(tensor[0][1], tensor[1][0]);
}

TEST_F(Results, WallsAndFieldsAreTermsOfTheEnergyAndFreeTheMomentum) {
    folder.write("two.xyz", "2\nProperties=species:S:1:pos:R:3:velo:R:3\nA 0 0 1 1 0 0\nA 9 0 5 0 0 0\n");
    Simulation simulation = simulate(R"(units = "reduced"
system.file = "two.xyz"
type = [{ name = "A", mass = 2.0 }]
wall = [{ kind = "lennard-jones", normal = [0, 0, 1], point = [0, 0, 0], epsilon = 1.0, sigma = 1.0, cutoff = 2.0 }]
field.gravity = [0, 0, -3])");
    const double wall = (2.0 / 15 - 1) - (2.0 / 15 / 512 - 1.0 / 8);
    EXPECT_NEAR(simulation.energy().terms.at("wall"), wall, 1e-12);
    EXPECT_NEAR(simulation.energy().terms.at("field"), 36, 1e-12);
    EXPECT_NEAR(simulation.thermo().potential, wall + 36, 1e-12);
    EXPECT_NEAR(simulation.thermo().temperature, 2.0 / 6, 1e-12);
    EXPECT_THAT(simulate(crystal("")).energy().terms,
                ElementsAre(Key("coulomb"), Key("dispersion_correction"), Key("lj")));
}

TEST_F(Results, AnIdealGasHasNoStructureInAPlane) {
    go(plane(
        0,
        "stage = [{ steps = 400, dt = 1.0 }]\nanalysis = { start = 20, rdf = { every = 2, range = 15, bins = 5 } }"));
    Columns rdf = read("rdf.csv");
    EXPECT_THAT(rdf["r"], ElementsAre(1.5, 4.5, 7.5, 10.5, 13.5));
    EXPECT_THAT(rdf["g"], Each(DoubleNear(1, 0.01)));
    EXPECT_NEAR(rdf["neighbours"].back(), 0.399 * std::numbers::pi * 15 * 15, 1);
}

TEST_F(Results, AMixtureHasAColumnForEachPairOfTypesThatOccurs) {
    go(unlike_pair("B", "stage = [{ steps = 0, dt = 0.1 }]\nanalysis.rdf = { every = 1, range = 2, bins = 2 }"));
    const double g = 1000 / (4 * std::numbers::pi / 3 * 7);
    Columns rdf = read("rdf.csv");
    EXPECT_THAT(rdf, ElementsAre(Key("g"), Key("g_A_B"), Key("neighbours"), Key("r")));
    EXPECT_THAT(rdf["g_A_B"], ElementsAre(0, DoubleNear(g, 1e-12)));
    EXPECT_EQ(rdf["g"], rdf["g_A_B"]);
}

TEST_F(Results, DisplacementsCountFromTheStartAndThroughTheFaces) {
    go(unlike_pair("B", "stage = [{ steps = 50, dt = 0.25 }]\nanalysis = { start = 3, msd.every = 20 }"));
    Columns msd = read("msd.csv");
    EXPECT_THAT(msd["step"], ElementsAre(3, 23, 43));
    EXPECT_THAT(msd["elapsed"], ElementsAre(0, 5, 10));
    EXPECT_NEAR(msd["msd_A"].back(), 900, 1e-9);
    EXPECT_NEAR(msd["msd_B"].back(), 0, 1e-9);
    EXPECT_NEAR(msd["msd"].back(), 450, 1e-9);
    EXPECT_NEAR(msd["msd_about_centre"].back(), (20 * 20 + 10 * 10) / 2.0, 1e-9);  // the centre has moved by 10
}

TEST_F(Results, AnOddNameOfATypeStaysInItsCell) {
    go(unlike_pair("=B,\"", "stage = [{ steps = 1, dt = 0.1 }]\nanalysis.msd.every = 1"));
    EXPECT_THAT(folder.read("run.out/msd.csv"),
                StartsWith("step,time,elapsed,msd,msd_about_centre,msd_A,\"msd_=B,\"\"\"\n"));
}

TEST_F(Results, AnalysisChangesNoBitAndItsFilesGoWithTheRun) {
    const std::string plain = hard_spheres(3, "stage = [{ steps = 60, dt = 0.02 }]\n");
    go(plain + "analysis = { start = 1, rdf.every = 7, msd.every = 3, pressure_tensor = true }");
    const std::string watched = folder.read("run.out/final.xyz");
    go(plain);
    EXPECT_EQ(folder.read("run.out/final.xyz"), watched);
    EXPECT_FALSE(std::filesystem::exists(folder / "run.out/rdf.csv"));
    EXPECT_FALSE(std::filesystem::exists(folder / "run.out/msd.csv"));
}

}  // namespace
}  // namespace quadrel
