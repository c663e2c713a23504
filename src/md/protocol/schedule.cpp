#include "md/protocol/schedule.hpp"

#include <algorithm>

#include "quadrel/error.hpp"

namespace quadrel::md {

Schedule::Schedule(const std::vector<Stage>& stages) {
    double time = 0;
    for (const Stage& stage : stages) {
        if (stage.minimize) {
            pauses_.push_back({*stage.minimize, last_step_});
            continue;
        }
        if (stage.steps >= never - last_step_) throw InputError("the steps of all stages add up to more than 2^63");
        periods_.push_back({stage, last_step_, last_step_ + stage.steps, time});
        last_step_ += stage.steps;
        time += static_cast<double>(stage.steps) * stage.dynamics.dt;
    }
    if (!periods_.empty()) periods_.back().end_step = never;
}

bool Schedule::has_barostat() const {
    return std::ranges::any_of(periods_, [](const Period& period) { return period.stage.barostat.has_value(); });
}

const Period& Schedule::period_after(std::int64_t step) const {
    return *std::upper_bound(periods_.begin(), periods_.end(), step,
                             [](std::int64_t at, const Period& period) { return at < period.end_step; });
}

double Schedule::time_at(std::int64_t step) const {
    if (step == 0) return 0;
    const Period& period = period_after(step - 1);
    return period.start_time + static_cast<double>(step - period.first_step) * period.stage.dynamics.dt;
}

bool Schedule::momentum_is_fixed_at(std::int64_t step) const {
    if (step == 0) return true;
    const Period& period = period_after(step - 1);
    return !period.has_langevin_bath() || period.stage.remove_drift_every > 0;
}

}  // namespace quadrel::md
