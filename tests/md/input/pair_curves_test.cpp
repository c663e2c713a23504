// Formulas and tables in a run file, against the closed forms that they stand for.

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "md/input/formula.hpp"
#include "md/input/run_file_fixture.hpp"
#include "md/physics/pair/pair_terms.hpp"
#include "md/physics/pair/tabulation.hpp"

namespace quadrel::md {
namespace {

using ::testing::Contains;
using testing::edited;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::string_view lj_formula = "formula = '4*epsilon*((sigma/r)^12-(sigma/r)^6)'";
constexpr std::string_view curve_run = R"(units = "reduced"
[system]
lattice = { kind = "fcc", cells = [4, 4, 4], density = 0.8 }
[forces]
cutoff = 2.5
[[type]]
name = "A"
mass = 1
sigma = 1
epsilon = 1
[[pair]]
types = ["A", "A"]
formula = '4*epsilon*((sigma/r)^12-(sigma/r)^6)'
)";

double lj_energy(double r) {
    return 4 * (std::pow(r, -12) - std::pow(r, -6));
}
double lj_force(double r) {
    return 24 * (2 * std::pow(r, -13) - std::pow(r, -7));
}

/// The only pair of a system, as the engines compute it.
class Pair {
public:
    explicit Pair(const RunSpec& spec)
        : rules_(pair_rules(spec.system.force_field)), table_(lennard_jones_table(spec.system.force_field)) {}

    [[nodiscard]] double energy(double r) const { return at(r).lennard_jones; }
    [[nodiscard]] double force(double r) const { return r * at(r).force_over_r; }

private:
    [[nodiscard]] kernels::PairResult at(double r) const {
        return kernels::interact_with_splines(rules_, table_.data(), table_[0], 0, r * r);
    }

    kernels::PairRules rules_;
    std::vector<kernels::LennardJonesTerms> table_;
};

/// As the manual defines it, at distances that have nothing to do with the pieces.
double largest_error(const EnergyCurve& got, const EnergyCurve& wanted, double from, double to) {
    constexpr int points = 100'003;
    const auto distance = [&](int point) { return std::lerp(to, from, (point + 0.5) / points); };
    std::vector<double> sizes(points);
    for (int point = 0; point < points; ++point) sizes[point] = std::abs(wanted(distance(point)));
    std::ranges::nth_element(sizes, sizes.begin() + points / 2);

    double scale = sizes[points / 2];
    double largest = 0;
    for (int point = 0; point < points; ++point) {
        const double r = distance(point);
        scale = std::max(scale, std::abs(wanted(r)));
        const double error = std::abs(got(r) - wanted(r)) / scale;
        if (std::isnan(error)) return error;
        largest = std::max(largest, error);
    }
    return largest;
}

class PairCurves : public RunFileFixture {
protected:
    RunSpec read_with(std::string_view keys) { return read(edited(curve_run, lj_formula, keys)); }

    /// Records the errors, from which the manual takes its numbers.
    static void expect_curve(const std::string& name, const RunSpec& spec, const EnergyCurve& energy,
                             const EnergyCurve& force, double bound = spline_error_bound) {
        const PairSpline& spline = *spec.system.force_field.spline(0, 0);
        const Pair pair(spec);
        const double from = spline.from;
        const double energy_error =
            largest_error([&](double r) { return pair.energy(r); }, energy, from, spline.cutoff);
        const double force_error = largest_error([&](double r) { return pair.force(r); }, force, from, spline.cutoff);
        EXPECT_LT(energy_error, bound) << name;
        EXPECT_LT(force_error, bound) << name;
        RecordProperty(name, fmt::format("from {:.3g}, {} pieces, energy {:.0e}, force {:.0e}", from,
                                         spline.pieces.size(), energy_error, force_error));
    }

    /// Lennard-Jones from 0.8 to 2.5. `row` is a format of r, the energy, the force and the row's number.
    void write_table(std::string_view heading, std::string_view row, int rows, double unevenness = 1) {
        std::string text(heading);
        for (int i = 0; i < rows; ++i) {
            const double r = std::lerp(0.8, 2.5, std::pow(i / (rows - 1.0), unevenness));
            text += fmt::format(fmt::runtime(row), r, lj_energy(r), lj_force(r), i + 1);
        }
        folder_.write("u.txt", text);
    }

