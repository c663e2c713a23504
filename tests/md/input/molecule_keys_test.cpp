#include <numeric>

#include "run_file_fixture.hpp"

namespace quadrel::md {
namespace {

using ::testing::Contains;
using ::testing::DoubleNear;
using testing::edited;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::IsAt;
using ::testing::IsEmpty;
using ::testing::Pointwise;

using Ids = std::vector<std::uint32_t>;

/// H2C=O and a water.
constexpr std::string_view two_molecules = R"(units = real
7 atoms
5 bonds
2 angles
3 atom types
3 bond types
2 angle types
0 30 xlo xhi
0 30 ylo yhi
0 30 zlo zhi
Atom Type Labels
1 C
2 OX
3 HX
Masses
1 12
2 16
3 1
Pair Coeffs # lj/cut
1 0.1 3
2 0.2 3
3 0 0
Bond Coeffs # harmonic
1 500 1.2
2 300 1.1
3 450 1.0
Angle Coeffs # harmonic
1 35 120
2 55 90
Atoms # full
1 1 C 0.5 5 5 5
2 1 OX -0.5 6.2 5 5
3 1 HX 0 4.4 6 5
4 1 HX 0 4.4 4 5
5 8 OX -0.8 9 9 9
6 8 HX 0.4 10 9 9
7 8 HX 0.4 9 10 9
Bonds
1 1 1 2
2 2 1 3
3 2 1 4
4 3 5 6
5 3 5 7
Angles
1 1 3 1 4
2 2 6 5 7
)";

constexpr std::string_view molecule_run = R"(units = "md"
seed = 1
[system]
file = "two.data"
# system
[forces]
cutoff = 0.9
coulomb = "pme"
[[stage]]
minimize = { max_force = 10, max_iterations = 50 }
[[stage]]
steps = 100
dt = 0.0005
thermostat = { kind = "rescale", temperature = 300, time = 0.5 }
barostat = { pressure = -2, kind = "semi-isotropic", every = 7 }
)";

constexpr std::string_view water_box = R"(units = "md"
seed = 1
[system]
water = { model = "tip3p", molecules = 300 }
)";

class MoleculeKeys : public RunFileFixture {
protected:
    MoleculeKeys() { folder_.write("two.data", two_molecules); }

    /// With more lines in [system], and no stage.
    RunSpec read_with(std::string_view lines) {
        return read(edited(molecule_run.substr(0, molecule_run.find("[[stage]]")), "# system", lines));
    }

    Ids select(const std::string& text) {
        const RunSpec spec = read_with("[[restraint]]\nstiffness = 1\natoms = '" + text + "'");
        Ids ids;
        for (const Restraint& restraint : spec.system.topology.restraints) ids.push_back(restraint.atoms[0] + 1);
        return ids;
    }
};

std::vector<double> lengths_of(const std::vector<Constraint>& constraints) {
    std::vector<double> lengths(constraints.size());
    std::ranges::transform(constraints, lengths.begin(), &Constraint::length);
    return lengths;
}

auto are_near(const std::vector<double>& expected) {
    return Pointwise(DoubleNear(1e-12), expected);
}

TEST_F(MoleculeKeys, ConstraintsReplaceBondsToHydrogenAndTheAngleOfWaterAlone) {
    EXPECT_THAT(read_with("").system.topology.constraints, IsEmpty());

    const Topology topology = read_with("constraints = 'h-bonds'").system.topology;
    EXPECT_THAT(lengths_of(topology.constraints), are_near({0.11, 0.11, 0.1, 0.1, std::sqrt(0.02)}));
    ASSERT_EQ(topology.bonds.size(), 1);
    EXPECT_THAT(topology.bonds[0].atoms, ElementsAre(0, 1));
    ASSERT_EQ(topology.angles.size(), 1);
    EXPECT_THAT(topology.angles[0].atoms, ElementsAre(2, 0, 3));
}

