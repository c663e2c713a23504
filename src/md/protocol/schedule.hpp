#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// A step that no run reaches.
inline constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

/// The first multiple of `interval` after `step`. An interval of 0 has none.
inline std::int64_t next_multiple(std::int64_t step, std::int64_t interval) {
    if (interval == 0) return never;
    const std::int64_t previous = step - step % interval;
    return previous > never - interval ? never : previous + interval;
}

/// Where a step of the plan lies after a compression has ended at the step `now`, with `saved` steps to spare.
inline std::int64_t brought_forward(std::int64_t step, std::int64_t now, std::int64_t saved) {
    return step > now && step != never ? std::max(now, step - saved) : step;
}

/// A stage of dynamics, with the steps and the time at which it lies in the whole run.
struct ScheduledStage {
    Stage stage;                  ///< with `dynamics.updates` filled in, and with their intervals
    std::int64_t first_step = 0;  ///< the steps that are done when it starts
    std::int64_t end_step = 0;    ///< where the next stage takes over; `never` for the last
    double start_time = 0;

    [[nodiscard]] bool has_langevin_bath() const {
        return stage.dynamics.thermostat && stage.dynamics.thermostat->friction > 0;
    }
};

/// A minimisation, with the step at which it is done. It does not advance the step count.
struct ScheduledMinimization {
    Minimization goal;
    std::int64_t step = 0;
    Dynamics dynamics{};  ///< nothing but the stiffnesses of the restraints
};

/// The stages of a run file, laid end to end from step 0, and split into stages of dynamics and minimisations. It
/// answers which settings apply, and what the time is, at any step.
class Schedule {
public:
    explicit Schedule(const std::vector<Stage>& stages);

    [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }
    [[nodiscard]] const std::vector<ScheduledStage>& dynamics_stages() const { return dynamics_stages_; }
    [[nodiscard]] const std::vector<ScheduledMinimization>& minimizations() const { return minimizations_; }
    [[nodiscard]] std::int64_t last_step() const { return last_step_; }
    [[nodiscard]] bool has_barostat() const;
    [[nodiscard]] bool has_compression() const;
    [[nodiscard]] bool changes_box() const { return has_barostat() || has_compression(); }

    /// The first step after this one at which a compression could end, and so move all that follows; `never` if none.
    [[nodiscard]] std::int64_t next_possible_end(std::int64_t step) const;

    /// Where a step of the run file, which counts each compression in full, lies now that some have ended sooner.
    [[nodiscard]] std::int64_t step_as_taken(std::int64_t planned) const;

    /// The stage that takes the step from `step` to `step + 1`. There must be at least one stage of dynamics.
    [[nodiscard]] const ScheduledStage& stage_after(std::int64_t step) const;

    /// The simulated time at `step`. Within a stage it is a product and not a sum over steps, so that round-off does
    /// not pile up.
    [[nodiscard]] double time_at(std::int64_t step) const;

    /// False if the steps that led to `step` had a Langevin thermostat and no removal of centre-of-mass motion. The
    /// total momentum then counts among the degrees of freedom.
    [[nodiscard]] bool momentum_is_fixed_at(std::int64_t step) const;

private:
    std::vector<Stage> stages_;
    std::vector<ScheduledStage> dynamics_stages_;
    std::vector<ScheduledMinimization> minimizations_;
    std::int64_t last_step_ = 0;
};

}  // namespace quadrel::md
