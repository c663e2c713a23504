#pragma once

#include <deque>

#include "base/stopwatch.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// Keeps recent states of a run, so that the steps before a blow-up can be taken again to find its cause. A run repeats
/// bit for bit, so replaying costs far less than keeping every step. States are taken seldom enough to cost under 0.5%
/// of the run's time.
class Rewind {
public:
    /// `go_to` can always go back this many steps, unless fewer have been taken since the constructor.
    static constexpr std::int64_t steps_in_reach = 100;

    /// The most interventions that are kept for a replay, since each may hold a state.
    static constexpr std::size_t most_changes = 16;

    /// `stepper` must have begun, and outlive this.
    explicit Rewind(Stepper& stepper);

    /// Takes a new state if one is due. Call this between steps.
    void keep_up();

    /// Has `change` act on the stepper now, and again at this step of a replay.
    void intervene(std::function<void(Stepper&)> change);

    /// Takes the stepper back to `step` by restoring a state and replaying from it. If `step` lies before both states,
    /// the stepper is left at the older one. It is never left before an intervention.
    void go_to(std::int64_t step);

private:
    void remember();

    Stepper& stepper_;
    std::deque<StepperState> states_;                                             ///< at most two, the older first
    std::deque<std::pair<std::int64_t, std::function<void(Stepper&)>>> changes_;  ///< with their steps, since the older
    double cost_ = 0;  ///< the seconds that it took to make the newer state
    Stopwatch since_last_;
};

}  // namespace quadrel::md
