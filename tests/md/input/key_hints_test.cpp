// What a user is told of a key that is not known: a hint only where it is likely right.

#include "md/input/keys/known_keys.hpp"
#include "support/input_matchers.hpp"

namespace quadrel::md {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

std::string complaint_about(const std::string& text) {
    return testing::refusal([&] { check_keys(Setting::parse(text, "run.toml")); });
}

TEST(KeyHints, AFeatureThatIsMissingIsNamed) {
    EXPECT_THAT(complaint_about("collisions.rolling_friction = 0.3"), HasSubstr("rolling friction is not supported"));
    EXPECT_THAT(complaint_about("[[pair]]\nfriction = 1"),
                HasSubstr("a friction for each type or pair is not supported"));
    EXPECT_THAT(complaint_about("field.magnetic = 1"), HasSubstr("a magnetic field is not supported"));
}

TEST(KeyHints, ASlipOrAnotherProgramsWordIsMended) {
    EXPECT_THAT(complaint_about("[[stage]]\nstpes = 1"), EndsWith(R"(did you mean "steps"?)"));
    EXPECT_THAT(complaint_about("[[stage]]\ntimestep = 1"), EndsWith(R"(did you mean "dt"?)"));
    EXPECT_THAT(complaint_about("[[pair]]\ntype = 1"), EndsWith(R"(did you mean "types"?)"));
    EXPECT_THAT(complaint_about("[[stage]]\nminimize.steps = 1"), EndsWith(R"(did you mean "max_iterations"?)"));
}

TEST(KeyHints, AMisplacedKeyIsSentWhereItLikelyBelongs) {
    EXPECT_THAT(complaint_about("[[stage]]\ntemperature = 1"), EndsWith("it belongs in thermostat"));
    EXPECT_THAT(complaint_about("system.restitution = 1"), EndsWith("it belongs in [collisions] or [[wall]]"));
    EXPECT_THAT(complaint_about("system.density = 1"), EndsWith("it belongs in lattice or pack or water"));
}

TEST(KeyHints, OtherwiseTheKeysOfTheTableAreListed) {
    EXPECT_THAT(complaint_about("field.colour = 1"), EndsWith(R"(in [field]; it takes "gravity" and "electric")"));
    EXPECT_THAT(complaint_about("output.every = 1"), HasSubstr(R"(it takes "thermo_every", )"));
    EXPECT_THAT(complaint_about("forces.friction = 1"), HasSubstr(R"(it takes "cutoff", )"));
}

}  // namespace
}  // namespace quadrel::md
