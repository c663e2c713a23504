// The dialect's fp32 functions, which some devices have quick and rough forms of.

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "support/devices.hpp"

namespace quadrel::kernels {
// The signature of the kernel in the text below, for its launch to be checked against.
void apply_functions(const float* x, std::uint32_t count, float* results);
}  // namespace quadrel::kernels

namespace quadrel::device::testing {
namespace {

constexpr const char* functions_source = R"(#include "kernel/dialect.h"
KERNEL void apply_functions(GLOBAL const float* x, uint count, GLOBAL float* results) {
    FOR_EACH_ITEM (i, count) {
        results[5 * i] = reciprocal(x[i]);
        results[5 * i + 1] = inverse_sqrt(x[i]);
        results[5 * i + 2] = approx_sqrt(x[i]);
        results[5 * i + 3] = cos_turns(x[i] - 0.5f);
        results[5 * i + 4] = sin_turns(x[i] - 0.5f);
    }
})";

TEST(Dialect, Fp32FunctionsAreAsAccurateAsItSays) {
    constexpr std::uint32_t count = 10'000;
    std::vector<float> x(count);
    for (std::uint32_t i = 0; i < count; ++i) x[i] = static_cast<float>(i + 1) / count;

    for (const std::string& name : usable_devices()) {
        if (name == "cpu") continue;  // it has the standard library's
        const std::shared_ptr<Device> device = shared_device(name);
        const auto program = device->compile({"f.h", {{"f.h", functions_source}}, {{"DOUBLE_PRECISION", 0}}});
        const auto buffer = device->allocate<float>(5 * count);
        device->run(program->bind(QUADREL_GPU_KERNEL(apply_functions), device->shape_for_items(count),
                                  device->upload(x), count, buffer));
        const std::vector<float> results = buffer.read();
        for (std::uint32_t i = 0; i < count; ++i) {
            const double value = x[i];
            const double angle = 2 * std::numbers::pi * (x[i] - 0.5F);
            ASSERT_NEAR(results[5 * i] * value, 1, 4e-7) << name;
            ASSERT_NEAR(results[5 * i + 1] * std::sqrt(value), 1, 4e-7) << name;
            ASSERT_NEAR(results[5 * i + 2] / std::sqrt(value), 1, 1e-3) << name;
            ASSERT_NEAR(results[5 * i + 3], std::cos(angle), 1e-6) << name;
            ASSERT_NEAR(results[5 * i + 4], std::sin(angle), 1e-6) << name;
        }
    }
}

}  // namespace
}  // namespace quadrel::device::testing
