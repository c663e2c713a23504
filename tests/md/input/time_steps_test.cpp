// When a time step draws a warning.
#include <gmock/gmock.h>

#include "run_file_fixture.hpp"

namespace quadrel::md {
namespace {

/// Two methyl groups, with Amber's bonds.
constexpr std::string_view ethane = R"(ethane

8 atoms
2 atom types
7 bonds
2 bond types
0 30 xlo xhi
0 30 ylo yhi
0 30 zlo zhi

Masses

1 12.011
2 1.008

Pair Coeffs # lj/cut

1 0.1094 3.3997
2 0.0157 2.6495

Bond Coeffs # harmonic

1 310 1.526
2 340 1.09

Atoms # bond

1 1 1 5 5 5
2 1 1 6.526 5 5
3 1 2 4.64 6.03 5
4 1 2 4.64 4.485 5.89
5 1 2 4.64 4.485 4.11
6 1 2 6.886 3.97 5
7 1 2 6.886 5.515 5.89
8 1 2 6.886 5.515 4.11

Bonds

1 1 1 2
2 2 1 3
3 2 1 4
4 2 1 5
5 2 2 6
6 2 2 7
7 2 2 8
)";

class TimeStepWarnings : public RunFileFixture {
protected:
    bool warns(const std::string& system, const std::string& stage, const std::string& text = "looks too long") {
        folder_.write("ethane.data", ethane);
        const RunSpec spec =
            read("units = 'md'\nforces.cutoff = 0.9\n[system]\n" + system + "\n[[stage]]\nsteps = 1\n" + stage);
        return std::ranges::any_of(spec.notes, [&](const std::string& note) { return note.find(text) != note.npos; });
    }
};

TEST_F(TimeStepWarnings, FourFemtosecondsNeedHeavyHydrogensExceptInRigidWater) {
    const std::string held = "file = 'ethane.data'\nconstraints = 'h-bonds'\n";
    EXPECT_FALSE(warns(held, "dt = 0.002"));
    EXPECT_TRUE(warns(held, "dt = 0.004"));
    for (const char* mass : {"1.5", "3.024", "4"})
        EXPECT_FALSE(warns(held + "hydrogen_mass = " + mass, "dt = 0.004")) << mass;
    EXPECT_TRUE(warns(held + "hydrogen_mass = 4", "dt = 0.007"));
    EXPECT_FALSE(warns("water = { model = 'tip3p', molecules = 300 }", "dt = 0.004"));
}

// A free atom diffuses x / tanh(x) times too fast, with x half of friction times dt.
TEST_F(TimeStepWarnings, AHighFrictionNeedsAShortStep) {
    const std::string water = "water = { model = 'tip3p', molecules = 300 }";
    const std::string stage = "dt = 0.002\nthermostat = { kind = 'langevin', temperature = 300, friction = ";
    EXPECT_FALSE(warns(water, stage + "100 }"));
    EXPECT_TRUE(warns(water, stage + "5000 }", "looks too long for the friction 5000: atoms diffuse up to 5 times"));
}

}  // namespace
}  // namespace quadrel::md
