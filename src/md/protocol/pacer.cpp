#include "md/protocol/pacer.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"

namespace quadrel::md {

Pacer::Pacer(std::size_t replicas) : shortest_seconds_(std::clamp(0.003 * static_cast<double>(replicas), 0.15, 0.75)) {}

void Pacer::take_chunk(std::int64_t most_steps, const std::function<void(std::int64_t)>& advance) {
    const std::int64_t steps = std::min(chunk_, most_steps);
    const Stopwatch clock;
    advance(steps);
    const double seconds = clock.seconds();
    if (seconds > 3 * shortest_seconds_) {
        chunk_ = std::max<std::int64_t>(steps / 2, 1);
    } else if (seconds < shortest_seconds_ && steps == chunk_) {
        chunk_ *= 2;
    }
}

}  // namespace quadrel::md
