#pragma once

#include <utility>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/core/housekeeping.kernel.h"
#include "md/engine/core/observation_request.hpp"
#include "md/engine/updaters/updater.hpp"

namespace quadrel::md {

/// Runs an observer's PeriodicObservation within the step graph, so that the steps need not stop for it.
class ObserverUpdater final : public Updater {
public:
    ObserverUpdater(const DeviceAtoms& atoms, PeriodicObservation observation)
        : atoms_(atoms), observation_(std::move(observation)) {}

    [[nodiscard]] Needs needs() const override { return Needs::positions; }
    [[nodiscard]] std::int64_t interval() const override { return observation_.interval; }

    std::int64_t start(const Dynamics& /*dynamics*/, std::int64_t step) override {
        return kernels::next_step_of({0, interval()}, step);
    }

    [[nodiscard]] device::Launch launch(std::uint32_t index, std::uint32_t /*parity*/) const override {
        return device::in_sequence(
            {observation_.make_launch(),
             atoms_.housekeeping().bind(QUADREL_KERNEL(finish_observation), {}, atoms_.control(), index, interval())});
    }

private:
    const DeviceAtoms& atoms_;
    PeriodicObservation observation_;
};

}  // namespace quadrel::md
