#include "md/io/tables/sampled_potential.hpp"

#include <algorithm>
#include <cmath>

namespace quadrel::md {
namespace {

/// A step between rows is a jump if it is this many times as steep as the two on each side of it,
constexpr double steepness_of_a_jump = 10;

/// and this share of the energies there, or of the unit of energy if they are less.
constexpr double least_table_jump = 0.05;

/// Over the rows from `first` to before `end`, the slope at row `i` of the polynomial through the five nearest.
double slope_at(std::size_t i, std::size_t first, std::size_t end, const std::vector<double>& r,
                const std::vector<double>& values) {
    const std::size_t width = std::min<std::size_t>(5, end - first);
    const std::size_t start = std::min(i - std::min(i - first, width / 2), end - width);
    double slope = 0;
    for (std::size_t j = start; j < start + width; ++j) {
        if (j == i) continue;
        double term = (values[j] - values[i]) / (r[j] - r[i]);
        for (std::size_t k = start; k < start + width; ++k) {
            if (k != i && k != j) term *= (r[i] - r[k]) / (r[j] - r[k]);
        }
        slope += term;
    }
    return slope;
}

/// One end's share of Hermite's quintic: it has this value, slope and curvature at t = 0, and none of them at t = 1.
double fading(double value, double slope, double curvature, double t) {
    const double rest = 1 - t;
    return rest * rest * rest * (value + t * (3 * value + slope + t * (6 * value + 3 * slope + curvature / 2)));
}

}  // namespace

std::vector<bool> find_jumps(const std::vector<double>& distances, const std::vector<double>& energies) {
    const std::size_t steps = energies.size() - 1;
    const auto steepness = [&](std::size_t row) {  // zero beyond both ends
        return row < steps ? std::abs(energies[row + 1] - energies[row]) / (distances[row + 1] - distances[row]) : 0;
    };
    std::size_t first_zero = energies.size();
    while (first_zero > 0 && energies[first_zero - 1] == 0) --first_zero;
    const auto size = [](double energy) { return std::abs(energy); };
    const double unit = std::min(1.0, size(std::ranges::max(energies, {}, size)));

    // The first step is left out: with no row before it, it cannot be told from a steep core.
    std::vector<bool> jumps(steps);
    for (std::size_t left = 1; left < steps; ++left) {
        for (std::size_t right = left + 1; right <= std::min(left + 2, steps); ++right) {
            const double beside =
                std::max({steepness(left - 2), steepness(left - 1), steepness(right), steepness(right + 1)});
            if (std::min(steepness(left), steepness(right - 1)) <= steepness_of_a_jump * beside) continue;
            const double least = least_table_jump * std::max({unit, size(energies[left]), size(energies[right])});
            const bool is_truncation = right == first_zero && right == left + 1;
            if (is_truncation || size(energies[right] - energies[left]) > least) jumps[left] = jumps[right - 1] = true;
        }
    }
    return jumps;
}

SampledPotential::SampledPotential(std::vector<double> distances, std::vector<double> energies,
                                   const std::vector<double>& forces, const std::vector<double>& roundings,
                                   std::vector<bool> jumps)
    : distances_(std::move(distances)), jumps_(std::move(jumps)), energies_(std::move(energies)) {
    const auto is_zero = [&](std::size_t row) { return energies_[row] == 0 && (forces.empty() || forces[row] == 0); };
    while (energies_.size() > 2 && is_zero(energies_.size() - 1) && is_zero(energies_.size() - 2)) energies_.pop_back();

    slopes_ = differentiate(energies_);
    for (std::size_t row = 0; !forces.empty() && row < slopes_.size(); ++row) slopes_[row] = -forces[row];
    curvatures_ = differentiate(slopes_);

    for (std::size_t right = energies_.size() - 1; !forces.empty() && right > 0; --right) {
        const std::size_t left = right - 1;
        if (jumps_[left]) continue;
        const double h = distances_[right] - distances_[left];
        const double rise =  // the trapezoid rule with its end correction
            h * (slopes_[left] + slopes_[right]) / 2 + h * h * (curvatures_[left] - curvatures_[right]) / 12;
        energies_[left] += std::clamp(energies_[right] - rise - energies_[left], -roundings[left], roundings[left]);
    }
}

std::vector<double> SampledPotential::differentiate(const std::vector<double>& values) const {
    std::vector<double> slopes;
    for (std::size_t first = 0, end = 1; first < values.size(); first = end++) {
        while (end < values.size() && !jumps_[end - 1]) ++end;
        for (std::size_t row = first; row < end; ++row) slopes.push_back(slope_at(row, first, end, distances_, values));
    }
    return slopes;
}

double SampledPotential::energy(double r) const {
    const std::size_t last = energies_.size() - 1;
    if (r >= distances_[last]) return energies_[last];
    const auto right =
        static_cast<std::size_t>(std::upper_bound(distances_.begin() + 1, distances_.end(), r) - distances_.begin());
    const std::size_t left = right - 1;
    if (jumps_[left]) {
        // A truncated potential goes on up to its first zero. Otherwise the outer side is continued inwards, so that a
        // jump at the surface of a hard core lies within the core.
        const std::size_t row = right == last && energies_[last] == 0 ? left : right;
        const double way = r - distances_[row];
        return energies_[row] + way * (slopes_[row] + way * curvatures_[row] / 2);
    }
    const double h = distances_[right] - distances_[left];
    const double t = (r - distances_[left]) / h;
    return fading(energies_[left], h * slopes_[left], h * h * curvatures_[left], t) +
           fading(energies_[right], -h * slopes_[right], h * h * curvatures_[right], 1 - t);
}

}  // namespace quadrel::md
