#include "md/physics/random.kernel.h"

#include <Random123/philox.h>
#include <gtest/gtest.h>

#include <random>

namespace quadrel::kernels {
namespace {

TEST(Philox, AgreesWithRandom123) {
    std::mt19937 bits(1);
    const auto word = [&] { return static_cast<uint>(bits()); };
    for (int trial = 0; trial < 1000; ++trial) {
        const philox4x32_ctr_t counter{{word(), word(), word(), word()}};
        const philox4x32_key_t key{{word(), word()}};
        const philox4x32_ctr_t wanted = philox4x32(counter, key);
        const uint4 got = philox({counter[0], counter[1], counter[2], counter[3]}, uint64{key[1]} << 32 | key[0]);
        EXPECT_EQ((std::array{got.x, got.y, got.z, got.w}), (std::array{wanted[0], wanted[1], wanted[2], wanted[3]}));
    }
}

constexpr uint samples = 200'000;

template <class Function>
double mean_of(Function function) {
    double sum = 0;
    for (uint id = 0; id < samples; ++id) sum += function(id);
    return sum / samples;
}

Vec3 noise(uint id) {
    return normal_noise(42, NOISE_FOR_THERMOSTAT, 7, id);
}

// The limits are four standard errors.
TEST(NormalNoise, HasTheMomentsOfANormalDistribution) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        EXPECT_NEAR(mean_of([&](uint id) { return noise(id)[axis]; }), 0, 0.009);
        EXPECT_NEAR(mean_of([&](uint id) { return std::pow(noise(id)[axis], 2); }), 1, 0.013);
        EXPECT_NEAR(mean_of([&](uint id) { return std::pow(noise(id)[axis], 4); }), 3, 0.088);
        EXPECT_NEAR(mean_of([&](uint id) { return noise(id)[axis] * noise(id)[(axis + 1) % 3]; }), 0, 0.009);
    }
}

TEST(NormalNoise, NeighbouringStreamsAreUnrelated) {
    const auto correlation = [](uint64 seed, uint purpose, int64 step, uint ids_on) {
        return mean_of([&](uint id) { return dot(noise(id), normal_noise(seed, purpose, step, id + ids_on)) / 3; });
    };
    EXPECT_NEAR(correlation(43, NOISE_FOR_THERMOSTAT, 7, 0), 0, 0.0052);
    EXPECT_NEAR(correlation(43, NOISE_FOR_THERMOSTAT, 6, 0), 0, 0.0052);
    EXPECT_NEAR(correlation(42, NOISE_FOR_VELOCITIES, 7, 0), 0, 0.0052);
    EXPECT_NEAR(correlation(42, NOISE_FOR_THERMOSTAT, 8, 0), 0, 0.0052);
    EXPECT_NEAR(correlation(42, NOISE_FOR_THERMOSTAT, 7 + (int64{1} << 32), 0), 0, 0.0052);
    EXPECT_NEAR(correlation(42, NOISE_FOR_THERMOSTAT, 7, 1), 0, 0.0052);
}

// The limits are four standard errors. The shapes lie on both sides of 1, where the method changes.
TEST(GammaNoise, HasTheMeanAndTheVarianceOfItsShape) {
    for (const double shape : {0.5, 1.0, 10.5, 1e6}) {
        const auto deviation = [&](uint step) {
            return (gamma_noise(42, NOISE_FOR_RESCALING, step, shape) - shape) / std::sqrt(shape);
        };
        EXPECT_NEAR(mean_of(deviation), 0, 0.009) << shape;
        EXPECT_NEAR(mean_of([&](uint step) { return std::pow(deviation(step), 2); }), 1,
                    0.009 * std::sqrt(2 + 6 / shape))
            << shape;
    }
}

}  // namespace
}  // namespace quadrel::kernels
