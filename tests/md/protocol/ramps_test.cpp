// Ramps, restraints by stage, and the barostat's kinds, against what physics says of them.
#include <gmock/gmock.h>

#include "md/run/fixtures.hpp"
#include "support/input_matchers.hpp"

namespace quadrel::md {
namespace {

using testing::crystal;
using testing::edited;
using testing::parse;
using testing::stepper_for;

/// 108 atoms that exert no force on one another.
RunSpec ideal_gas(const std::string& stages) {
    RunSpec spec = parse(edited(crystal(stages), "0.8442", "0.05"));
    spec.system.force_field.set_pair(0, 0, {});
    return spec;
}

TEST(Ramps, EitherThermostatFollowsItsTemperature) {
    for (const char* bath : {R"(kind = "langevin", friction = 20)", R"(kind = "rescale", time = 0.05)"}) {
        const RunSpec spec = ideal_gas(fmt::format(R"([[stage]]
steps = 4000
dt = 0.01
thermostat = {{ {}, temperature = {{ from = 1, to = 5 }} }})",
                                                   bath));
        Stepper stepper = stepper_for(spec);
        for (const double expected : {1.5, 2.5, 3.5, 4.5, 5.0}) {  // after the stage's end, it stays
            double mean = 0;
            for (int sample = 0; sample < 100; ++sample) {
                stepper.advance(10);
                mean += stepper.thermo().temperature / 100;
            }
            EXPECT_NEAR(mean / expected, 1, 0.035) << bath;  // four standard errors
        }
    }
}

// At a fixed height h, a tension g on the xy plane acts as a pressure of -g / h. The mean volume of an ideal gas is
// (N + 1) kT / P, whichever axes are free.
TEST(Barostat, AnIdealGasHasItsVolumeAlongAnyAxesAndUnderATension) {
    const double side = std::cbrt(108 / 0.05);
    for (const auto& [keys, pressure] : {std::pair{std::string(R"(axes = "z")"), 0.05},
                                         {R"(axes = "xy")", 0.05},
                                         {fmt::format(R"(axes = "xy", surface_tension = {})", 0.02 * side), 0.03}}) {
        const RunSpec spec = ideal_gas(fmt::format(R"([[stage]]
steps = 1
dt = 0.01
thermostat = {{ kind = "rescale", temperature = 1, time = 0.1 }}
barostat = {{ pressure = 0.05, every = 1, {} }})",
                                                   keys));
        Stepper stepper = stepper_for(spec);
        stepper.advance(1000);
        double volume = 0;
        for (int sample = 0; sample < 2000; ++sample) {
            stepper.advance(10);
            volume += stepper.box().volume() / 2000;
        }
        EXPECT_NEAR(volume * pressure / 109, 1, 0.035) << keys;  // four standard errors
        const Vec3 lengths = stepper.box().lengths();
        EXPECT_EQ(lengths.x, lengths.y);
        EXPECT_NEAR(keys.find('z') != std::string::npos ? lengths.x : lengths.z, side, 1e-12) << keys;
    }
}

TEST(Restraints, GoByStageAndFreeTheCentreOfMassOnceReleased) {
    const RunSpec spec = ideal_gas(R"([[restraint]]
name = "all"
atoms = "atom 1:50"
stiffness = 4
[[stage]]
steps = 50
dt = 0.01
[[stage]]
steps = 10
dt = 1e-9
restraints = { all = { from = 8, to = 0 } }
[[stage]]
steps = 10
dt = 0.01
restraints = { all = 0 })");
    Stepper stepper = stepper_for(spec);
    stepper.advance(50);
    const double at_four = stepper.thermo().terms.at("restraint");
    EXPECT_GT(at_four, 1);
    stepper.advance(2);  // in which the atoms hardly move
    EXPECT_NEAR(stepper.thermo().terms.at("restraint") / at_four, 6.4 / 4, 1e-6);
    EXPECT_EQ(stepper.degrees_of_freedom(), 324);
    EXPECT_GT(norm(stepper.engine().centre_velocity()), 1e-3);

    stepper.advance(18);
    EXPECT_EQ(stepper.thermo().terms.at("restraint"), 0);
    EXPECT_EQ(stepper.degrees_of_freedom(), 321);
    EXPECT_LT(norm(stepper.engine().centre_velocity()), 1e-14);
}

}  // namespace
}  // namespace quadrel::md
