// The thermostat and the barostat as the reference engine has them, and the temperature and pressure of molecules.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "md/reference/reference_updaters.hpp"
#include "md/run/fixtures.hpp"

namespace quadrel::md {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using testing::crystal;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::parse;
using testing::stepper_for;
using ::testing::ThrowsMessage;
using testing::water;

/// Weighted samples.
class Moments {
public:
    void add(double value, double weight = 1) {
        weights_ += weight;
        values_ += weight * value;
        squares_ += weight * value * value;
    }
    [[nodiscard]] double mean() const { return values_ / weights_; }
    [[nodiscard]] double variance() const { return squares_ / weights_ - mean() * mean(); }

private:
    double weights_ = 0;
    double values_ = 0;
    double squares_ = 0;
};

std::string npt_stage(double temperature, const std::string& barostat) {
    return fmt::format(R"([[stage]]
steps = 100000
dt = 0.005
thermostat = {{ kind = "rescale", temperature = {}, time = 0.1 }}
barostat = {{ {} }}
)",
                       temperature, barostat);
}

void keep_first(std::size_t atoms, RunSpec& spec) {
    spec.system.types.resize(atoms);
    spec.system.masses.resize(atoms);
    spec.system.charges.resize(atoms);
    spec.state.positions.resize(atoms);
    spec.state.velocities.resize(atoms);
    remove_com_motion(spec.system.masses, spec.state.velocities);
}

TEST(Rescaling, GivesTheKineticEnergyItsCanonicalSpread) {
    RunSpec spec = parse(crystal(R"([[stage]]
steps = 100000
dt = 0.004
thermostat = { kind = "rescale", temperature = 1.5, time = 0.04 })",
                                 0.1, "cutoff = 2.5\nshift = true"));
    keep_first(8, spec);  // so few that 21 degrees of freedom are told from 22
    Stepper stepper = stepper_for(spec);
    Moments kinetic;
    while (stepper.step() < 200'000) {
        stepper.advance(10);
        kinetic.add(stepper.thermo().kinetic / 1.5);
    }
    EXPECT_NEAR(kinetic.mean(), 10.5, 0.15);  // both are four standard errors
    EXPECT_NEAR(kinetic.variance(), 10.5, 0.7);
}

TEST(Rescaling, RelaxesInItsTime) {
    RunSpec spec = parse(crystal(R"([[stage]]
steps = 100
dt = 0.01
thermostat = { kind = "rescale", temperature = 0, time = 0.5 })"));
    spec.system.force_field.set_pair(0, 0, {});
    EXPECT_EQ(Schedule(spec.stages).stage_after(0).stage.dynamics.updates.rescaling.value().every, 10);
    Stepper stepper = stepper_for(spec);
    stepper.advance(100);
    EXPECT_NEAR(stepper.thermo().temperature, std::exp(-2), 1e-12);
}

// With omega dt = 1, the kinetic energy on the step is three quarters of the potential energy.
TEST(Baths, HoldAndReportTheTemperatureOfThePositionsAtLongSteps) {
    for (const char* bath : {R"(kind = "langevin", friction = 5)", R"(kind = "rescale", time = 0.5)"}) {
        RunSpec spec = parse(crystal(fmt::format(R"([[restraint]]
atoms = "all"
stiffness = 100
[[stage]]
steps = 4000
dt = 0.1
thermostat = {{ {}, temperature = 2 }})",
                                                 bath)));
        spec.system.force_field.set_pair(0, 0, {});
        Stepper stepper = stepper_for(spec);
        stepper.advance(1000);
        Moments temperature;
        Moments springs;
        while (stepper.step() < 4000) {
            stepper.advance(1);
            temperature.add(stepper.thermo().temperature);
            springs.add(stepper.thermo().potential / (1.5 * 108));
        }
        EXPECT_NEAR(temperature.mean(), 2, 0.05) << bath;
        EXPECT_NEAR(springs.mean(), 2, 0.05) << bath;
    }
}

