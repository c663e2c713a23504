#include "md/physics/pair/tabulation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "md/physics/pair/scalar_pair_potential.kernel.h"

namespace quadrel::md {
namespace {

/// The curve is sampled at the quarters of each piece, since a cubic's error peaks in the middle of a piece, and the
/// error of its slope near the quarters.
constexpr std::size_t samples_per_piece = 4;

/// Refinement aims below the bound, since the errors between the samples are a little larger than those at them.
constexpr double error_to_aim_for = spline_error_bound / 2;

EnergyCurve shifted_or_switched(const EnergyCurve& energy, double last, const ForceField& force_field) {
    if (const auto start = force_field.switch_distance) {
        if (force_field.switch_shape == SwitchShape::charmm) {
            return [=, start2 = *start * *start](double r) {
                const double x = std::max(0.0, r * r - start2) / (last * last - start2);
                return energy(r) * kernels::charmm_switch_factor(x);
            };
        }
        return
            [=](double r) { return energy(r) * kernels::switch_factor(std::max(0.0, r - *start) / (last - *start)); };
    }
    return [energy, shift = force_field.shift ? energy(last) : 0](double r) { return energy(r) - shift; };
}

/// The distance beyond which the energy is zero all the way to `last`, or `last` if the energy is not zero there. The
/// search steps inwards from `last`, and then bisects.
double end_of_action(const EnergyCurve& energy, double from, double last) {
    if (energy(last) != 0) return last;
    const double step = (last - from) / (samples_per_piece * min_spline_pieces);
    double inside = last;
    double outside = last;
    while (energy(inside) == 0) {
        if (inside == from) return from;
        outside = inside;
        inside = std::max(from, inside - step);
    }
    while (std::nextafter(inside, outside) < outside) {
        const double middle = std::midpoint(inside, outside);
        (energy(middle) == 0 ? outside : inside) = middle;
    }
    return inside;
}

/// The slope at each sample, as a change per sample interval, by five-point finite differences of fourth order.
std::vector<double> slopes_of(const std::vector<double>& values) {
    const std::size_t last = values.size() - 1;
    std::vector<double> slopes(values.size());
    for (std::size_t i = 2; i + 2 <= last; ++i) {
        slopes[i] = (8 * (values[i + 1] - values[i - 1]) - (values[i + 2] - values[i - 2])) / 12;
    }
    const auto one_sided = [](auto u, auto slope, double direction) {
        slope[0] = direction * (-25 * u[0] + 48 * u[1] - 36 * u[2] + 16 * u[3] - 3 * u[4]) / 12;
        slope[1] = direction * (-3 * u[0] - 10 * u[1] + 18 * u[2] - 6 * u[3] + u[4]) / 12;
    };
    one_sided(values.begin(), slopes.begin(), 1);
    one_sided(values.rbegin(), slopes.rbegin(), -1);
    return slopes;
}

/// Cubic Hermite interpolation: each piece has the energy and the slope of the curve at both of its ends.
std::vector<PairSpline::Piece> join_with_cubics(const std::vector<double>& energies,
                                                const std::vector<double>& slopes) {
    std::vector<PairSpline::Piece> pieces;
    for (std::size_t i = 0; i + 1 < energies.size(); i += samples_per_piece) {
        const std::size_t next = i + samples_per_piece;
        pieces.push_back(hermite_piece({energies[i], energies[next]},
                                       {samples_per_piece * slopes[i], samples_per_piece * slopes[next]}));
    }
    return pieces;
}

/// The largest error of `got(r)` against `wanted`, as `SplineError` defines it. `wanted` and `energies` are sampled
/// evenly over the spline. An error within the round-off of the energy does not count.
SplineError largest_error(const PairSpline& spline, const std::vector<double>& wanted,
                          const std::vector<double>& energies, const auto& got) {
    SplineError largest;
    double scale = median_size(wanted);
    for (std::size_t i = wanted.size(); i-- > 0;) {
        const double r = spline.from + spline.piece_length() * static_cast<double>(i) / samples_per_piece;
        const double round_off = 1e-14 * std::abs(energies[i]);
        const double error = std::abs(got(r) - wanted[i]) - round_off;
        scale = std::max(scale, std::abs(wanted[i]));
        if (error > largest.size * scale) largest = {error / std::max(scale, error), r};
    }
    return largest;
}

/// Fits a spline with the given number of pieces over [from, last], and measures its errors.
Tabulation tabulate_in(std::size_t pieces, const EnergyCurve& energy, double from, double last) {
    const auto intervals = static_cast<double>(samples_per_piece * pieces);
    std::vector<double> energies(samples_per_piece * pieces + 1);
    for (std::size_t i = 0; i < energies.size(); ++i) {
        energies[i] = energy(std::lerp(from, last, static_cast<double>(i) / intervals));
    }
    const std::vector<double> slopes = slopes_of(energies);
    const double step = (last - from) / intervals;

    const PairSpline spline{from, std::nextafter(last, no_cutoff), join_with_cubics(energies, slopes)};
    return {spline, largest_error(spline, energies, energies, [&](double r) { return spline.at(r).energy; }),
            largest_error(spline, slopes, energies, [&](double r) { return spline.at(r).slope * step; })};
}

}  // namespace

double median_size(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle, {}, [](double value) { return std::abs(value); });
    return std::abs(*middle);
}

