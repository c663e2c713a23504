#include "md/engine/driver/step_batches.hpp"

#include <algorithm>
#include <cmath>

namespace quadrel::md {
namespace {

constexpr double longest_batch = 64;  ///< in step attempts
constexpr double batches_remembered = 200;

}  // namespace

void StepBatches::queue(std::int64_t steps) {
    const double attempts = static_cast<double>(steps) * attempts_seen_ / std::max(1.0, steps_seen_);

    // `list_life` is the mean number of attempts between rebuilds. A batch that ends before the lists go stale costs a
    // further batch that is mostly idle, so err on the long side.
    const double list_life = std::max(1.0, attempts_seen_ / rebuilds_seen_);
    const double wanted = std::min({1.1 * list_life + 0.3, longest_batch, attempts});
    const auto length = parities_ * static_cast<std::int64_t>(std::ceil(wanted / static_cast<double>(parities_)));
    std::function<void()>& batch = recorded_[length];
    if (!batch) batch = device_.record(compose_(length));

    // While the estimate of `list_life` rests on few batches, queue only a few before the host looks again.
    const double needed = std::ceil(attempts / std::min(list_life, longest_batch));
    const auto count = static_cast<int>(std::clamp(needed, 1.0, 4 * rebuilds_seen_ + attempts_seen_ / longest_batch));
    for (int queued = 0; queued < count; ++queued) batch();
}

void StepBatches::learn(std::int64_t steps, std::int64_t attempts, std::int64_t rebuilds) {
    steps_seen_ += static_cast<double>(steps);
    attempts_seen_ += static_cast<double>(attempts);
    rebuilds_seen_ += static_cast<double>(rebuilds);
    const double fading = std::min(1.0, batches_remembered / std::max(rebuilds_seen_, attempts_seen_ / longest_batch));
    steps_seen_ *= fading;
    attempts_seen_ *= fading;
    rebuilds_seen_ = std::max(1.0, rebuilds_seen_ * fading);
}

}  // namespace quadrel::md
