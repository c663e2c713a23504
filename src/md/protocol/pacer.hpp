#pragma once

#include <cstdint>

#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// Takes steps in chunks of about a quarter of a second: long enough that the wait for the device at the end of each
/// costs nothing, and short enough for a lively progress bar. How steps are split into chunks does not change the
/// trajectory, so wall-clock time may size the chunks without harm to reproducibility.
class Pacer {
public:
    explicit Pacer(Stepper& stepper) : stepper_(stepper) {}

    /// Takes one chunk, or less if the step `stop` comes first. `rows` is as for `Stepper::advance`.
    void advance_towards(std::int64_t stop, const std::optional<Rows>& rows = {});

private:
    Stepper& stepper_;
    std::int64_t chunk_ = 8;
};

}  // namespace quadrel::md
