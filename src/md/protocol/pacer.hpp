#pragma once

#include <cstdint>
#include <functional>

namespace quadrel::md {

/// Takes steps in chunks of about a quarter of a second: long enough that the wait for the device at the end of each
/// costs nothing, and short enough for a lively progress bar. How steps are split into chunks does not change the
/// trajectory, so wall-clock time may size the chunks without harm to reproducibility.
class Pacer {
public:
    /// Each of a set's replicas adds to the wait, so hundreds of them take chunks of a second or so.
    explicit Pacer(std::size_t replicas = 1);

    /// Has `advance` take one chunk of steps, or `most_steps` if that is less.
    void take_chunk(std::int64_t most_steps, const std::function<void(std::int64_t steps)>& advance);

private:
    double shortest_seconds_;
    std::int64_t chunk_ = 8;
};

}  // namespace quadrel::md
