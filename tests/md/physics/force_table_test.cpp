#include "md/physics/pair/force_table.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "md/physics/pair/tabulation.hpp"

namespace quadrel::md {
namespace {

constexpr double cutoff = 2.5;
constexpr std::size_t most_rows = 3072;

/// Two types, of which only the unlike pair acts.
ForceField with_spline(const EnergyCurve& energy, double from) {
    ForceField force_field;
    force_field.type_names = {"A", "B"};
    force_field.pairs.assign(4, {1, 0, cutoff});
    force_field.set_spline(0, 1, tabulate(energy, from, cutoff, force_field).spline);
    return force_field;
}

float force_over_r(const ForceTable& table, std::size_t pair, float r2) {
    const kernels::ForceCurve curve = table.curves[pair];
    const kernels::TablePlace place = kernels::place_in_table(curve, table.low_bits, r2);
    return kernels::force_over_r_in(table.rows.at(place.leading_bits + curve.row_shift), place.d);
}

double lennard_jones(double r) {
    return 4 * (std::pow(r, -12) - std::pow(r, -6));
}

TEST(ForceTable, HasTheForcesOfSmoothPotentialsInAFewHundredRows) {
    struct Case {
        EnergyCurve energy;
        EnergyCurve force;
        double from;
    };
    const std::array<Case, 3> cases{
        {{lennard_jones, [](double r) { return 48 * std::pow(r, -13) - 24 * std::pow(r, -7); }, 0.43},
         {[](double r) { return std::exp(-2 * r) / r; }, [](double r) { return std::exp(-2 * r) * (2 + 1 / r) / r; },
          0.025},
         {[](double r) { return std::exp(-r * r); }, [](double r) { return 2 * r * std::exp(-r * r); }, 0}}};
    for (const auto& [energy, force, from] : cases) {
        SCOPED_TRACE(from);
        const ForceTable table = fit_force_table(with_spline(energy, from), most_rows).value_or(ForceTable{});
        ASSERT_FALSE(table.rows.empty());
        EXPECT_LT(table.rows.size(), 500);
        double largest_force = std::abs(force((from + cutoff) / 2));
        double largest_error = 0;
        for (int sample = 99'999; sample > 0; --sample) {
            const auto r2 = static_cast<float>(std::pow(std::lerp(from, cutoff, sample * 1e-5), 2));
            const double r = std::sqrt(double{r2});
            largest_force = std::max(largest_force, std::abs(force(r)));
            const double error = std::abs(r * force_over_r(table, 1, r2) - force(r)) / largest_force;
            ASSERT_TRUE(std::isfinite(error));
            largest_error = std::max(largest_error, error);
        }
        EXPECT_LT(largest_error, 1.5 * spline_error_bound);  // with the round-off of fp32
    }
}

TEST(ForceTable, StartsAndEndsWithItsSpline) {
    const ForceTable table = fit_force_table(with_spline(lennard_jones, 0.5), most_rows).value_or(ForceTable{});
    ASSERT_EQ(table.curves.size(), 4);
    for (const std::size_t unlike : {1, 2}) {
        EXPECT_TRUE(std::isnan(force_over_r(table, unlike, 0)));
        EXPECT_TRUE(std::isnan(force_over_r(table, unlike, 0.249999F)));
        EXPECT_GT(force_over_r(table, unlike, 0.250001F), 0);
        EXPECT_LT(force_over_r(table, unlike, 6.24999F), 0);
        EXPECT_EQ(force_over_r(table, unlike, 6.25001F), 0);
        EXPECT_EQ(force_over_r(table, unlike, 1e30F), 0);
    }
    for (const float r2 : {0.0F, 1.0F, 1e30F}) EXPECT_EQ(force_over_r(table, 0, r2), 0);
}

TEST(ForceTable, IsRefusedWhereItWouldLoseAccuracy) {
    const auto with_kink = [](double r) { return std::exp(-r * r) + 0.1 * std::abs(r - 1.3); };
    const auto with_narrow_bump = [](double r) { return std::exp(-r * r) + 1e-4 * std::exp(-1e6 * (r - 2) * (r - 2)); };
    EXPECT_FALSE(fit_force_table(with_spline(with_kink, 0.5), most_rows));
    EXPECT_FALSE(fit_force_table(with_spline(with_narrow_bump, 0.5), most_rows));
    EXPECT_FALSE(fit_force_table(with_spline(lennard_jones, 0.5), 100));
}

}  // namespace
}  // namespace quadrel::md