TEST(Baths, ActInAStageThatIsShorterThanTheirIntervalsUnlessItIsTheLast) {
    const std::string stage = R"([[stage]]
steps = 7
dt = 0.001
thermostat = { kind = "rescale", temperature = 2, time = 10 }
barostat = { pressure = 1 }
)";
    const Schedule schedule(parse(crystal(stage + stage)).stages);
    const Updates& first = schedule.dynamics_stages().front().stage.dynamics.updates;
    const Updates& last = schedule.dynamics_stages().back().stage.dynamics.updates;
    EXPECT_EQ(first.rescaling.value().every, 7);
    EXPECT_EQ(last.rescaling.value().every, 100);

    // A barostat's first trial opens its stage, so its interval need not shrink.
    EXPECT_EQ(first.barostat.value().every, 100);
    Stepper stepper = stepper_for(parse(crystal(stage + stage, 1, "cutoff = 2")));
    stepper.advance(6);
    EXPECT_EQ(stepper.engine().snapshot().modules.at("barostat/earliest_step"), std::vector{1.0});
}

TEST(Baths, NeitherLookingNorSplittingChangesABit) {
    const RunSpec spec = parse(crystal(npt_stage(1, "pressure = 0, every = 7"), 1, "cutoff = 2"));
    Stepper at_once = stepper_for(spec);
    at_once.advance(60);
    Stepper one_by_one = stepper_for(spec);
    while (one_by_one.thermo().step < 60) one_by_one.advance(1);
    EXPECT_NE(at_once.box().vectors, spec.system.box.vectors);
    EXPECT_EQ(at_once.engine().state().velocities, one_by_one.engine().state().velocities);
}

/// Has nothing but a box, whose energy goes as 1 / V^4, like r^-12 repulsion, plus a spring on its shape.
class Piston final : public testing::WrappedEngine {
public:
    explicit Piston(const RunSpec& spec)
        : WrappedEngine(spec), updaters_(spec.system), box_(spec.system.box), start_(box_.volume()) {}

    static constexpr double shape_stiffness = 400;
    [[nodiscard]] double repulsion(double volume) const { return repulsion_at_start * std::pow(start_ / volume, 4); }
    [[nodiscard]] double shape() const { return std::log(box_.vectors[2].z / box_.vectors[0].x); }

    void set_dynamics(const Dynamics& dynamics) override { updaters_.set_dynamics(dynamics); }
    void advance(std::int64_t steps) override {
        for (const std::int64_t end = step_ + steps; step_ < end;) {
            ++step_;
            ASSERT_TRUE(updaters_.update_box(*this));
        }
    }
    void scale_box(Vec3 factors) override {
        for (std::size_t axis = 0; axis < 3; ++axis) box_.vectors[axis][axis] *= factors[axis];
    }
    [[nodiscard]] const Box& box() const override { return box_; }
    [[nodiscard]] std::int64_t step() const override { return step_; }
    Measurement measure() override {
        const double push = 4 * repulsion(box_.volume());
        const double pull = shape_stiffness * shape();
        return {.virial = {Vec3{push + pull, 0, 0}, Vec3{0, push, 0}, Vec3{0, 0, push - pull}}};
    }

    double repulsion_at_start = 0;

private:
    ReferenceUpdaters updaters_;
    Box box_;
    double start_;
    std::int64_t step_ = 0;
};

TEST(Barostat, SamplesTheVolumeOfAnIdealGasOfRigidMolecules) {
    RunSpec spec = parse(water("tip4p-ew", npt_stage(300, "pressure = 500, every = 1")));
    spec.system.force_field.tail_correction = false;
    Stepper stepper = stepper_for<Piston>(spec);
    const double unit = md_units.boltzmann * 300 * md_units.pressure / 500;
    stepper.advance(2000);
    Moments volume;
    while (stepper.step() < 1'500'000) {
        stepper.advance(10);
        volume.add(stepper.box().volume() / unit);
    }
    EXPECT_NEAR(volume.mean(), 28, 0.35);  // N + 1; both are four standard errors
    EXPECT_NEAR(volume.variance(), 28, 2.5);
}

