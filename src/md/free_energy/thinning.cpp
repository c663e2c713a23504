#include "md/free_energy/thinning.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace quadrel::md {

/// The lags lie further and further apart, so even a long correlation takes few passes over the series.
double statistical_inefficiency(std::span<const double> series) {
    if (series.size() < 2 || std::ranges::min(series) == std::ranges::max(series)) return 1;
    const auto length = static_cast<double>(series.size());
    const double mean = std::accumulate(series.begin(), series.end(), 0.0) / length;
    const auto covariance = [&](std::size_t lag) {
        double sum = 0;
        for (std::size_t k = lag; k < series.size(); ++k) sum += (series[k] - mean) * (series[k - lag] - mean);
        return sum / length;
    };

    constexpr std::size_t lags_for_each_gap = 10;
    const double variance = covariance(0);
    double inefficiency = 1;
    for (std::size_t lag = 1, gap = 1; lag < series.size(); lag += gap) {
        const double correlation = covariance(lag) / variance;
        if (!(correlation > 0)) break;
        gap = 1 + lag / lags_for_each_gap;
        inefficiency += 2 * correlation * static_cast<double>(gap);
    }
    return inefficiency;
}

std::vector<std::size_t> Thinning::indices(std::size_t length) const {
    std::vector<std::size_t> kept;
    for (std::size_t next = first; next < length;
         next = first + std::llround(stride * static_cast<double>(kept.size())))
        kept.push_back(next);
    return kept;
}

Thinning find_thinning(std::span<const double> series) {
    constexpr std::size_t starts = 10;
    Thinning best;
    double most_samples = 0;
    for (std::size_t start = 0; start <= starts; ++start) {
        const std::size_t first = series.size() * start / (2 * starts);
        const double inefficiency = statistical_inefficiency(series.subspan(first));
        if (const double samples = static_cast<double>(series.size() - first) / inefficiency; samples > most_samples) {
            most_samples = samples;
            best = {first, inefficiency};
        }
    }
    return best;
}

}  // namespace quadrel::md
