#include "md/tools/verify/term_sizes.hpp"

#include <gtest/gtest.h>

#include "md/run/fixtures.hpp"

namespace quadrel::md {
namespace {

RunSpec crystal_with(const std::string& pair_keys) {
    return parse_run_file(testing::crystal("[[pair]]\ntypes = ['A', 'A']\n" + pair_keys), "run.toml");
}

TEST(TermSizes, OfAFormulaAreNearThoseOfTheBuiltInPotential) {
    const RunSpec built_in = crystal_with("");
    const RunSpec formula = crystal_with("formula = '4*(r^-12 - r^-6)'");
    const TermSizes wanted = estimate_term_sizes(built_in.system, built_in.state.positions);
    const TermSizes got = estimate_term_sizes(formula.system, formula.state.positions);
    for (const auto term : {&TermSizes::force, &TermSizes::lennard_jones, &TermSizes::virial}) {
        EXPECT_GT(got.*term, 0.1 * wanted.*term);
        EXPECT_LT(got.*term, wanted.*term);
    }
}

TEST(TermSizes, APairOnTheCutoffOfAFormulaIsFound) {
    const double nearest = std::cbrt(4 / 0.8442) / std::sqrt(2);
    const RunSpec spec = crystal_with(fmt::format("formula = '1.5 - r'\ncutoff = {}", nearest));
    EXPECT_NEAR(terms_on_the_cutoff(spec.system, spec.state.positions, 1e-6)[0].force, 12, 1e-6);
}

}  // namespace
}  // namespace quadrel::md
