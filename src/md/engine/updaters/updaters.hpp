#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "md/engine/core/atoms.kernel.h"
#include "md/engine/updaters/updater.hpp"

namespace quadrel::md {

/// An engine's updaters, in the order in which they act on one step, and their entries in the device's clock.
class Updaters {
public:
    using Needs = Updater::Needs;

    explicit Updaters(std::vector<std::unique_ptr<Updater>> updaters);

    /// Gives the updaters their parameters, and enters their next steps in `control`. The steps wait for those that
    /// need the positions or a measurement; and for the others too, unless those `run_beside_forces` in every attempt.
    void start(const Dynamics& dynamics, bool run_beside_forces, kernels::StepControl& control);

    /// The shortest interval among the updaters of this kind; none if all of them are idle.
    [[nodiscard]] std::optional<std::int64_t> interval(Needs needs) const;

    [[nodiscard]] bool is_due(Needs needs, const kernels::StepControl& control) const {
        return kernels::is_update_due(&control, mask_of(needs));
    }

    /// The launches of the updaters of this kind.
    [[nodiscard]] device::Launch launch(Needs needs, std::uint32_t parity = 0) const;

    /// The next steps up to `last_step` at which an updater in `mask` acts, in order, and at most `most` of them.
    [[nodiscard]] std::vector<std::int64_t> next_steps(std::uint32_t mask, const kernels::StepControl& control,
                                                       std::int64_t last_step, std::size_t most) const;

    /// A bit for each updater of this kind that is not idle.
    [[nodiscard]] std::uint32_t mask_of(Needs needs) const { return masks_[static_cast<std::size_t>(needs)]; }

    [[nodiscard]] bool may_scale_box() const { return std::ranges::any_of(updaters_, &Updater::may_scale_box); }

    /// The launches of `Updater::after_scaling`.
    [[nodiscard]] device::Launch after_scaling(const device::Launch& step_from_measurement) const;

    [[nodiscard]] ModuleStates states() const;
    void restore(const ModuleStates& states);

    /// Throws the error of the updater with this index.
    void report_halt(std::uint32_t index, std::int64_t step) const { updaters_[index]->report_halt(step); }

private:
    std::vector<std::unique_ptr<Updater>> updaters_;
    std::array<std::uint32_t, 3> masks_{};
};

}  // namespace quadrel::md
