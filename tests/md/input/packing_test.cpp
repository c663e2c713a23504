#include "md/input/builders/packing.hpp"

#include <algorithm>

#include "run_file_fixture.hpp"

namespace quadrel::md {
namespace {

using ::testing::ContainsRegex;
using testing::edited;
using testing::refusal;

constexpr std::string_view mixture = R"(units = "reduced"
seed = 1
[system]
pack = { counts = { B = 800, A = 200 }, fraction = 0.6 }
[[type]]
name = "A"
mass = 1
diameter = 1.4
[[type]]
name = "B"
mass = 1
diameter = 1
)";

class Pack : public RunFileFixture {
protected:
    /// Checks every pair, without the grid that the packing itself relies on.
    RunSpec expect_packed(std::string_view text, double fraction) {
        RunSpec spec = read(text);
        const System& system = spec.system;
        const std::vector<Vec3>& positions = spec.state.positions;
        const Images images(system.box);
        double volume = 0;
        double least_gap = 1;
        for (std::size_t i = 0; i < system.size(); ++i) {
            volume += sphere_volume(system.diameters[i], system.dimensions);
            for (std::size_t j = 0; j < i; ++j) {
                const double distance = norm(images.nearest(positions[i] - positions[j]));
                least_gap = std::min(least_gap, distance - system.radius(i) - system.radius(j));
            }
        }
        EXPECT_GT(least_gap, -1e-12);
        EXPECT_NEAR(volume / system.box.volume(), fraction, 1e-12);
        return spec;
    }
};

TEST_F(Pack, AMixtureIsDenseAndInTheOrderOfItsCounts) {
    const System system = expect_packed(mixture, 0.6).system;
    EXPECT_EQ(system.force_field.type_names[system.types[799]], "B");
    EXPECT_EQ(system.diameters[800], 1.4);
}

TEST_F(Pack, EqualSpheresAndDiscsGetNearJamming) {
    const std::string equal = edited(mixture, "1.4", "1");
    expect_packed(edited(equal, "0.6", "0.62"), 0.62);
    const RunSpec discs = expect_packed(edited(mixture, "0.6 }", "0.82 }\ndimensions = 2"), 0.82);
    EXPECT_TRUE(std::ranges::all_of(discs.state.positions, [](Vec3 position) { return position.z == 0; }));
}

TEST_F(Pack, SizesMayDifferTenfold) {
    const std::string text = edited(mixture, "1.4", "10");
    expect_packed(text, 0.6);
    expect_packed(edited(text, "B = 800, A = 200", "B = 4000, A = 12"), 0.6);
}

TEST_F(Pack, TheSeedDecides) {
    const std::string loose = edited(mixture, "0.6", "0.3");
    EXPECT_TRUE(read(loose).state.positions == read(loose).state.positions);
    EXPECT_FALSE(read(loose).state.positions == read(edited(loose, "seed = 1", "seed = 2")).state.positions);
}

TEST_F(Pack, SpheresStayBetweenWallsAndOpenFaces) {
    const std::string text = edited(mixture, "0.6 }", "0.45, aspect = [1, 1, 2] }\nperiodic = [true, false, false]") +
                             "[[wall]]\nkind = 'hard'\nnormal = [0, 1, 1]\npoint = [0, 0, 3]\n"
                             "[[wall]]\nkind = 'lennard-jones'\nface = 'z+'\nepsilon = 1\nsigma = 1\n";
    const RunSpec spec = expect_packed(text, 0.45);
    const System& system = spec.system;
    EXPECT_DOUBLE_EQ(system.box.vectors[2].z, 2 * system.box.vectors[0].x);
    for (std::size_t i = 0; i < system.size(); ++i) {
        const Vec3 position = spec.state.positions[i];
        EXPECT_LE(position.y, system.box.vectors[1].y - system.radius(i));
        EXPECT_GE(system.external_forces.walls[0].height_of(position), system.radius(i));
        EXPECT_GE(system.external_forces.walls[1].height_of(position), 0.858);
    }
}

TEST_F(Pack, JammingIsRefusedWithTheFractionReachedAtAnySize) {
    const std::string dense = edited(mixture, "0.6", "0.7");
    for (const std::string& text : {dense, edited(dense, "B = 800, A = 200", "B = 800000, A = 200000")}) {
        EXPECT_THAT(
            refusal([&] { read(text); }),
            ContainsRegex("fraction = 0.7 cannot be reached: the random packing jammed after reaching 0.6[24]"));
    }
}

TEST_F(Pack, FractionsGiveTheNearestCountsAtADensity) {
    const System system = read(edited(mixture, "counts = { B = 800, A = 200 }, fraction = 0.6",
                                      "fractions = { B = 0.667, A = 0.333 }, atoms = 100, density = 0.4"))
                              .system;
    EXPECT_EQ(std::ranges::count(system.diameters, 1.4), 33);
    EXPECT_NEAR(system.box.volume(), 250, 1e-10);
}

TEST_F(Pack, AtomsWithNoCoresStartApart) {
    const RunSpec spec = read(R"(units = "reduced"
        system.pack = { fractions = { A = 0.8, B = 0.2 }, atoms = 500, density = 1.2 }
        forces.cutoff = 2.5
        type = [{ name = "A", mass = 1, sigma = 1, epsilon = 1 }, { name = "B", mass = 1, sigma = 0.88, epsilon = 0.5 }]
    )");
    const Images images(spec.system.box);
    const std::vector<Vec3>& positions = spec.state.positions;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) ASSERT_GT(norm(images.nearest(positions[i] - positions[j])), 0.8);
    }
    EXPECT_FALSE(spec.system.has_collisions());
}

