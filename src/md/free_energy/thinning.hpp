// Picks, from a time series, samples that are at equilibrium and nearly independent of each other.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace quadrel::md {

/// The statistical inefficiency g = 1 + 2 tau, where tau is the sum of the autocorrelation function up to where that
/// first falls to zero. So many samples in a row hold as much information as one independent sample. It is at least 1.
double statistical_inefficiency(std::span<const double> series);

struct Thinning {
    std::size_t first = 0;  ///< the samples before this one are left out, as the system was still settling
    double stride = 1;      ///< from one sample that is kept to the next, on average

    /// The indices that are kept of a series of this length.
    [[nodiscard]] std::vector<std::size_t> indices(std::size_t length) const;
};

/// The start, within the first half, that leaves the most independent samples (Chodera, J. Chem. Theory Comput. 12,
/// 1799). A transient makes the series seem long correlated, so leaving it out gains more than it costs.
Thinning find_thinning(std::span<const double> series);

}  // namespace quadrel::md