TEST_F(MoleculeKeys, HydrogensTakeTheirMassFromTheirPartnersExceptInRigidWater) {
    EXPECT_THAT(read_with("hydrogen_mass = 3").system.masses, ElementsAre(8, 16, 3, 3, 12, 3, 3));
    EXPECT_THAT(read_with("hydrogen_mass = 3\nconstraints = 'h-bonds'").system.masses,
                ElementsAre(8, 16, 3, 3, 16, 1, 1));
}

TEST_F(MoleculeKeys, HeavyHydrogensAllowALongerStep) {
    const std::string held = edited(edited(water_box, "}", "}\nconstraints = 'none'"), "tip3p", "spce");
    EXPECT_THAT(read(held + "[[stage]]\nsteps = 1\ndt = 0.002").notes, ElementsAre(HasSubstr("looks too long")));
    EXPECT_THAT(read(held + "hydrogen_mass = 4\n[[stage]]\nsteps = 1\ndt = 0.002").notes, IsEmpty());
}

TEST_F(MoleculeKeys, FrozenAtomsHaveNoMassNoVelocityAndNoConstraintsAmongThem) {
    const RunSpec spec = read_with("frozen = 'water or atom 1'\nconstraints = 'h-bonds'\ntemperature = 300");
    EXPECT_THAT(spec.system.masses, ElementsAre(0, 16, 1, 1, 0, 0, 0));
    EXPECT_THAT(lengths_of(spec.system.topology.constraints), are_near({0.11, 0.11}));
    for (std::size_t id = 0; id < spec.system.size(); ++id) {
        EXPECT_EQ(norm(spec.state.velocities[id]) == 0, spec.system.masses[id] == 0) << id;
    }
}

TEST_F(MoleculeKeys, EachCopyIsRestrainedWhereItStarts) {
    const RunSpec spec = read_with("replicate = [2, 1, 1]\n[[restraint]]\natoms = 'type C'\nstiffness = 250");
    const std::vector<Restraint>& restraints = spec.system.topology.restraints;
    ASSERT_EQ(restraints.size(), 2);
    EXPECT_THAT(restraints[0].position, IsAt(0.5, 0.5, 0.5));
    EXPECT_THAT(restraints[1].position, IsAt(3.5, 0.5, 0.5));
    EXPECT_EQ(restraints[1].stiffness, 250);
}

TEST_F(MoleculeKeys, SelectsAtoms) {
    const std::vector<std::pair<std::string, Ids>> selections{
        {"all", {1, 2, 3, 4, 5, 6, 7}},
        {"atom 1, 3:4 6-9", {1, 3, 4, 6, 7}},
        {"resid 8", {5, 6, 7}},
        {"NAME c o*", {1, 2, 5}},
        {"resname MOL and not hydrogen and not water", {1, 2}},
        {"type C or water and hydrogen", {1, 6, 7}},
        {"(type C or water)and not(hydrogen)", {1, 5}},
    };
    for (const auto& [text, ids] : selections) EXPECT_EQ(select(text), ids) << text;
}

TEST_F(MoleculeKeys, NamesTheFaultInASelection) {
    const std::vector<std::pair<std::string, std::string>> faults{
        {"protein", R"(restraint.atoms = "protein" selects no atom)"},
        {"waters", R"(has "waters" where it needs one of these words: all)"},
        {"water hydrogen", R"(where it needs "and" or "or")"},
        {"(water", "ends where it needs a closing bracket"},
        {"name", "ends where it needs a value"},
        {"atom 5:2", "a range such as 5:20"},
        {std::string(40, '('), "is nested over 32 deep"},
    };
    for (const auto& fault : faults) {
        EXPECT_THAT(testing::refusal([&] { select(fault.first); }), HasSubstr(fault.second));
    }
}

