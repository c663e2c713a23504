#include "md/protocol/stepper.hpp"

#include <gmock/gmock.h>

#include <limits>
#include <numbers>

#include "md/input/bench_cases.hpp"
#include "md/run/fixtures.hpp"

namespace quadrel::md {
namespace {

using testing::crystal;
using ::testing::HasSubstr;
using testing::parse;
using testing::stepper_for;
using ::testing::ThrowsMessage;

constexpr const char* three_stages = R"(
[[stage]]
steps = 5
dt = 0.001
thermostat = { kind = "langevin", temperature = 1, friction = 1 }
[[stage]]
steps = 7
dt = 0.002
thermostat = { kind = "langevin", temperature = 1, friction = 1 }
remove_drift_every = 3
[[stage]]
steps = 4
dt = 0.004
)";

Stage stage(std::int64_t steps, double dt) {
    Stage result;
    result.steps = steps;
    result.dynamics.dt = dt;
    return result;
}

TEST(Schedule, FindsTheNextMultiple) {
    EXPECT_EQ(next_multiple(0, 10), 10);
    EXPECT_EQ(next_multiple(19, 10), 20);
    EXPECT_EQ(next_multiple(20, 10), 30);
    EXPECT_EQ(next_multiple(5, 0), never);
    EXPECT_EQ(next_multiple(never - 1, never - 2), never);
}

TEST(Schedule, TimeRunsOnAcrossStagesAndSkipsEmptyOnes) {
    const Schedule schedule({stage(10'000'000'000, 0.1), stage(0, 7), stage(10, 0.5)});
    EXPECT_EQ(schedule.last_step(), 10'000'000'010);
    EXPECT_EQ(schedule.time_at(10'000'000'000), 1e9);
    EXPECT_EQ(schedule.time_at(10'000'000'010), 1e9 + 5);
    EXPECT_EQ(schedule.stage_after(10'000'000'000).stage.dynamics.dt, 0.5);
}

TEST(Schedule, RefusesStepsThatOverflow) {
    EXPECT_THROW(Schedule({stage(never / 2 + 1, 1), stage(never / 2 + 1, 1)}), InputError);
}

struct Diary : testing::WrappedEngine {
    using WrappedEngine::WrappedEngine;

    void set_dynamics(const Dynamics& dynamics) override {
        calls += fmt::format("dt={} ", dynamics.dt);
        WrappedEngine::set_dynamics(dynamics);
    }
    void advance(std::int64_t steps) override {
        calls += fmt::format("{} ", steps);
        WrappedEngine::advance(steps);
    }

    std::string calls;
};

TEST(Stepper, SetsEachStageOnceAndBreaksOnlyWhereItMust) {
    const RunSpec spec = parse(crystal(three_stages));
    Stepper stepper = stepper_for<Diary>(spec);
    stepper.advance(2);
    stepper.advance(98);
    EXPECT_EQ(dynamic_cast<Diary&>(stepper.engine()).calls, "dt=0.001 2 3 dt=0.002 7 dt=0.004 88 ");
}

TEST(Stepper, SplittingTheStepsChangesNoBit) {
    const RunSpec spec = parse(crystal(three_stages));
    Stepper at_once = stepper_for(spec);
    at_once.advance(16);
    Stepper one_by_one = stepper_for(spec);
    while (one_by_one.thermo().step < 16) one_by_one.advance(1);
    EXPECT_EQ(at_once.engine().state().velocities, one_by_one.engine().state().velocities);
}

TEST(Stepper, MomentumIsFreeOnlyUnderAThermostatWithNoDriftRemoval) {
    const RunSpec spec = parse(crystal(three_stages));
    Stepper stepper = stepper_for(spec);
    for (const auto& [step, freedoms] : {std::pair{0, 321}, {5, 324}, {6, 321}, {16, 321}}) {
        stepper.advance(step - stepper.step());
        const Thermo row = stepper.thermo();
        EXPECT_NEAR(2 * row.kinetic / row.temperature, freedoms, 1e-9) << "step " << step;
    }
}

TEST(Stepper, TheTailEntersEnergyAndPressureButNotTheVirial) {
    const RunSpec cut = parse(crystal(""));
    const RunSpec corrected = parse(crystal("", 1, "cutoff = 2.5\ntail_correction = true"));
    Stepper without = stepper_for(cut);
    Stepper with = stepper_for(corrected);
    // The textbook terms at this density and cutoff, to within the two ways of counting pairs.
    EXPECT_NEAR((with.thermo().potential - without.thermo().potential) / 108, -0.452, 0.005);
    EXPECT_NEAR(with.thermo().pressure - without.thermo().pressure, -0.762, 0.008);
    EXPECT_EQ(with.energy().total, with.thermo().potential);
    EXPECT_EQ(with.energy().virial, without.energy().virial);
}

TEST(Stepper, AnIdealGasHasItsPressureInBar) {
    RunSpec spec = parse(crystal(""));
    spec.system.force_field.set_pair(0, 0, {});
    spec.system.units = md_units;
    const Thermo row = stepper_for(spec).thermo();
    const double pascals = 107 * 1.380649e-23 * row.temperature / (row.volume * 1e-27);
    EXPECT_NEAR(row.pressure / (pascals / 1e5), 1, 1e-12);
}

TEST(Stepper, WithNoBoxVolumeAndPressureAreZero) {
    RunSpec spec = parse(crystal(""));
    spec.system.box = {};
    const Thermo row = stepper_for(spec).thermo();
    EXPECT_EQ(row.volume, 0);
    EXPECT_EQ(row.pressure, 0);
}

struct Overflowing : testing::WrappedEngine {
    using WrappedEngine::WrappedEngine;
    Measurement measure() override { return {.kinetic = std::numeric_limits<double>::infinity()}; }
};

TEST(Stepper, NamesWhatIsNotFinite) {
    const RunSpec spec = parse(crystal(""));
    EXPECT_THAT([&] { stepper_for<Overflowing>(spec).thermo(); },
                ThrowsMessage<RunError>(HasSubstr("kinetic energy is not finite at step 0")));
}

TEST(Stepper, RefusesStepsThatItCannotTake) {
    EXPECT_THROW(stepper_for(parse(crystal(""))).advance(1), InputError);
    EXPECT_THROW(stepper_for(parse(crystal(three_stages))).advance(-1), InputError);
}

TEST(BenchCases, Lj64kIsTheStandardMelt) {
    const RunSpec spec = read_bench_subject("lj64k");
    EXPECT_EQ(spec.system.size(), 64'000);
    EXPECT_NEAR(64'000 / spec.system.box.volume(), 0.8442, 1e-12);
    EXPECT_NEAR(2 * kinetic_energy(spec.system.masses, spec.state.velocities) / (3 * 64'000 - 3), 1.44, 1e-9);
    EXPECT_EQ(spec.system.force_field.range(), 2.5);
    EXPECT_EQ(spec.stages.at(0).dynamics.dt, 0.005);
    EXPECT_FALSE(spec.stages.at(0).dynamics.thermostat);
}

TEST(BenchCases, Collide64kIsTheMeltWithCores) {
    const System system = read_bench_subject("collide64k").system;
    EXPECT_EQ(system.diameters, std::vector<double>(64'000, 1));
    EXPECT_EQ(system.force_field.range(), 2.5);
}

TEST(BenchCases, Hs1mHasCoresAndNoForces) {
    const RunSpec spec = read_bench_subject("hs1m");
    EXPECT_EQ(spec.system.diameters, std::vector<double>(1 << 20, 1));
    EXPECT_NEAR((1 << 20) * std::numbers::pi / 6 / spec.system.box.volume(), 0.3, 1e-12);
    EXPECT_EQ(spec.system.force_field.range(), 0);
    EXPECT_EQ(spec.stages.at(0).dynamics.dt, 0.01);
}

}  // namespace
}  // namespace quadrel::md