Tabulation tabulate(const EnergyCurve& energy, double from, double cutoff, const ForceField& force_field,
                    std::size_t least_samples) {
    const double below_cutoff = std::nextafter(cutoff, 0);
    const EnergyCurve baked = shifted_or_switched(energy, below_cutoff, force_field);
    const double last = end_of_action(baked, from, below_cutoff);
    if (last == from) return {};

    for (std::size_t pieces = std::max(least_samples / samples_per_piece, min_spline_pieces);; pieces *= 2) {
        Tabulation result = tabulate_in(std::min(pieces, max_spline_pieces), baked, from, last);
        const double error = std::max(result.energy_error.size, result.force_error.size);
        if (error <= error_to_aim_for || pieces >= max_spline_pieces) return result;
    }
}

namespace {

/// A length of at most `longest` that goes a whole number of times into each of the `spans`, as nearly as any above
/// `shortest` does. The first span is the longest.
double common_piece_length(std::span<const double> spans, double longest, double shortest, double tolerance) {
    double best = longest;
    double least_miss = no_cutoff;
    for (auto count = static_cast<std::int64_t>(std::ceil(spans[0] / longest)); least_miss > tolerance; ++count) {
        const double length = spans[0] / static_cast<double>(count);
        if (length < shortest && least_miss < no_cutoff) break;
        double miss = 0;
        for (const double span : spans) miss = std::max(miss, std::abs(std::remainder(span, length)));
        if (miss < least_miss) std::tie(best, least_miss) = std::pair(length, miss);
    }
    return best;
}

}  // namespace

PairSpline overlay(std::span<const PairSpline> splines) {
    if (splines.size() == 1) return splines.front();
    const double from = std::ranges::max(splines, {}, &PairSpline::from).from;
    const double cutoff = std::ranges::max(splines, {}, &PairSpline::cutoff).cutoff;
    const double shortest = (cutoff - from) / max_spline_pieces;
    const double tolerance = 1e-7 * cutoff;
    double length = std::max(shortest, std::ranges::min(splines, {}, &PairSpline::piece_length).piece_length());
    std::vector<double> spans;  // from each shorter cutoff to the longest
    for (const PairSpline& spline : splines) {
        if (spline.cutoff > from && cutoff - spline.cutoff > shortest) spans.push_back(cutoff - spline.cutoff);
    }
    std::ranges::sort(spans, std::greater{});
    if (!spans.empty()) length = common_piece_length(spans, length, shortest, tolerance);

    const double count = std::ceil((cutoff - from) / length);
    PairSpline sum{cutoff - count * length, cutoff, std::vector<PairSpline::Piece>(static_cast<std::size_t>(count))};
    for (std::size_t index = 0; index < sum.pieces.size(); ++index) {
        const double start = sum.from + static_cast<double>(index) * length;
        std::array<double, 2> energies{};
        std::array<double, 2> slopes{};
        for (const PairSpline& spline : splines) {
            for (std::size_t end = 0; end < 2 && start + length / 2 < spline.cutoff; ++end) {
                const PairSpline::Point point = spline.at(start + static_cast<double>(end) * length);
                energies[end] += point.energy;
                slopes[end] += length * point.slope;
            }
        }
        sum.pieces[index] = hermite_piece(energies, slopes);
    }
    return sum;
}

void continue_down_to(double distance, PairSpline& spline) {
    const double length = spline.piece_length();
    const double count = std::clamp(std::ceil((spline.from - distance) / length), 0.0, double{max_spline_pieces});
    const auto [c0, c1, c2, c3] = spline.pieces.front();
    std::vector<PairSpline::Piece> before;
    for (double t = -count; t < 0; ++t) {
        before.push_back({c0 + t * (c1 + t * (c2 + t * c3)), c1 + t * (2 * c2 + 3 * t * c3), c2 + 3 * t * c3, c3});
    }
    spline.pieces.insert(spline.pieces.begin(), before.begin(), before.end());
    spline.from -= count * length;
}

}  // namespace quadrel::md
