#include "md/engine/driver/batch_length.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace quadrel::md {

void BatchLength::learn(const kernels::StepControl& before, const kernels::StepControl& after) {
    constexpr double rebuilds_remembered = 400;
    // Lists that lasted no attempt were rebuilt for a new state, and not by a batch.
    for (std::size_t life = 1; life < lives_.size(); ++life)
        lives_[life] += after.list_lives[life] - before.list_lives[life];
    const double fading =
        rebuilds_remembered / std::max(rebuilds_remembered, std::reduce(lives_.begin(), lives_.end()));
    for (double& count : lives_) count *= fading;
}

std::int64_t BatchLength::best(const IdleCosts& costs, double stretch, std::int64_t most) const {
    const auto cost_of = [&](std::int64_t length) {
        const auto attempts = static_cast<double>(length);
        const double batch = attempts * costs.attempt + costs.batch + (length % 2 != 0 ? costs.odd_length : 0);
        double cost = 0;
        for (std::size_t life = 1; life < lives_.size(); ++life) {
            const double needed = std::min(std::round(static_cast<double>(life) * stretch), static_cast<double>(most));
            cost += lives_[life] * std::ceil(needed / attempts) * batch;
        }
        return cost;
    };
    // Of equal costs the longest wins, so with no rebuild seen yet that is `most`.
    std::vector<std::int64_t> longest_first(most);
    std::iota(longest_first.rbegin(), longest_first.rend(), 1);
    return std::ranges::min(longest_first, {}, cost_of);
}

}  // namespace quadrel::md