TEST(Barostat, SamplesTheVolumeAndTheShapeOfAStiffBody) {
    const RunSpec spec =
        parse(crystal(npt_stage(2, R"(pressure = 20, kind = "semi-isotropic", every = 1)"), 1, "cutoff = 1"));
    Stepper stepper = stepper_for<Piston>(spec);
    auto& piston = dynamic_cast<Piston&>(stepper.engine());
    piston.repulsion_at_start = 5 * 108;
    Moments volume;
    Moments shape;
    while (stepper.step() < 300'000) {
        stepper.advance(5);
        volume.add(stepper.box().volume());
        shape.add(piston.shape());
    }

    const auto enthalpy = [&](double v) { return piston.repulsion(v) + 20 * v - 2 * 108 * std::log(v); };
    Moments exact;
    for (int point = 0; point < 600; ++point) {
        const double v = 100 + 0.1 * point;
        exact.add(v, std::exp((enthalpy(128) - enthalpy(v)) / 2));
    }
    EXPECT_NEAR(volume.mean(), exact.mean(), 0.05 * std::sqrt(exact.variance()));
    EXPECT_NEAR(volume.variance() / exact.variance(), 1, 0.04);
    EXPECT_NEAR(shape.variance() * Piston::shape_stiffness / 2, 1, 0.15);
    EXPECT_EQ(stepper.box().vectors[0].x, stepper.box().vectors[1].y);
}

// Moves that were judged by differences of the truncated energy would give a pressure that is higher by 0.16.
TEST(Barostat, HoldsTheReportedPressureUnderAPlainCutoff) {
    const RunSpec spec = parse(crystal(npt_stage(2, "pressure = 1.5, every = 4"), 2));
    Stepper stepper = stepper_for(spec);
    stepper.advance(1000);
    Moments pressure;
    while (stepper.step() < 7000) {
        stepper.advance(4);
        pressure.add(stepper.thermo().pressure);
    }
    EXPECT_NEAR(pressure.mean(), 1.5, 0.06);
}

TEST(Barostat, WarnsAndThenStopsBeforeADodecahedronIsTooNarrow) {
    RunSpec spec = parse(crystal(npt_stage(1, "pressure = 10, every = 1")));
    keep_first(4, spec);
    spec.system.box.vectors = {Vec3{8, 0, 0}, Vec3{0, 8, 0}, Vec3{4, 4, 4 * std::numbers::sqrt2}};
    std::vector<std::string> lines;
    Stepper stepper(spec.system, spec.state, Schedule(spec.stages), make_reference_engine(spec.system, spec.state),
                    [&](const std::string& line) { lines.push_back(line); });
    EXPECT_THAT(
        [&] {
            while (stepper.step() < 1000) stepper.advance(1);
        },
        ThrowsMessage<BoxTooNarrow>(ContainsRegex(R"(faces are 5\.[78].*, 5\.[78].* and 5\.0.*cutoff is 2\.5)")));
    EXPECT_THAT(lines, ElementsAre(AllOf(HasSubstr("warning"), HasSubstr("and 5.2"))));
    EXPECT_GE(stepper.box().narrowest_period(), 5);
}

TEST(Barostat, GivesRestrainedChainsOneDensityWhereverTheFacesCutThem) {
    const auto volume_after_shift = [](Vec3 shift) {
        RunSpec spec = parse(crystal(npt_stage(1, "pressure = 0.5, every = 2"), 1, "cutoff = 2"));
        std::vector<Vec3>& positions = spec.state.positions;
        const Images images(spec.system.box);
        for (Vec3& position : positions) position = images.wrap(position + shift);
        for (const std::uint32_t id : {1, 2, 3, 53, 54, 55}) {
            spec.system.topology.bonds.push_back({{id - 1, id}, 100, 1.1});
            spec.system.topology.restraints.push_back({{id}, 50, positions[id]});
        }
        Stepper stepper = stepper_for(spec);
        EXPECT_EQ(stepper.energy().terms.at("restraint"), 0);
        stepper.advance(200);
        EXPECT_GT(stepper.module_states().at("barostat/accepted").front(), 10);
        return stepper.thermo().volume;
    };
    EXPECT_NEAR(volume_after_shift({-0.4, -0.4, -0.4}) / volume_after_shift({1, 1, 1}), 1, 1e-9);
}

