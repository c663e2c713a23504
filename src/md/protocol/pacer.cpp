#include "md/protocol/pacer.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"

namespace quadrel::md {

namespace {

constexpr double shortest_chunk_seconds = 0.15;
constexpr double longest_chunk_seconds = 0.5;

}  // namespace

void Pacer::take_chunk(std::int64_t most_steps, const std::function<void(std::int64_t)>& advance) {
    const std::int64_t steps = std::min(chunk_, most_steps);
    const Stopwatch clock;
    advance(steps);
    const double seconds = clock.seconds();
    if (seconds > longest_chunk_seconds) {
        chunk_ = std::max<std::int64_t>(steps / 2, 1);
    } else if (seconds < shortest_chunk_seconds && steps == chunk_) {
        chunk_ *= 2;
    }
}

}  // namespace quadrel::md