TEST_F(Pack, DiametersHaveTheirStatedMeanAndSpreadWhateverTheSeed) {
    for (const std::string shape : {"normal", "uniform", "log-normal"}) {
        const std::string text = edited(mixture, "1.4", "1.4\npolydispersity = 0.2\ndistribution = '" + shape + "'");
        const std::vector<double> diameters = expect_packed(text, 0.6).system.diameters;
        double sum = 0;
        double squares = 0;
        for (const double diameter : std::span(diameters).subspan(800)) {
            sum += diameter;
            squares += (diameter - 1.4) * (diameter - 1.4);
        }
        EXPECT_NEAR(sum / 200, 1.4, 1e-12) << shape;
        EXPECT_NEAR(std::sqrt(squares / 200), 0.2 * 1.4, 1e-12) << shape;
        EXPECT_EQ(read(edited(text, "seed = 1", "seed = 2")).system.diameters, diameters);
    }
}

TEST_F(Pack, AMixtureTakesALatticesSitesAtRandom) {
    const System system =
        expect_packed(
            edited(mixture, "pack = { counts = { B = 800, A = 200 }, fraction = 0.6 }",
                   "lattice = { kind = 'fcc', cells = [5, 5, 5], packing = 0.3, fractions = { A = 0.2, B = 0.8 } }"),
            0.3)
            .system;
    EXPECT_EQ(std::ranges::count(system.diameters, 1.4), 100);
    EXPECT_NEAR(static_cast<double>(std::ranges::count(std::span(system.diameters).first(250), 1.4)), 50, 15);
}

TEST_F(Pack, FaultsAreNamed) {
    expect_refusals(
        mixture, {
                     {"0.6", "1", "system.pack.fraction must be under 1"},
                     {"0.6", "0", "system.pack.fraction must be positive"},
                     {"0.6", "0.5, aspect = [1, 2]", "aspect must be an array of 3"},
                     {"B = 800, A = 200", "A = 0", "must ask for at least 1 sphere"},
                     {"B = 800", "B = 1e12", "the system is too large"},
                     {"B = 800", "C = 800", R"(run.toml:4:41: a packing fraction needs a [[type]] with name = "C")"},
                     {"B = 800, A = 200", "A = 2", "must be under half the box"},
                     {"counts = { B = 800, A = 200 }", "fractions = { B = 0.8, A = 0.3 }, atoms = 99", "add up to 1"},
                     {"1.4", "1.4\npolydispersity = 20", "must be at most 0.3"},
                     {"fraction", "fractoin", R"(did you mean "fraction"?)"},
                     {"[system]", "[system]\nfile = 'a.xyz'", "needs exactly one of"},
                 });
}

}  // namespace
}  // namespace quadrel::md
