#include "md/tools/verify/verifier.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "md/run/fixtures.hpp"

namespace quadrel::md {
namespace {

using ::testing::Contains;
using testing::crystal;
using ::testing::ElementsAre;
using testing::hard_spheres;
using ::testing::IsEmpty;
using ::testing::StartsWith;
using testing::WrappedEngine;

constexpr const char* one_stage = "[[stage]]\nsteps = 1000\ndt = 0.005\n";

/// What fails, as "quantity at step", when an `Engine` runs the system of `text`.
template <typename Engine>
std::vector<std::string> failures(Precision precision, const std::string& text = crystal(one_stage)) {
    const RunSpec spec = parse_run_file(text, "run.toml");
    Stepper candidate = testing::stepper_for<Engine>(spec);
    std::vector<std::string> failed;
    for (const Comparison& one : compare_with_reference(candidate, spec.state, precision)) {
        if (!one.passed()) failed.push_back(fmt::format("{} at {}", one.quantity, one.step));
    }
    return failed;
}

/// Has the errors of single precision: its atoms are a little out of place.
struct Rounded : WrappedEngine {
    explicit Rounded(const RunSpec& spec) : WrappedEngine(rounded(spec)) {}

    static RunSpec rounded(RunSpec spec) {
        for (Vec3& r : spec.state.positions) r = {float(r.x), float(r.y), float(r.z)};
        return spec;
    }
};

constexpr const char* molecular_stages = R"([[restraint]]
atoms = "resid 1"
stiffness = 1000
[[stage]]
minimize = { max_force = 1000 }
[[stage]]
steps = 100
dt = 0.001
thermostat = { kind = "rescale", temperature = 300, time = 0.02 }
barostat = { pressure = 1, every = 4 })";

TEST(Verifier, FollowsMoleculesThroughAMinimizationAndABarostat) {
    EXPECT_THAT(failures<WrappedEngine>(Precision::fp64, testing::water("opc", molecular_stages)), IsEmpty());
}

struct StifferBonds : WrappedEngine {
    using WrappedEngine::WrappedEngine;

    Measurement measure() override {
        Measurement sums = WrappedEngine::measure();
        sums.bonded.bond *= 1.01;
        return sums;
    }
};

TEST(Verifier, NamesTheBondedTermThatIsWrong) {
    const std::string flexible = testing::water("tip3p", molecular_stages, R"(constraints = "none")");
    EXPECT_THAT(failures<StifferBonds>(Precision::mixed, flexible),
                ElementsAre("bond energy at 0", "bond energy at 100"));
}

TEST(Verifier, AllowsRoundOffInAPerfectLatticeAtRest) {
    EXPECT_THAT(failures<Rounded>(Precision::mixed, crystal(one_stage, 0)), IsEmpty());
    EXPECT_THAT(failures<Rounded>(Precision::fp64, crystal(one_stage, 0)), Contains("forces at 0"));
}

TEST(Verifier, AllowsRoundOffInAnEnergyThatCancels) {
    // With nearest neighbours only, at a distance of sigma, the energy is zero.
    const std::string unlike = "[[pair]]\ntypes = [\"A\", \"A\"]\nepsilon = 1.0\nsigma = ";
    const double spacing = std::cbrt(4 / 0.8442) / std::sqrt(2);
    EXPECT_THAT(failures<Rounded>(Precision::mixed, crystal(fmt::format("{}{}", unlike, spacing), 0, "cutoff = 1.4")),
                IsEmpty());
}

TEST(Verifier, AllowsPairsOnTheCutoffToFallEitherWay) {
    const std::string on_second_shell = fmt::format("cutoff = {}", std::cbrt(4 / 0.8442));
    EXPECT_THAT(failures<Rounded>(Precision::mixed, crystal(one_stage, 0, on_second_shell)), IsEmpty());
}

struct LateFault : WrappedEngine {
    using WrappedEngine::WrappedEngine;

    /// As if, once the lists are old, one atom missed a pair near the cutoff.
    std::vector<Vec3> forces() override {
        std::vector<Vec3> result = WrappedEngine::forces();
        if (step() > 50) result[17].x += 0.04;
        return result;
    }
};

TEST(Verifier, FindsOneMissedPairLateInTheRun) {
    EXPECT_THAT(failures<LateFault>(Precision::fp64), ElementsAre("forces at 100", "force on the worst atom at 100"));
}

struct WrongSums : WrappedEngine {
    using WrappedEngine::WrappedEngine;

