#include "md/engine/updaters/updaters.hpp"

#include <algorithm>

#include "base/assertion.hpp"
#include "md/engine/core/housekeeping.kernel.h"

namespace quadrel::md {

Updaters::Updaters(const DeviceAtoms& atoms, std::vector<std::unique_ptr<Updater>> updaters)
    : atoms_(atoms), updaters_(std::move(updaters)), flag_(atoms.device().upload(std::vector{0U})) {
    QUADREL_ASSERT(updaters_.size() <= kernels::MOST_UPDATERS);
}

void Updaters::start(const Dynamics& dynamics, bool run_beside_forces, kernels::StepControl& control) {
    masks_ = {};
    for (std::size_t index = 0; index < updaters_.size(); ++index) {
        Updater& updater = *updaters_[index];
        control.update_steps[index] = updater.start(dynamics, control.step[0]);
        if (control.update_steps[index] != NEVER) masks_[static_cast<std::size_t>(updater.needs())] |= 1U << index;
    }
    control.awaited_updaters = mask_of(Needs::measurement) | (run_beside_forces ? 0 : mask_of(Needs::velocities));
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

device::Launch Updaters::ask_for_measurement() const {
    return atoms_.housekeeping().bind(QUADREL_KERNEL(ask_for_measurement), {}, atoms_.control(),
                                      mask_of(Needs::measurement), flag_);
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
