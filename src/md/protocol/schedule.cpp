#include "md/protocol/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "base/assertion.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

namespace {

/// The steps between two rescalings: a fifth of the thermostat's time constant, but at most 100.
std::int64_t rescaling_interval(const Rescaling& bath, double dt) {
    constexpr double rescalings_per_time = 5;
    constexpr double longest_interval = 100;
    return std::llround(std::clamp(bath.time / (rescalings_per_time * dt), 1.0, longest_interval));
}

/// What the engine's updaters are to do in a stage.
///
/// The thermostat's interval is shortened to the length of the stage, so that it acts at least once. The last stage has
/// no end, and so never shortens it: the user may extend that stage later, and the steps that are taken by then must
/// not have depended on its length.
Updates updates_in(const ScheduledStage& scheduled) {
    const auto fitted = [&](std::int64_t interval) {
        return std::clamp<std::int64_t>(scheduled.end_step - scheduled.first_step, 1, interval);
    };
    const Stage& stage = scheduled.stage;
    Updates updates{scheduled.first_step, stage.remove_drift_every, stage.rescaling, stage.barostat};
    if (auto& bath = updates.rescaling) bath->every = fitted(rescaling_interval(*bath, stage.dynamics.dt));
    if (stage.has_core_barostat()) updates.barostat.reset();
    if (auto& bath = updates.barostat; bath && bath->every == 0) bath->every = usual_steps_between_trials;
    return updates;
}

}  // namespace

Schedule::Schedule(const std::vector<Stage>& stages) : stages_(stages) {
    double time = 0;
    for (const Stage& stage : stages) {
        if (stage.minimize) {
            minimizations_.push_back({*stage.minimize, last_step_, stage.dynamics});
            continue;
        }
        if (stage.steps >= never - last_step_) throw InputError("the steps of all stages add up to more than 2^63");
        dynamics_stages_.push_back({stage, last_step_, last_step_ + stage.steps, time});
        last_step_ += stage.steps;
        time += static_cast<double>(stage.steps) * stage.dynamics.dt;
    }
    if (!dynamics_stages_.empty()) dynamics_stages_.back().end_step = never;
    for (ScheduledStage& scheduled : dynamics_stages_) {
        scheduled.stage.dynamics.updates = updates_in(scheduled);
        scheduled.stage.dynamics.ramp_steps = scheduled.stage.steps;
        scheduled.stage.dynamics.start_time = scheduled.start_time;
    }
}

bool Schedule::has_barostat() const {
    return std::ranges::any_of(dynamics_stages_,
                               [](const ScheduledStage& scheduled) { return scheduled.stage.barostat.has_value(); });
}

bool Schedule::has_compression() const {
    return std::ranges::any_of(stages_, [](const Stage& stage) { return stage.compression.has_value(); });
}

std::int64_t Schedule::next_possible_end(std::int64_t step) const {
    for (const ScheduledStage& scheduled : dynamics_stages_) {
        if (scheduled.stage.is_compressing() && scheduled.end_step > step)
            return std::max(step, scheduled.first_step) + 1;
    }
    return never;
}

std::int64_t Schedule::step_as_taken(std::int64_t planned) const {
    for (const auto& [stage, first_step, end_step, start_time] : dynamics_stages_) {
        if (stage.compression)
            planned = brought_forward(planned, first_step + stage.steps, stage.compression->most_steps - stage.steps);
    }
    return planned;
}

const ScheduledStage& Schedule::stage_after(std::int64_t step) const {
    QUADREL_ASSERT(!dynamics_stages_.empty() && step < never);
    return *std::upper_bound(dynamics_stages_.begin(), dynamics_stages_.end(), step,
                             [](std::int64_t at, const ScheduledStage& scheduled) { return at < scheduled.end_step; });
}

double Schedule::time_at(std::int64_t step) const {
    if (step == 0) return 0;
    const ScheduledStage& scheduled = stage_after(step - 1);
    return scheduled.start_time + static_cast<double>(step - scheduled.first_step) * scheduled.stage.dynamics.dt;
}

bool Schedule::momentum_is_fixed_at(std::int64_t step) const {
    if (step == 0) return true;
    const ScheduledStage& scheduled = stage_after(step - 1);
    return !scheduled.has_langevin_bath() || scheduled.stage.remove_drift_every > 0;
}

}  // namespace quadrel::md
