#include "md/engine/updaters/updaters.hpp"

#include <algorithm>
#include <set>

#include "base/assertion.hpp"

namespace quadrel::md {

Updaters::Updaters(std::vector<std::unique_ptr<Updater>> updaters) : updaters_(std::move(updaters)) {
    QUADREL_ASSERT(updaters_.size() <= kernels::MOST_UPDATERS);
}

void Updaters::start(const Dynamics& dynamics, bool run_beside_forces, kernels::StepControl& control) {
    masks_ = {};
    for (std::size_t index = 0; index < updaters_.size(); ++index) {
        Updater& updater = *updaters_[index];
        control.update_steps[index] = updater.start(dynamics, control.step[0]);
        if (updater.interval() > 0) masks_[static_cast<std::size_t>(updater.needs())] |= 1U << index;
    }
    control.awaited_updaters =
        mask_of(Needs::positions) | mask_of(Needs::measurement) | (run_beside_forces ? 0 : mask_of(Needs::velocities));
}

std::optional<std::int64_t> Updaters::interval(Needs needs) const {
    std::optional<std::int64_t> shortest;
    for (std::size_t index = 0; index < updaters_.size(); ++index) {
        if ((mask_of(needs) >> index & 1U) != 0)
            shortest = std::min(shortest.value_or(std::int64_t{NEVER}), updaters_[index]->interval());
    }
    return shortest;
}

device::Launch Updaters::launch(Needs needs, std::uint32_t parity) const {
    std::vector<device::Launch> launches;
    for (std::uint32_t index = 0; index < updaters_.size(); ++index) {
        if ((mask_of(needs) >> index & 1U) != 0) launches.push_back(updaters_[index]->launch(index, parity));
    }
    return device::in_sequence(std::move(launches));
}

std::vector<std::int64_t> Updaters::next_steps(std::uint32_t mask, const kernels::StepControl& control,
                                               std::int64_t last_step, std::size_t most) const {
    std::set<std::int64_t> steps;
    for (std::size_t index = 0; index < updaters_.size(); ++index) {
        if ((mask >> index & 1U) == 0) continue;
        const kernels::Interval interval{control.update_steps[index], updaters_[index]->interval()};
        std::int64_t step = interval.first_step;
        for (std::size_t count = 0; count < most && step <= last_step && step != NEVER; ++count) {
            steps.insert(step);
            step = kernels::next_step_of(interval, step);
        }
    }
    return {steps.begin(), std::next(steps.begin(), static_cast<std::ptrdiff_t>(std::min(most, steps.size())))};
}

device::Launch Updaters::after_scaling(const device::Launch& step_from_measurement) const {
    std::vector<device::Launch> launches;
    for (const auto& updater : updaters_) {
        if (updater->may_scale_box()) launches.push_back(updater->after_scaling(step_from_measurement));
    }
    return device::in_sequence(std::move(launches));
}

ModuleStates Updaters::states() const {
    ModuleStates states;
    for (const auto& updater : updaters_) updater->save(states);
    return states;
}

void Updaters::restore(const ModuleStates& states) {
    for (const auto& updater : updaters_) updater->restore(states);
}

}  // namespace quadrel::md
