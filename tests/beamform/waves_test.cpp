#include "beamform/model/waves.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "beamform/model/apertures.hpp"

namespace quadrel::ultrasound {
namespace {

constexpr double speed = 1540;
constexpr double off = std::numeric_limits<double>::quiet_NaN();

Scan scan_of(Probe probe) {
    return {.probe = std::move(probe), .recording = {.center_frequency = 3e6}};
}

/// `lag` gives the firing time of an element at some position, times the speed of sound.
Transmit fired(const Scan& scan, const std::function<double(Vec3)>& lag) {
    Transmit transmit{.kind = Transmit::Kind::delays};
    for (const Point& element : scan.probe.elements) transmit.delays.push_back(lag(as_vector(element)) / speed);
    return transmit;
}

Transmit focused_on(double x, double z, double offset = 0) {
    return {.kind = Transmit::Kind::focused, .source = {x, 0, z}, .offset = offset};
}

/// From the elements alone, the first arrival would be up to 2 um late here.
TEST(FiringPatterns, GiveTheTimesOfTheirPlaneAndDivergingWaves) {
    for (const Probe& probe : {Probe::linear(64, 0.3e-3), Probe::matrix({32, 20}, {0.3e-3, 0.4e-3})}) {
        Scan scan = scan_of(probe);
        const Vec3 direction = direction_of({.angle = 0.2, .elevation = probe.elements.size() > 64 ? 0.1 : 0});
        const Vec3 source{1e-3, 0, -8e-3};
        scan.transmits = {fired(scan, [&](Vec3 at) { return dot(at, direction); }),
                          fired(scan, [&](Vec3 at) { return norm(at - source); })};
        const Waves waves(scan);
        EXPECT_FALSE(waves.has_beams());
        EXPECT_THAT(waves.remarks(), ::testing::IsEmpty());
        for (const double x : Grid::axis(-2e-3, 4e-3, 37)) {
            const Vec3 point{x, 0, 6e-3};
            EXPECT_NEAR(speed * waves.arrival(0, point, 0), dot(point, direction), 5e-8);
            EXPECT_NEAR(speed * waves.arrival(1, point, 0), norm(point - source), 5e-8);
        }
    }
}

TEST(FiringPatterns, SendNothingFromElementsThatAreOff) {
    Scan scan = scan_of(Probe::linear(11, 1e-3));
    scan.transmits = {fired(scan, [](Vec3 at) { return at.x < -1.5e-3 ? 0 : off; })};
    scan.transmits[0].offset = 1e-6;
    EXPECT_NEAR(Waves(scan).arrival(0, {1e-3, 0, 4e-3}, 0), 1e-6 + 5e-3 / speed, 1e-15);
}

TEST(FiringPatterns, ShowTheirFocusOnAnyProbeThoughTheyAreRounded) {
    for (const auto& [probe, focus] : {std::pair{Probe::linear(64, 0.3e-3), Vec3{25e-3, 0, 40e-3}},
                                       {Probe::convex(128, 0.5e-3, 50e-3), Vec3{30e-3, 0, 45e-3}},
                                       {Probe::matrix({24, 24}, {0.5e-3, 0.5e-3}), Vec3{4e-3, -6e-3, 20e-3}}}) {
        Scan scan = scan_of(probe);
        for (const auto& [tick, tolerance] : {std::pair{1e-15, 1e-7}, {speed * 4e-9, 2e-4}}) {
            scan.transmits = {fired(scan, [&, focus = focus, tick = tick](Vec3 at) {
                return at.x < -4e-3 ? off : tick * std::round((0.1 - norm(at - focus)) / tick);
            })};
            const Beam beam = Waves(scan).beam(0).value();
            EXPECT_LT(norm(beam.focus - focus), tolerance);
            EXPECT_NEAR(speed * beam.time_at_focus, 0.1, tolerance);
        }
    }
}

TEST(FiringPatterns, ThatAreNoSingleWaveDrawAWarning) {
    Scan scan = scan_of(Probe::linear(128, 0.3e-3));
    scan.transmits = {fired(scan, [](Vec3 at) { return -std::hypot(std::abs(at.x) - 10e-3, 15e-3); })};
    const Waves waves(scan);
    EXPECT_FALSE(waves.has_beams());
    EXPECT_THAT(waves.remarks(), ::testing::ElementsAre(::testing::HasSubstr("not those of one plane")));
}

TEST(Apertures, WalkUnderFociAtOneDepthAndOtherwiseAreTheWholeProbe) {
    const auto count_for_first = [](Probe probe, const std::function<Transmit(double)>& beam_at) {
        Scan scan = scan_of(std::move(probe));
        for (const double place : Grid::axis(-1, 1, 21)) scan.transmits.push_back(beam_at(place));
        return Apertures(scan).elements_of(0).size();
    };
    const Probe line = Probe::linear(101, 0.3e-3);
    const Probe arc = Probe::convex(101, 0.3e-3, 40e-3);
    const double centre = arc.elements[50][2] - 40e-3;
    EXPECT_EQ(count_for_first(line, [](double u) { return focused_on(9e-3 * u, 20e-3); }), 27);
    EXPECT_EQ(count_for_first(
                  arc, [&](double u) { return focused_on(0.06 * std::sin(u / 5), centre + 0.06 * std::cos(u / 5)); }),
              27);
    EXPECT_EQ(count_for_first(line, [](double u) { return focused_on(0.02 * std::sin(u), 0.02 * std::cos(u)); }), 101);
    const auto from_the_far_end = [](double u) {
        return focused_on(9e-3 * u, 20e-3, std::hypot(15e-3 + 9e-3 * std::abs(u), 20e-3) / speed);
    };
    EXPECT_EQ(count_for_first(line, from_the_far_end), 101);
    const auto stated = [](double u) {
        Transmit beam = focused_on(9e-3 * u, 20e-3);
        beam.origin = {6e-3 * u, 0, 0};
        beam.aperture = 3.3e-3;
        return beam;
    };
    EXPECT_EQ(count_for_first(line, stated), 11);
}

/// The beams lie 2.5 times as far apart as they are wide at their foci.
TEST(Beams, LeaveNoGapInASectorAndNothingBesideIt) {
    Scan scan = scan_of(Probe::linear(64, 0.3e-3));
    for (const double angle : Grid::axis(-0.5, 0.5, 15))
        scan.transmits.push_back(focused_on(0.06 * std::sin(angle), 0.06 * std::cos(angle)));
    const Waves waves(scan);
    const auto sum_at = [&](Vec3 point) {
        const std::vector<double> weights = waves.weights(point);
        return std::reduce(weights.begin(), weights.end());
    };
    const Grid inside{Grid::Kind::sector, {Grid::axis(-0.5, 0.5, 201), Grid::axis(2e-3, 0.12, 60)}};
    for (std::size_t k = 0; k < inside.size(); ++k) ASSERT_NEAR(sum_at(as_vector(inside.point(k))), 1, 1e-12);
    EXPECT_EQ(sum_at({0.06 * std::sin(0.62), 0, 0.06 * std::cos(0.62)}), 0);
    EXPECT_EQ(std::ranges::count(waves.weights({0, 0, 0.06}), 0.0), 12);
}

/// Beside its focus, a virtual source's time jumps by twice the distance from it.
TEST(Beams, PassTheirFocalDepthWithoutAJumpAndAreSphericalFarFromIt) {
    Scan scan = scan_of(Probe::linear(64, 0.3e-3));
    scan.transmits = {focused_on(0, 40e-3, 30e-6)};
    const Waves waves(scan);
    const auto way_to = [&](double x, double z) { return speed * (waves.arrival(0, {x, 0, z}, 0) - 30e-6); };
    for (const double z : Grid::axis(35e-3, 45e-3, 1001))
        ASSERT_NEAR(way_to(1e-3, z + 1e-5) - way_to(1e-3, z), 1e-5, 1e-6);
    EXPECT_NEAR(way_to(4e-3, 10e-3), -std::hypot(4e-3, 30e-3), 2e-6);
    EXPECT_NEAR(way_to(4e-3, 70e-3), std::hypot(4e-3, 30e-3), 2e-6);
}

}  // namespace
}  // namespace quadrel::ultrasound
