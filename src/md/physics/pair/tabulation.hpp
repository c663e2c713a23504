// Fits cubic splines to pair potentials that are given as functions of distance, on the host and before a run.
// pair_spline.kernel.h evaluates the splines in the kernels.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "md/model/force_field.hpp"

namespace quadrel::md {

/// A pair's energy as a function of distance. It may throw where it has no value.
using EnergyCurve = std::function<double(double)>;

/// The error that a spline is refined to stay under, as `SplineError` measures it.
inline constexpr double spline_error_bound = 1e-6;
inline constexpr std::size_t min_spline_pieces = 256;
inline constexpr std::size_t max_spline_pieces = 65536;

/// The largest error of an energy or a force. It is relative to the largest size that the quantity has at that distance
/// or beyond, or to its median size if that is more: a plain relative error would be infinite at every zero.
struct SplineError {
    double size = 0;
    double distance = 0;  ///< at which the error is largest
};

/// The median of the absolute values.
double median_size(std::vector<double> values);

struct Tabulation {
    PairSpline spline;  ///< has no pieces if the energy is zero throughout
    SplineError energy_error;
    SplineError force_error;
};

/// The cubic that has these values and slopes at t = 0 and t = 1. The slopes are by t.
inline PairSpline::Piece hermite_piece(std::array<double, 2> values, std::array<double, 2> slopes) {
    const double rise = values[1] - values[0];
    return {values[0], slopes[0], 3 * rise - 2 * slopes[0] - slopes[1], slopes[0] + slopes[1] - 2 * rise};
}

/// Fits a spline to `energy`, with the shift or the switch of `force_field` built in. The number of pieces doubles
/// until the errors are under `spline_error_bound` or `max_spline_pieces` is reached, so the caller must check the
/// errors. If the energy falls or jumps to zero before `cutoff` and stays there, the spline ends at that distance, so
/// that this commonest of kinks costs no accuracy. Reads `energy` only in [from, cutoff), at `least_samples` distances
/// or more.
Tabulation tabulate(const EnergyCurve& energy, double from, double cutoff, const ForceField& force_field,
                    std::size_t least_samples = 0);

/// The sum of several splines, from the highest of their starts to the longest of their cutoffs. A piece ends at each
/// shorter cutoff, so a jump of the energy or the force there stays a jump. With three or more different cutoffs, that
/// holds within 10^-7 of the longest, or as nearly as `max_spline_pieces` allow.
PairSpline overlay(std::span<const PairSpline> splines);

/// Extends the spline down to `distance` by extrapolating its first cubic. It adds whole pieces, and at most
/// `max_spline_pieces` of them.
void continue_down_to(double distance, PairSpline& spline);

}  // namespace quadrel::md
