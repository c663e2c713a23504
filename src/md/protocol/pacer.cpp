#include "md/protocol/pacer.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"

namespace quadrel::md {

namespace {

constexpr double shortest_chunk_seconds = 0.15;
constexpr double longest_chunk_seconds = 0.5;

}  // namespace

void Pacer::advance_towards(std::int64_t stop, const std::optional<Rows>& rows) {
    const std::int64_t steps = std::min(chunk_, stop - stepper_.step());
    const Stopwatch clock;
    stepper_.advance(steps, rows);
    const double seconds = clock.seconds();
    if (seconds > longest_chunk_seconds) {
        chunk_ = std::max<std::int64_t>(steps / 2, 1);
    } else if (seconds < shortest_chunk_seconds && steps == chunk_) {
        chunk_ *= 2;
    }
}

}  // namespace quadrel::md