    Measurement measure() override {
        Measurement sums = WrappedEngine::measure();
        sums.lennard_jones *= 1.001;
        sums.coulomb = 1e-3;
        sums.virial[0].y = std::numeric_limits<double>::quiet_NaN();
        return sums;
    }
};

TEST(Verifier, FindsWrongSums) {
    EXPECT_THAT(failures<WrongSums>(Precision::mixed, crystal("")),
                ElementsAre("lj energy at 0", "coulomb energy at 0", "virial at 0"));
}

struct WrongCoulombSums : WrappedEngine {
    using WrappedEngine::WrappedEngine;

    Measurement measure() override {
        Measurement sums = WrappedEngine::measure();
        sums.coulomb *= 1.02;
        for (std::size_t axis = 0; axis < 3; ++axis)
            sums.virial[axis][axis] += 3 * 0.02 * sums.coulomb;  // its limit is three times the energy's
        return sums;
    }
};

TEST(Verifier, WhatTheCutoffOfPmeCostsExcusesNoOtherError) {
    const std::string text = R"(units = "md"
seed = 7
forces.cutoff = 0.45
system.water = { model = "tip3p", molecules = 27 }
stage = [{ minimize = { max_force = 500 } }])";
    EXPECT_THAT(failures<WrappedEngine>(Precision::fp64, text), IsEmpty());
    const std::vector<std::string> failed = failures<WrongCoulombSums>(Precision::fp64, text);
    EXPECT_THAT(failed, Contains("coulomb energy at 0"));
    EXPECT_THAT(failed, Contains("virial at 0"));
}

struct WrongTimeStep : WrappedEngine {
    using WrappedEngine::WrappedEngine;

    void set_dynamics(const Dynamics& dynamics) override {
        Dynamics wrong = dynamics;
        wrong.dt *= 1.02;
        WrappedEngine::set_dynamics(wrong);
    }
};

TEST(Verifier, FindsWrongMotion) {
    EXPECT_THAT(failures<WrongTimeStep>(Precision::mixed), ElementsAre("positions at 10", "velocities at 10"));
}

/// Starts one part in 10^15 away from the reference, as any device soon is.
struct Nudged : WrappedEngine {
    explicit Nudged(const RunSpec& spec) : WrappedEngine(nudged(spec)) {}

    static RunSpec nudged(RunSpec spec) {
        for (Vec3& velocity : spec.state.velocities) velocity.x *= 1 + 1e-15;
        return spec;
    }
};

TEST(Verifier, StopsBeforeChaosPartsHardSpheresHoweverLongTheStep) {
    for (const double dt : {0.01, 0.3, 5.0}) {
        const std::string text = hard_spheres(2, fmt::format("stage = [{{ steps = 12, dt = {} }}]", dt));
        EXPECT_THAT(failures<Nudged>(Precision::fp64, text), IsEmpty()) << "dt " << dt;
    }
}

struct SmallCores : WrappedEngine {
    explicit SmallCores(const RunSpec& spec) : WrappedEngine(shrunk(spec)) {}

    static RunSpec shrunk(RunSpec spec) {
        for (double& diameter : spec.system.diameters) diameter *= 0.9;
        return spec;
    }
};

TEST(Verifier, FindsMissedCollisionsEvenIfTheFirstStepsHaveNone) {
    const auto failed = failures<SmallCores>(Precision::mixed, hard_spheres(3, one_stage));
    EXPECT_THAT(failed, Contains("overlap at 100"));
    EXPECT_THAT(failed, Contains(StartsWith("collisions at 1")));
}

struct Miscounting : WrappedEngine {
    using WrappedEngine::WrappedEngine;

    Measurement measure() override {
        Measurement sums = WrappedEngine::measure();
        sums.collisions += step() > 100 ? 1 : 0;
        sums.fields *= 1.001;
        return sums;
    }
};

TEST(Verifier, FindsOneCollisionTooManyAndAWrongEnergyInAField) {
    EXPECT_THAT(failures<Miscounting>(Precision::mixed,
                                      hard_spheres(3, std::string("field.gravity = [0, 0, -1]\n") + one_stage)),
                ElementsAre("field energy at 0", "field energy at 100", StartsWith("collisions at 1")));
}

}  // namespace
}  // namespace quadrel::md
