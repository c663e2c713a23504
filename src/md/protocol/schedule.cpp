#include "md/protocol/schedule.hpp"

#include <algorithm>

#include "base/assertion.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

Schedule::Schedule(const std::vector<Stage>& stages) {
    double time = 0;
    for (const Stage& stage : stages) {
        if (stage.minimize) {
            minimizations_.push_back({*stage.minimize, last_step_});
            continue;
        }
        if (stage.steps >= never - last_step_) throw InputError("the steps of all stages add up to more than 2^63");
        dynamics_stages_.push_back({stage, last_step_, last_step_ + stage.steps, time});
        last_step_ += stage.steps;
        time += static_cast<double>(stage.steps) * stage.dynamics.dt;
    }
    if (!dynamics_stages_.empty()) dynamics_stages_.back().end_step = never;
}

bool Schedule::has_barostat() const {
    return std::ranges::any_of(dynamics_stages_,
                               [](const ScheduledStage& scheduled) { return scheduled.stage.barostat.has_value(); });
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