TEST_F(MoleculeKeys, ABoxOfWaterHasItsDensityAndLiesOnItsConstraints) {
    for (const char* model : {"TIP3P", "spce", "tip4p-ew", "tip4p/2005", "opc"}) {
        const RunSpec spec = read(edited(edited(water_box, "tip3p", model), "300", "300, density = 0.9"));
        const System& system = spec.system;
        const double grams = std::accumulate(system.masses.begin(), system.masses.end(), 0.0) / 6.02214076e23;
        EXPECT_NEAR(grams / (system.box.volume() * 1e-21), 0.9, 1e-12) << model;
        EXPECT_NEAR(std::accumulate(system.charges.begin(), system.charges.end(), 0.0), 0, 1e-12) << model;
        EXPECT_EQ(system.force_field.coulomb.method, CoulombMethod::pme);
        EXPECT_EQ(system.size() - system.topology.sites.size(), 900);
        ASSERT_EQ(system.topology.constraints.size(), 900);
        for (const auto& [atoms, length] : system.topology.constraints) {
            ASSERT_NEAR(norm(spec.state.positions[atoms[0]] - spec.state.positions[atoms[1]]), length, 1e-12) << model;
        }
    }
}

TEST_F(MoleculeKeys, WaterModelsHaveTheirPublishedDipoles) {
    constexpr double debye = 0.020819434;  // e nm
    const std::vector<std::pair<std::string_view, double>> dipoles{
        {"tip3p", 2.35}, {"spc/e", 2.35}, {"tip4p-ew", 2.32}, {"tip4p/2005", 2.305}, {"opc", 2.48}};
    for (const auto& [model, published] : dipoles) {
        const RunSpec spec = read(edited(water_box, "tip3p", model));
        Vec3 dipole;
        for (std::size_t id = 0; id < spec.system.size() / 300; ++id) {
            dipole += spec.system.charges[id] * spec.state.positions[id];
        }
        EXPECT_NEAR(norm(dipole) / debye, published, 0.005) << model;
    }
}

TEST_F(MoleculeKeys, NamesTheFaultInABoxOfWater) {
    expect_refusals(water_box, {
                                   {"tip3p", "tip5p", R"(the water model "tip5p" is not supported)"},
                                   {"\"md\"", "'reduced'", R"(system.water needs units = "md")"},
                                   {"300", "0", "system.water.molecules must be at least 1"},
                                   {"300", "1e12", "the system is too large"},
                                   {"300", "20", "the cutoff 0.9 is over half the box"},
                                   {"300", "300, density = 997", "is in g/cm^3"},
                                   {"molecules", "molecule", R"(did you mean "molecules"?)"},
                               });
}

TEST_F(MoleculeKeys, TheToleranceOfPmeIsTheRunFilesOrElseTheNearestToTheInputs) {
    const auto tolerance = [](const RunSpec& spec) { return spec.system.force_field.coulomb.tolerance; };
    EXPECT_EQ(tolerance(read(molecule_run)), 5e-4);

    folder_.write("in.two",
                  "units real\nbond_style harmonic\nangle_style harmonic\npair_style lj/cut/coul/long 9\n"
                  "read_data two.data\nkspace_style ewald 1e-10");
    const std::string from_input = edited(molecule_run, "two.data", "in.two");
    EXPECT_EQ(tolerance(read(from_input)), 1e-6);
    EXPECT_THAT(read(from_input).notes, Contains(HasSubstr("in.two:6: PME aims at 1e-06")));
    EXPECT_EQ(tolerance(read(edited(from_input, "[forces]", "[forces]\ntolerance = 2e-5"))), 2e-5);
    EXPECT_THAT(read(edited(molecule_run, "\"pme\"", "'plain'\ntolerance = 1e-4")).notes,
                Contains(HasSubstr("this tolerance is not used")));
}

