#include "md/engine/driver/step_batches.hpp"

#include <algorithm>
#include <cmath>

namespace quadrel::md {
namespace {

constexpr double longest_round = 64;
constexpr double rounds_remembered = 200;

}  // namespace

void Rounds::queue(std::int64_t steps) {
    const double beats = static_cast<double>(steps) * beats_seen_ / std::max(1.0, steps_seen_);

    // A round that is too short costs a whole idle round more, so err on the long side.
    const double list_life = std::max(1.0, beats_seen_ / rebuilds_seen_);
    const double wanted = std::min({1.1 * list_life + 0.3, longest_round, beats});
    const auto length = turns_ * static_cast<std::int64_t>(std::ceil(wanted / static_cast<double>(turns_)));
    std::function<void()>& round = recorded_[length];
    if (!round) round = device_.record(compose_(length));

    // While the estimate rests on few rounds, queue few.
    const double needed = std::ceil(beats / std::min(list_life, longest_round));
    const auto count = static_cast<int>(std::clamp(needed, 1.0, 4 * rebuilds_seen_ + beats_seen_ / longest_round));
    for (int queued = 0; queued < count; ++queued) round();
}

void Rounds::learn(std::int64_t steps, std::int64_t beats, std::int64_t rebuilds) {
    steps_seen_ += static_cast<double>(steps);
    beats_seen_ += static_cast<double>(beats);
    rebuilds_seen_ += static_cast<double>(rebuilds);
    const double fading = std::min(1.0, rounds_remembered / std::max(rebuilds_seen_, beats_seen_ / longest_round));
    steps_seen_ *= fading;
    beats_seen_ *= fading;
    rebuilds_seen_ = std::max(1.0, rebuilds_seen_ * fading);
}

}  // namespace quadrel::md
