#include "md/tools/report/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace quadrel::md {
namespace {

/// Exact for values that are all the same.
double mean_of(std::span<const double> values) {
    const auto add_excess = [&](double sum, double value) { return sum + (value - values.front()); };
    return values.front() + std::accumulate(values.begin(), values.end(), 0.0, add_excess) / values.size();
}

double sum_of_products(std::span<const double> x, std::span<const double> y) {
    const double mean_x = mean_of(x), mean_y = mean_of(y);
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += (x[i] - mean_x) * (y[i] - mean_y);
    return sum;
}

double error_if_independent(std::span<const double> values) {
    return std::sqrt(sum_of_products(values, values) / values.size() / (values.size() - 1));
}

}  // namespace

Estimate block_average(std::span<const double> values) {
    constexpr std::size_t fewest_blocks = 4;
    const double naive = error_if_independent(values);
    Estimate estimate{mean_of(values), naive, naive == 0};
    std::vector<double> blocks(values.begin(), values.end());
    for (double length = 2; !estimate.is_settled && blocks.size() >= 2 * fewest_blocks; length *= 2) {
        for (std::size_t i = 0; 2 * i + 1 < blocks.size(); ++i) blocks[i] = (blocks[2 * i] + blocks[2 * i + 1]) / 2;
        blocks.resize(blocks.size() / 2);
        const double error = error_if_independent(blocks);

        // The length at which bias and noise of the error balance: Lee and others, Phys. Rev. E 83, 066706 (2011).
        estimate.is_settled = std::pow(length, 3) > 2.0 * values.size() * std::pow(error / naive, 4);
        estimate.error = estimate.is_settled ? error : std::max(estimate.error, error);
    }
    return estimate;
}

double fitted_slope(std::span<const double> x, std::span<const double> y) {
    return sum_of_products(x, y) / sum_of_products(x, x);
}

}  // namespace quadrel::md