TEST_F(MoleculeKeys, AStageHasOnlyWhatItNames) {
    const std::vector<Stage> stages = read(std::string(molecule_run) + "[[stage]]\nsteps = 5\ndt = 0.0005").stages;
    ASSERT_EQ(stages.size(), 3);
    EXPECT_EQ(stages[0].steps, 0);
    EXPECT_EQ(stages[0].minimize.value().max_force, 10);
    EXPECT_EQ(stages[0].minimize.value().max_iterations, 50);

    EXPECT_EQ(stages[1].rescaling.value().time, 0.5);
    const Barostat barostat = stages[1].barostat.value();
    EXPECT_EQ(barostat.pressure, -2);
    EXPECT_EQ(barostat.temperature, 300);
    EXPECT_EQ(barostat.every, 7);
    EXPECT_EQ(barostat.coupling, Coupling::semi_isotropic);

    EXPECT_FALSE(stages[2].minimize || stages[2].rescaling || stages[2].barostat || stages[2].dynamics.thermostat);
}

TEST_F(MoleculeKeys, NamesThePlaceAndCauseOfAFault) {
    expect_refusals(
        molecule_run,
        {
            {"# system", "constraints = 'hbond'",
             R"(run.toml:5:1: system.constraints must be "none", "h-bonds" or "all-bonds")"},
            {"# system", "hydrogen_mass = 0", "system.hydrogen_mass must be positive"},
            {"# system", "hydrogen_mass = 8", "it leaves atom 1 (C of MOL 1) with a mass of -2"},
            {"# system", "frozen = [1, 2]", "system.frozen must be"},
            {"# system", "frozen = 'all'", "has nothing to move: every atom is frozen"},
            {"# system", "frozen = 'water'", "a barostat with frozen atoms is not supported"},
            {"# system", "periodic = [true, true, false]", "PME needs a box that is periodic along all three axes"},
            {"# system", "[[restraint]]\natoms = 'all'", R"(restraint needs the key "stiffness")"},
            {"# system", "[[restraint]]\natoms = 'all'\nstiffness = -1", "must be zero or positive"},
            {"# system", "[field]\ngravity = [0, 0, 1]", "a barostat with a field is not supported"},
            {"coulomb = \"pme\"", "", "the atoms carry charges, so [forces] must set `coulomb`"},
            {"[forces]", "[forces]\ntolerance = 0.01", "forces.tolerance must be from 1e-06 to 0.001, not 0.01"},
            {"[forces]", "[forces]\ntolerance = 1e-7", "forces.tolerance must be from 1e-06 to 0.001"},
            {"[forces]", "[forces]\ndielectric = 80", "dielectric applies only to"},
            {"max_force = 10", "max_force = 0", "max_force must be positive"},
            {"max_force = 10,", "", R"(needs the key "max_force")"},
            {"= 50 }", "= 0 }", "max_iterations must be at least 1"},
            {"= 50 }", "= 50 }\nsteps = 10", "run.toml:11:1: stage.steps does not go with `minimize`"},
            {"time = 0.5", "time = 0", "time must be positive"},
            {"time = 0.5", "friction = 1", R"(is not for kind = "rescale", which takes `time`)"},
            {"temperature = 300", "temperature = 0", "needs a thermostat in the same stage"},
            {"thermostat =", "#", "run.toml:15:1: stage.barostat needs a thermostat in the same stage"},
            {"every = 7", "temperature = 310", R"(unknown key "temperature" in barostat)"},
            {"every = 7", "every = 0", "every must be at least 1"},
            {"semi-isotropic", "triclinic", R"("triclinic" is not supported)"},
            {"pressure = -2,", "", R"(needs the key "pressure")"},
            {"pressure = -2", "pressure = nan", "pressure must be finite"},
        });
    expect_refusals(std::string(water_box) + "[[stage]]\nsteps = 1\ndt = 0.001",
                    {{"dt", "integrator = 'euler'\ndt", R"(must be "verlet" with constraints)"}});
}

}  // namespace
}  // namespace quadrel::md
