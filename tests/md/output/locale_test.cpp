// A program that uses the library may set any locale.

#include <locale>

#include "md/run/run_fixture.hpp"
#include "support/devices.hpp"
#include "support/input_matchers.hpp"

namespace quadrel {
namespace {

/// Decimal commas and grouped digits, for C and C++ alike, while it lives.
class GermanLocale {
public:
    GermanLocale() {
        setenv("LOCPATH", QUADREL_TEST_LOCALES, 1);
        std::locale::global(std::locale("de_DE"));
    }
    GermanLocale(const GermanLocale&) = delete;
    GermanLocale& operator=(const GermanLocale&) = delete;
    ~GermanLocale() { std::locale::global(std::locale::classic()); }
};

class Locales : public testing::RunTest, public ::testing::WithParamInterface<std::string> {
protected:
    void expect_the_same_bytes_in_german(const std::string& text) {
        options.device = GetParam();
        run_options.overwrite = true;
        folder.write("run.toml", text);
        {
            const GermanLocale german;
            ASSERT_EQ(std::to_string(0.5), "0,500000");
            go();
        }
        expect_the_bytes_of_one_run();
    }
};
INSTANTIATE_TEST_SUITE_P(On, Locales, ::testing::ValuesIn(device::testing::usable_devices()),
                         [](const auto& device) { return device::testing::label(device.param); });

TEST_P(Locales, ChangeNoByteOfARun) {
    const std::string water =
        testing::water("tip3p", "[[stage]]\nsteps = 3\ndt = 0.0005\n[output]\ntrajectory_every = 1");
    expect_the_same_bytes_in_german(testing::edited(water, R"("reaction-field", dielectric = inf)", R"("pme")"));

    folder.write("pair.xyz", "2\n\nA 0 0 0\nA 0.5 1.25 0\n");
    expect_the_same_bytes_in_german(R"toml(units = "reduced"
seed = 1234567
system.file = "pair.xyz"
type = [{ name = "A", mass = 1.5 }]
pair = [{ types = ["A", "A"], formula = "min(1.5, 1000.25) * (2.5 - r)^2", cutoff = 2.5 }]
stage = [{ steps = 1001, dt = 0.001 }])toml");
}

}  // namespace
}  // namespace quadrel