    RunSpec read_table() { return read_with("table = 'u.txt'"); }

    RunSpec read_with_cores(std::string_view keys, const std::string& diameter = "1") {
        return read(edited(edited(curve_run, lj_formula, keys), "mass = 1", "mass = 1\ndiameter = " + diameter));
    }
};

TEST(Formulas, ReadAsAPhysicistWritesThem) {
    const auto at_two = [](const std::string& text) { return Formula(text, {{"kappa", 0.5}}, {})(2); };
    EXPECT_EQ(at_two("-r^2"), -4);
    EXPECT_EQ(at_two("-2^r"), -4);
    EXPECT_EQ(at_two("r**-2"), 0.25);
    EXPECT_EQ(at_two("r^3^2"), 512);
    EXPECT_EQ(at_two("3*r^-1*4"), 6);
    EXPECT_EQ(at_two("1/r\n + 2.5e-1"), 0.75);
    EXPECT_EQ(at_two("r >= 2 && kappa ? min(r, 1) : max(r, 5)"), 1);
    EXPECT_EQ(at_two("step(1 - r) + pow(r, 3)"), 8);
    EXPECT_DOUBLE_EQ(at_two("log(r)"), std::numbers::ln2);
    EXPECT_DOUBLE_EQ(at_two("erfc(kappa*r) * sqrt(pi)"), std::erfc(1) / std::numbers::inv_sqrtpi);
}

TEST_F(PairCurves, FormulasKeepTheStatedBound) {
    expect_curve("lennard_jones", read(curve_run), lj_energy, lj_force);
    expect_curve(
        "yukawa", read_with("formula = 'exp(-kappa*r)/r'\nparameters = { kappa = 2 }"),
        [](double r) { return std::exp(-2 * r) / r; }, [](double r) { return std::exp(-2 * r) * (2 + 1 / r) / r; });
    expect_curve(
        "gaussian", read_with("formula = 'exp(-r**2)'"), [](double r) { return std::exp(-r * r); },
        [](double r) { return 2 * r * std::exp(-r * r); });
    expect_curve(
        "hertz", read_with("formula = 'max(0, 1 - r)^2.5'"), [](double r) { return std::pow(1 - r, 2.5); },
        [](double r) { return 2.5 * std::pow(1 - r, 1.5); });
    expect_curve(
        "wca", read_with("formula = 'r < 2^(1/6) ? 4*(r^-12 - r^-6) + 1 : 0'"),
        [](double r) { return lj_energy(r) + 1; }, lj_force);
}

TEST_F(PairCurves, ARepulsionEndsAtItsZero) {
    const RunSpec spec = read_with("formula = 'r < 1.1 ? 50*(1.1 - r)^2 : 0'");
    EXPECT_NEAR(spec.system.force_field.range(), 1.1, 1e-14);
    EXPECT_NEAR(Pair(spec).force(1.0999), 0.01, 1e-10);
    EXPECT_EQ(Pair(spec).force(1.1001), 0);
    EXPECT_DOUBLE_EQ(Pair(spec).energy(0), 60.5);
    EXPECT_THAT(spec.notes, IsEmpty());
    EXPECT_EQ(read_with("formula = '0'").system.force_field.range(), 0);
}

TEST_F(PairCurves, AKinkInsideIsNoted) {
    const RunSpec spec = read_with("formula = 'abs(r - 1.1) - 1.4'");
    EXPECT_THAT(spec.notes, Contains(HasSubstr("the formula is not smooth near r = 1.1,")));
    EXPECT_NEAR(Pair(spec).force(1.0999), 1, 1e-9);
    EXPECT_NEAR(Pair(spec).force(1.1001), -1, 1e-9);
}

TEST_F(PairCurves, CutoffShiftAndSwitchAreThoseOfLennardJones) {
    for (const std::string setting : {"shift = false", "shift = true", "switch = 1.8"}) {
        const std::string text = edited(curve_run, "[[type]]", setting + "\n[[type]]") + "cutoff = 2.25\nsigma = 0.9";
        const RunSpec spec = read(text);
        const Pair exact(read(edited(text, lj_formula, "")));
        expect_curve(
            "as_built_in", spec, [&](double r) { return exact.energy(r); }, [&](double r) { return exact.force(r); });
        EXPECT_EQ(Pair(spec).force(2.25), 0) << setting;
    }
}

// LAMMPS's form: S = (c^2 - r^2)^2 (c^2 + 2 r^2 - 3 s^2) / (c^2 - s^2)^3, from s to the cutoff c.
TEST(Tabulation, UnderCharmmsSwitchACurveGetsThatSwitchToo) {
    ForceField field;
    field.switch_distance = 2;
    field.switch_shape = SwitchShape::charmm;
    const PairSpline spline = tabulate([](double /*r*/) { return 1.0; }, 1, 3, field, 0).spline;
    const std::size_t piece = spline.pieces.size() * 3 / 4;
    const double r2 = std::pow(spline.from + static_cast<double>(piece) * spline.piece_length(), 2);
    EXPECT_NEAR(spline.pieces[piece][0], (9 - r2) * (9 - r2) * (9 + 2 * r2 - 12) / 125, 1e-9);
}

TEST_F(PairCurves, ThereIsNoForceBelowTheStart) {
    EXPECT_THAT(read(curve_run).notes, Contains(HasSubstr("run.toml:13:1: the formula is tabulated from r = 0.429")));
    const Pair pair(read(std::string(curve_run) + "from = 0.75"));
    EXPECT_NEAR(pair.force(0.7501) / lj_force(0.7501), 1, spline_error_bound);
    EXPECT_TRUE(std::isnan(pair.force(0.7499)));
}

TEST_F(PairCurves, APairInContactMayRoundToBelowTheStart) {
    write_table("", "{0} {1} {2}\n", 1000);
    for (const std::string_view keys : {"table = 'u.txt'", "formula = '4*(r^-12 - r^-6)'\nfrom = 0.8"}) {
        const RunSpec spec = read_with_cores(keys, "0.8");
        for (const double overlap : {-0.1, 0.0, 1e-9, 1e-5, 2.4e-4}) {
            EXPECT_NEAR(Pair(spec).force(0.8 - overlap) / lj_force(0.8 - overlap), 1, 1e-5) << keys << overlap;
        }
        EXPECT_TRUE(std::isnan(Pair(spec).force(0.79))) << keys;
    }
}

TEST_F(PairCurves, ThereIsNoMarginWherePairsCanGetBelowTheStart) {
    EXPECT_TRUE(std::isnan(Pair(read_with_cores("formula = '1/r - 0.4'\nfrom = 1", "0.9")).force(1 - 1e-9)));
}

TEST_F(PairCurves, FormulasStartAtContact) {
    for (const std::string condition : {"r < 1", "r <= 1"}) {
        const RunSpec spec = read_with_cores("formula = '" + condition + " ? 0 : -exp(-1.8*(r-1))/r'");
        EXPECT_NEAR(Pair(spec).force(1) / -2.8, 1, spline_error_bound);
        EXPECT_THAT(spec.notes, IsEmpty());
    }
    const Pair root(read_with_cores("formula = '(r-1)^1.5 - 1.8'"));
    EXPECT_NEAR(root.force(2) / -1.5, 1, spline_error_bound);
    EXPECT_TRUE(std::isfinite(root.force(1 - 1e-5)));
}

TEST_F(PairCurves, TheSmallestCoreOfATypeSetsTheStart) {
    const auto start_with = [&](std::string_view diameter) {
        folder_.write("three.xyz", fmt::format("3\nProperties=species:S:1:pos:R:3:diameter:R:1\n"
                                               "A 0 0 0 1\nA 2 0 0 {}\nA 4 0 0 1\n",
                                               diameter));
        const std::string text =
            edited(curve_run, R"(lattice = { kind = "fcc", cells = [4, 4, 4], density = 0.8 })", "file = 'three.xyz'");
        return read(edited(text, lj_formula, "formula = 'exp(-r)'")).system.force_field.spline(0, 0)->from;
    };
    EXPECT_NEAR(start_with("0.5"), 0.5, 0.01);
    EXPECT_EQ(start_with("0"), 0);
}

TEST_F(PairCurves, CoresMayHideTheWholePotential) {
    EXPECT_EQ(read_with_cores("formula = 'max(0, 1 - r)^2'").system.force_field.range(), 0);
    EXPECT_EQ(read_with_cores("formula = 'max(0, 1 + 1e-9 - r)^2'").system.force_field.range(), 0);
    EXPECT_EQ(Pair(read_with_cores("formula = '1/r'\ncutoff = 0.9")).force(1), 0);
}

TEST_F(PairCurves, BadFormulasAreRefused) {
    const std::string_view body = "4*epsilon*((sigma/r)^12-(sigma/r)^6)";
    expect_refusals(
        curve_run,
        {{body, "exp(-k*r)", R"*(run.toml:13:1: the formula "exp(-k*r)" has the unknown name "k")*"},
         {body, "(1 - r", "cannot be read"},
         {body, "", "cannot be read"},
         {body, "r); asm(\"trap;\"", "cannot be read"},
         {body, "r = 2", "has an ="},
         {body, "1,5*r", "has a comma outside a function"},
         {body, "sqrt(2 - r)", "the formula is not finite at r = 2.5"},
         {body, "log(r - 1)", "the formula is not finite at r = 0.99"},
         {body, "r < 1.5 ? -1 : 0", "the formula jumps near r = 1.5"},
         {"epsilon = 1", "", "uses epsilon, which these types leave at 0"},
         {"types", "from = 0\ntypes", "the formula is not finite at r = 0;"},
         {"types", "from = 2.5\ntypes", "`from` must be at least 0 and below the cutoff 2.5"},
         {"types", "parameters = { r = 1 }\ntypes", "parameters.r needs another name"},
         {"types", "sigma = 1\nparameters = { sigma = 2 }\ntypes", "give it once"},
         {"types", "table = 'u.txt'\ntypes", "formula and `table` exclude each other"},
         {lj_formula, "from = 1", "from needs a `formula` or a `table`"},
         {lj_formula, "parameters = { a = 1 }", "parameters needs a `formula`"},
         {"cutoff = 2.5", "", "a periodic box needs a cutoff for the formula"},
         {"cutoff = 2.5", "cutoff = 2.5\ntail_correction = true", "tail_correction with a formula or a table is not"}});
}

TEST_F(PairCurves, TablesFollowTheCurveThatTheySample) {
    write_table("", "{0} {1} {2}\n", 200);
    expect_curve("rows_200_with_forces", read_table(), lj_energy, lj_force, 2e-6);
    EXPECT_THAT(read_table().files, Contains(folder_ / "u.txt"));
    write_table("", "{0} {1}\n", 200);
    expect_curve("rows_200", read_table(), lj_energy, lj_force, 1e-4);
    write_table("", "{0} {1}\n", 1000);
    expect_curve("rows_1000", read_table(), lj_energy, lj_force);
    write_table("", "{0} {1} {2}\n", 500, 1.5);
    expect_curve("rows_500_uneven", read_table(), lj_energy, lj_force);
    write_table("", "{0:.6f} {1:.6f} {2:.6f}\n", 1701);
    expect_curve("rows_1701_six_decimals", read_table(), lj_energy, lj_force, 1e-5);
    EXPECT_THAT(read_table().notes, IsEmpty());
}

TEST_F(PairCurves, TablesAreReadAsProgramsWriteThem) {
    const std::vector<std::pair<std::string_view, std::string_view>> styles{
        {"# made by a script\nr U F\n0 inf nan\n", "{0}\t{1}\t{2} # a row\n\n"},
        {"A title\n\"r\",\"energy\",\"force\"\n", "{0}, {1},\"{2}\",\r\n"},
        {"#!/usr/bin/env plot\n#####\n#Careful!\n#0.7,1,2\n", "{0},{1},{2} #why?\n"},
        {"r;U\n", "{0};{1}\n"},
        {"# LAMMPS\nLJ_AA\nN 400\n\n", "{3} {0} {1} {2}\n"},
        {"LJ_AA\nN 400 R 0.8 2.5 FPRIME 0 0\n\n", "{3} 0 {1} {2}\n"}};
    for (const auto& [heading, row] : styles) {
        write_table(heading, row, 400);
        EXPECT_NEAR(Pair(read_table()).force(1), 24, 1e-4) << heading;
    }
}

TEST_F(PairCurves, ATableMayEndInZerosAfterAKink) {
    folder_.write("u.txt", "0 1\n0.25 0.5625\n0.5 0.25\n0.75 0.0625\n1 0\n1.25 0\n2.5 0\n");
    const RunSpec spec = read_table();
    EXPECT_NEAR(Pair(spec).force(0.9), 0.2, 1e-10);
    EXPECT_NEAR(spec.system.force_field.range(), 1, 1e-12);
}

TEST_F(PairCurves, ASquareWellIsRefusedHoweverItIsWritten) {
    for (const std::string formula : {"-1", "1e-3", "-1 + 0.1*r", "r < 1.5 ? -1 : 0", "r < 1.5 ? 2 : 1",
                                      "r < 1.2 ? 100*(1.2 - r)^2 - 1 : -1", "r^-50 - 1", "r < 1.5 ? r^-50 - 1 : 0",
                                      "1e4*(2.5 - r)^2 * step(2.2 - r) * (2.2 - r)^2 - step(r - 2.3)*(2.5 - r)*5"}) {
        EXPECT_THAT(testing::refusal([&] { read_with_cores("formula = '" + formula + "'"); }),
                    HasSubstr("the formula jumps near r = "))
            << formula;
    }
    const std::string shifted =
        edited(edited(curve_run, lj_formula, "formula = '-1'"), "[[type]]", "shift = true\n[[type]]");
    EXPECT_THAT(testing::refusal([&] { read(shifted); }), HasSubstr("the formula is -1 throughout"));

    const auto refusal_of = [&](const EnergyCurve& energy) {
        std::string text;
        for (int row = 100; row <= 250; ++row) text += fmt::format("{} {}\n", row / 100.0, energy(row / 100.0));
        folder_.write("u.txt", text);
        return testing::refusal([&] { read_table(); });
    };
    EXPECT_THAT(refusal_of([](double) { return -1.0; }), HasSubstr("jumps near r = 2.5, the cutoff"));
    EXPECT_THAT(refusal_of([](double r) { return r < 1.5 ? -1.0 : 0; }), HasSubstr("jumps near r = 1.5"));
    EXPECT_THAT(refusal_of([](double r) { return r < 1.5    ? -1
                                                 : r == 1.5 ? -0.5
                                                            : 0; }),
                HasSubstr("jumps near r = 1."));
    EXPECT_THAT(refusal_of([](double r) { return lj_energy(r) + (r < 1.8 ? 0.5 : 0); }),
                HasSubstr("jumps near r = 1.79"));
}

TEST_F(PairCurves, OrdinaryTruncationsAreKept) {
    for (const std::string keys : {"'4*(r^-12 - r^-6)'\ncutoff = 1.122462", "'4*(r^-12 - r^-6)'\ncutoff = 1.5", "'1/r'",
                                   "'(1 - exp(-2*(r - 1)))^2 - 1'", "'r < 2 ? 4*(r^-12 - r^-6) : 0'"}) {
        EXPECT_NO_THROW(read_with("formula = " + keys)) << keys;
    }
    EXPECT_NO_THROW(read_with_cores("formula = '-exp(-1.8*(r-1))/r'\ncutoff = 1.5"));

    // Zeros within the core and from the cutoff on, as scripts and LAMMPS's pair_write leave them.
    for (const char* row_format : {"{0} {1}\n", "{0} {1} {2}\n"}) {
        std::string text;
        for (int row = 80; row <= 250; ++row) {
            const double r = row / 100.0;
            const double share = row >= 110 && row < 250 ? 1 : 0;
            text += fmt::format(fmt::runtime(row_format), r, share * lj_energy(r), share * lj_force(r));
        }
        folder_.write("u.txt", text);
        const Pair pair(read_with_cores("table = 'u.txt'", "1.1"));
        EXPECT_NEAR(pair.force(1.105), lj_force(1.105), 1e-3);
        EXPECT_NEAR(pair.force(2.495), lj_force(2.495), 1e-5);
    }
    write_table("", "{0} {1:.3f}\n", 2000);  // rounding makes steps of its tail
    EXPECT_NO_THROW(read_table());
}

TEST_F(PairCurves, TheUnitsThatATableStatesAreConverted) {
    const std::string text =
        edited(edited(edited(curve_run, "reduced", "md"), "2.5", "0.25"), lj_formula, "table = 'u.txt'");
    const std::vector<std::tuple<std::string_view, std::string_view, double>> styles{
        {"# DATE: 2020-01-01 UNITS: real\nLJ\nN 400 R 0.8 2.5\n\n", "{3} {0} {1} {2}\n", 4.184},
        {"# UNITS: metal\n# i r energy force\nLJ_12\nN 400\n\n", "{3} {0} {1} {2}\n", 96.4853321},
        {"r (Å),U(r) [kcal/mol]\n", "{0},{1}\n", 4.184},
        {"Table 1\n# r/A  E/eV  F\n", "{0} {1} {2}\n", 96.4853321}};
    for (const auto& [heading, row, unit] : styles) {
        write_table(heading, row, 400);
        EXPECT_NEAR(Pair(read(text)).force(0.1) / (240 * unit), 1, 1e-5) << heading;
        EXPECT_NEAR(Pair(read_table()).force(1), 24, 1e-4) << heading;
    }
    write_table("r [nm]; U [kT]\n", "{0};{1}\n", 400);
    EXPECT_THAT(testing::refusal([&] { read(text); }), HasSubstr(R"(u.txt:1: the unit "kt" is not supported)"));
}

TEST_F(PairCurves, BadTablesAreRefused) {
    constexpr std::string_view table = "r U F\n1 3 2\n1.5 2 2\n2 1 2\n2.5 0 2\n";
    testing::expect_refusals(
        table,
        {{"2.5 0 2\n", "", R"(run.toml:13:1: the table "u.txt" runs from r = 1 to 2, so it does not cover the cutoff)"},
         {"1 3 2\n1.5 2 2", "1 3 -2\n1.5 2 -2\n1.75 1.5 -2", "u.txt:3: the forces contradict the energies"},
         {"2 1 2", "2 7 2", "u.txt:4: the forces contradict the energies"},
         {"2 1 2", "1.5 1 2", "u.txt:4:1: distances must rise"},
         {"1 3 2", "-1 3 2", "u.txt:2:1: the distance -1 is negative"},
         {"1 3 2", "l 3 2", "u.txt:2:1: the distance must be a finite number"},
         {"2 1 2", "2 nan 2", "u.txt:4:3: the energy must be a finite number"},
         {"1 3 2", "1,0;3,0;2,0", "write a decimal point"},
         {"1 3 2", "1,0 3 2", "write a decimal point"},
         {"2 1 2", "2 1", "u.txt:4: this row has 2 columns, but needs 3"},
         {"1 3 2", "#DIV/0!,3,2", R"(u.txt:2:1: a spreadsheet has written the error "#DIV/0!")"},
         {"2 1 2", "#N/A\t#N/A\t#N/A", "u.txt:4:1: a spreadsheet has written the error"},
         {"2 1 2", "\"#WERT!\";1;2", "u.txt:4:2: a spreadsheet has written the error"},
         {"2 1 2", "#####,1,2", "u.txt:4:1: a spreadsheet has written the error"},
         {table, "1,3,#NUM!\n2.5,0,#NUM!", "u.txt:1:5: a spreadsheet has written the error"},
         {table, "# r force\n1 3\n2.5 0", "u.txt:1: the columns must be distance, energy"},
         {"r U F", "r F(r) U(r)", "u.txt:1: the columns must be distance, energy and perhaps force"},
         {table, "# nothing", "u.txt: a table needs at least two rows"},
         {table, "A\nN 3\n1 1 3 2\n2 2.5 0 2", "u.txt:2: N is 3, but 2 rows follow"},
         {table, "A\nN 2\n1 1 3 2\n2 2.5 0 2\nB", "u.txt:5: the table has ended"},
         {table, "A\nN 4 BITMAP 1 3", "a BITMAP table is not supported"}},
        [&](std::string_view text) {
            folder_.write("u.txt", text);
            read_table();
        });
    EXPECT_THAT(testing::refusal([&] { read_with("table = 'lost.txt'"); }), HasSubstr("there is no file"));
}

}  // namespace
}  // namespace quadrel::md