TEST(Pressure, OfRigidMoleculesIsTheirCentresMotionLessTheSlopeOfTheEnergy) {
    RunSpec spec = parse(water("tip4p-ew", ""));
    spec.system.topology.restraints.push_back({{1}, 1000, spec.state.positions[1] + Vec3{0.1, 0, 0.05}});
    Stepper stepper = stepper_for(spec);
    const Thermo row = stepper.thermo();
    EXPECT_NEAR(trace(stepper.pressure_tensor()) / 3, row.pressure, 1e-6);

    double twice_kinetic = 0;
    for (std::size_t oxygen = 0; oxygen < spec.system.size(); oxygen += 4) {
        Vec3 momentum;
        double mass = 0;
        for (std::size_t id = oxygen; id < oxygen + 3; ++id) {
            momentum += spec.system.masses[id] * spec.state.velocities[id];
            mass += spec.system.masses[id];
        }
        twice_kinetic += dot(momentum, momentum) / mass;
    }
    constexpr double strain = 1e-7;
    stepper.engine().scale_box((1 + strain) * Vec3{1, 1, 1});
    const double slope = (stepper.thermo().potential - row.potential) / strain;
    EXPECT_NEAR(row.pressure, md_units.pressure * (twice_kinetic - slope) / (3 * row.volume), 0.1);
}

// With the velocities on the step, it would be lower by (omega dt / 2)^2 / 3, which is 12%.
TEST(Pressure, OfAGasOfStiffDumbbellsIsIdeal) {
    RunSpec spec = parse(crystal(R"([[stage]]
steps = 1
dt = 0.06
thermostat = { kind = "langevin", temperature = 0.1, friction = 2 })",
                                 0.1));
    spec.system.force_field.pairs.assign(1, {});
    for (std::uint32_t id = 0; id < spec.system.size(); id += 2) {
        spec.system.topology.bonds.push_back({{id, id + 1}, 200, 0.1});
        spec.state.positions[id + 1] = spec.state.positions[id] + Vec3{0.1, 0, 0};
    }
    Stepper stepper = stepper_for(spec);
    stepper.advance(100);
    Moments pressure;
    while (stepper.step() < 10000) {
        stepper.advance(1);
        pressure.add(stepper.thermo().pressure);
    }
    EXPECT_NEAR(pressure.mean() * stepper.box().volume() / (54 * 0.1), 1, 0.03);
}

TEST(Temperature, CountsNeitherSitesNorFrozenAtomsNorConstraints) {
    const auto freedoms = [](const std::string& system_keys) {
        const RunSpec spec = parse(water("tip4p-ew", "", system_keys));
        Stepper stepper = stepper_for(spec);
        stepper.begin();
        EXPECT_NEAR(stepper.thermo().temperature, 300, 1e-6) << system_keys;
        return stepper.degrees_of_freedom();
    };
    EXPECT_EQ(freedoms(""), 27 * 6 - 3);
    EXPECT_EQ(freedoms(R"(frozen = "resid 1:20")"), 7 * 6);
    EXPECT_EQ(freedoms(R"(frozen = "name O")"), 27 * 3);  // each can only turn
}

TEST(Temperature, IsZeroIfNothingCanMove) {
    RunSpec spec = parse(crystal("", 0));
    std::ranges::fill(spec.system.masses, 0);
    EXPECT_EQ(stepper_for(spec).thermo().temperature, 0);
}

TEST(Constraints, AreAppliedBeforeTheFirstStepButNotForTheEnergy) {
    RunSpec spec = parse(water("tip3p", ""));
    spec.state.positions[1] += 0.1 * (spec.state.positions[1] - spec.state.positions[0]);
    Stepper stepper = stepper_for(spec);
    const auto bond = [&] {
        const State state = stepper.engine().state();
        return norm(state.positions[1] - state.positions[0]);
    };
    stepper.energy();
    EXPECT_NEAR(bond(), 1.1 * 0.09572, 1e-9);
    stepper.advance(0);
    EXPECT_NEAR(bond(), 0.09572, 1e-9);
}

}  // namespace
}  // namespace quadrel::md
