#pragma once

#include <deque>

#include "base/stopwatch.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// Keeps a recent state of a run, to go over the steps before a failure again. A run repeats bit for bit, so that costs
/// far less than keeping every step. The states are taken as seldom as keeps their cost under 0.5% of the run's time.
class Rewind {
public:
    /// How far back `go_to` reaches, unless the run is younger.
    static constexpr std::int64_t steps_in_reach = 100;

    /// `stepper` must have begun, and outlive this.
    explicit Rewind(Stepper& stepper);

    /// Call this between steps.
    void keep_up();

    /// Takes the stepper back to `step`, or to the earliest that is still known.
    void go_to(std::int64_t step);

private:
    void remember();

    Stepper& stepper_;
    std::deque<StepperState> states_;  ///< at most two
    double cost_ = 0;                  ///< of the last, in seconds
    Stopwatch since_last_;
};

}  // namespace quadrel::md
