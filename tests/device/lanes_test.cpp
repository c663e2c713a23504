// The arithmetic that evaluators may use on SIMD lanes, beside the same on plain numbers.

#include <gtest/gtest.h>

#include "device/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

template <class Real>
HWY_INLINE Real formula(Real x) {
    return exp(-x / 2) * sqrt(x + 1) + log(2 + x * 3) / (x - 9) + 1 / x;
}

template <class T>
void expect_the_plain_answers(double tolerance) {
    for (const double x : {0.01, 0.7, 3.5, 40.0}) {
        EXPECT_NEAR(formula(Lanes<T>(x)).least(), formula(x), tolerance * std::abs(formula(x)));
        EXPECT_EQ(if_below(Lanes<T>(x), 1, Lanes<T>(5)).greatest(), x < 1 ? 5 : 0);
    }
}

}  // namespace
}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TEST(Lanes, ComputeLikePlainNumbers) {
    quadrel::kernels::HWY_NAMESPACE::expect_the_plain_answers<double>(1e-14);
    quadrel::kernels::HWY_NAMESPACE::expect_the_plain_answers<float>(1e-6);
}
