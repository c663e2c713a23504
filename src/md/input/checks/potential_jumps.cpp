#include "md/input/checks/potential_jumps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace quadrel::md {
namespace {

/// With the most pieces, a kink leaves an error in the energy that is far below this, and a jump does not.
constexpr double error_of_a_jump = 1e-3;

/// A jump under this share of the potential's scale of energy, which is about kT, is small whatever lies around it.
constexpr double small_jump = 0.1;

/// The most that the last jump may be of the difference between the highest and the lowest energy.
constexpr double largest_share_of_the_rest = 0.5;

/// A steep core makes that difference huge, so a square well with a soft core is known by its flat floor: over this
/// outer share of the range, the energy changes by less than `flat_change` of the jump. Even 1 / r changes by 0.11.
constexpr double outer_share = 0.1;
constexpr double flat_change = 0.05;

constexpr std::string_view why_jumps_are_refused =
    "A jump exerts no force, so square wells and shoulders cannot be run this way; around hard cores they are `wells`";

/// The highest energy less the lowest.
double variation(const PairSpline& spline, double from, double to) {
    constexpr int steps = 4096;
    double lowest = spline.at(to).energy;
    double highest = lowest;
    for (int step = 0; step < steps; ++step) {
        const double energy = spline.at(std::lerp(from, to, static_cast<double>(step) / steps)).energy;
        lowest = std::min(lowest, energy);
        highest = std::max(highest, energy);
    }
    return highest - lowest;
}

/// The error of a spline is relative to the largest energies around, beside which even a jump of kT can vanish. So this
/// looks at the curve itself, and compares its change across the worst place with the changes on both sides.
bool jumps_at_worst_place(const StatedCurve& curve, const Tabulation& tabulation) {
    const PairSpline& spline = tabulation.spline;
    if (tabulation.energy_error.size <= spline_error_bound) return false;
    const auto energy = [&](double pieces) {
        const double r = tabulation.energy_error.distance + pieces * spline.piece_length();
        return curve.energy(std::clamp(r, spline.from, std::nextafter(spline.cutoff, 0)));
    };
    const double beside = std::abs(energy(-2) - energy(-6)) + std::abs(energy(6) - energy(2));
    return std::abs(energy(2) - energy(-2)) - beside > small_jump * std::max(curve.energy_scale, std::abs(energy(2)));
}

void refuse_last_jump(const StatedCurve& curve, const PairSpline& spline, double start, double cutoff) {
    const double end = spline.cutoff;
    const double jump = std::abs(spline.at(end).energy);
    const double rest = variation(spline, start, end);
    const bool has_flat_floor = variation(spline, std::max(start, (1 - outer_share) * end), end) < flat_change * jump;
    if (jump <= largest_share_of_the_rest * rest && !(has_flat_floor && jump > small_jump * curve.energy_scale)) return;
    curve.place.fail(fmt::format(
        "the {} jumps near r = {:.4g}{}, from {:.4g} to 0, which is not small beside the rest of it. {}. If only its "
        "slope is meant to act, {}set shift = true in [forces]; or let it fall to zero smoothly, as `switch` does",
        curve.kind, end, end < cutoff ? "" : ", the cutoff", spline.at(end).energy, why_jumps_are_refused,
        end < cutoff ? "put the cutoff there and " : ""));
}

}  // namespace

void refuse_jumps(const StatedCurve& curve, const Tabulation& tabulation, double from, double contact, double cutoff) {
    if (tabulation.energy_error.size > error_of_a_jump || jumps_at_worst_place(curve, tabulation)) {
        curve.place.fail(
            fmt::format("the {} jumps near r = {:.4g}, or is too steep there to be tabulated. {}; smooth it, or keep "
                        "that distance out with `from` or `cutoff`",
                        curve.kind, tabulation.energy_error.distance, why_jumps_are_refused));
    }
    const PairSpline& spline = tabulation.spline;
    const double start = std::max(from, contact);
    if (!spline.pieces.empty() && start < spline.cutoff) refuse_last_jump(curve, spline, start, cutoff);

    // A shift takes the jump at the cutoff away, and with it all of a square well.
    const double level = curve.energy(std::nextafter(cutoff, 0));
    if (spline.pieces.empty() && start < cutoff && level != 0) {
        curve.place.fail(fmt::format("the {} is {:.4g} throughout, and jumps to 0 at the cutoff. {}", curve.kind, level,
                                     why_jumps_are_refused));
    }
}

}  // namespace quadrel::md
