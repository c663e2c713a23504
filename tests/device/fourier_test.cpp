#include <gtest/gtest.h>

#include <complex>
#include <numbers>
#include <random>

#include "support/devices.hpp"

namespace quadrel::device::testing {
namespace {

using Points = std::array<std::uint32_t, 3>;

/// Random numbers on a grid, and room for their spectrum.
template <class Real>
struct Signal {
    Signal(Device& device, Points points) : values(std::size_t{points[0]} * points[1] * points[2]) {
        std::mt19937 bits(1);
        for (Real& value : values) value = std::uniform_real_distribution<Real>(-1, 1)(bits);
        grid = device.upload(values);
        job = {points, std::is_same_v<Real, double>, grid.memory(), {}, device.upload(std::vector<std::uint32_t>{1})};
        spectrum = device.upload(std::vector<std::complex<Real>>(job.spectrum_size()));
        job.spectrum = spectrum.memory();
    }

    /// By the definition.
    [[nodiscard]] std::complex<double> amplitude(std::size_t index) const {
        const auto [nx, ny, nz] = job.points;
        const std::size_t depth = job.spectrum_depth();
        const auto turns = [](std::size_t k, std::size_t n, std::size_t count) {
            return static_cast<double>(k * n % count) / static_cast<double>(count);
        };
        std::complex<long double> sum;
        for (std::size_t n = 0; n < values.size(); ++n) {
            const double phase = turns(index / depth / ny, n / nz / ny, nx) +
                                 turns(index / depth % ny, n / nz % ny, ny) + turns(index % depth, n % nz, nz);
            sum += double{values[n]} * std::polar(1.0, -2 * std::numbers::pi * phase);
        }
        return std::complex<double>(sum);
    }

    std::vector<Real> values;
    Buffer<Real> grid;
    Buffer<std::complex<Real>> spectrum;
    FourierJob job;
};

template <class Real>
void expect_right_transforms(Device& device, Points points) {
    const Signal<Real> signal(device, points);
    const auto size = static_cast<double>(signal.values.size());
    const double round_off = 10 * std::numeric_limits<Real>::epsilon();
    const Fourier fourier = device.plan_fourier(signal.job);

    device.run(fourier.forward);
    const auto spectrum = signal.spectrum.read();
    EXPECT_TRUE(signal.grid.read() == signal.values);
    for (std::size_t index = 0; index < spectrum.size(); index += 1 + spectrum.size() / 100) {
        ASSERT_LT(std::abs(std::complex<double>(spectrum[index]) - signal.amplitude(index)),
                  round_off * std::sqrt(size));
    }

    device.record({device.concurrently({{device.plan_fourier(signal.job).forward}, {}})})();
    EXPECT_TRUE(signal.spectrum.read() == spectrum);

    device.record({fourier.backward})();
    const auto returned = signal.grid.read();
    for (std::size_t n = 0; n < returned.size(); ++n) ASSERT_NEAR(returned[n] / size, signal.values[n], round_off);
}

class Transforms : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Device, Transforms, ::testing::ValuesIn(usable_devices()),
                         [](const auto& each) { return label(each.param); });

TEST_P(Transforms, FollowTheDefinitionInSingles) {
    expect_right_transforms<float>(*open(GetParam()).device, {6, 7, 9});
}

TEST_P(Transforms, FollowTheDefinitionInDoubles) {
    expect_right_transforms<double>(*open(GetParam()).device, {5, 12, 10});
}

TEST_P(Transforms, OfPlanesAndThenOfLinesMakeTheWhole) {
    const auto device = open(GetParam()).device;
    const Signal<double> signal(*device, {5, 12, 10});
    const auto halfway = device->allocate<std::complex<double>>(signal.job.spectrum_size());
    FourierJob planes = signal.job;
    FourierJob lines = signal.job;
    planes.spectrum = lines.grid = halfway.memory();
    planes.axes = FourierJob::Axes::y_and_z;
    lines.axes = FourierJob::Axes::x;
    const Fourier first = device->plan_fourier(planes);
    const Fourier second = device->plan_fourier(lines);

    device->record({first.forward, second.forward})();
    for (std::size_t index = 0; const std::complex<double> amplitude : signal.spectrum.read())
        ASSERT_LT(std::abs(amplitude - signal.amplitude(index++)), 1e-12);
    device->record({second.backward, first.backward})();
    for (std::size_t n = 0; const double returned : signal.grid.read())
        ASSERT_NEAR(returned / 600, signal.values[n++], 1e-14);
}

TEST(TransformsOnTheCpu, FollowTheDefinitionOnThinAndUnevenGrids) {
    const auto device = open("cpu").device;
    for (const Points points : {Points{1, 2, 1}, Points{3, 35, 56}, Points{16, 18, 30}, Points{2, 32, 45}}) {
        expect_right_transforms<float>(*device, points);
        expect_right_transforms<double>(*device, points);
    }
}

TEST(TransformsOnTheCpu, GiveTheSameBitsOnAnyNumberOfThreads) {
    const auto spectrum_on = [](int threads) {
        const auto device = open("cpu", threads).device;
        const Signal<float> signal(*device, {15, 21, 25});
        device->run(device->plan_fourier(signal.job).forward);
        return signal.spectrum.read();
    };
    EXPECT_TRUE(spectrum_on(1) == spectrum_on(3));
}

TEST(TransformsOnTheCpu, WaitAtAClosedGate) {
    const auto device = open("cpu").device;
    const Signal<double> signal(*device, {4, 4, 4});
    const Fourier fourier = device->plan_fourier(signal.job);
    signal.job.gate.write(std::vector<std::uint32_t>{0});
    device->record({fourier.forward, fourier.backward})();
    EXPECT_TRUE(signal.grid.read() == signal.values);
    EXPECT_EQ(signal.spectrum.read().front(), 0.0);
}

}  // namespace
}  // namespace quadrel::device::testing
