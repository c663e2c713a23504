#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/updaters/updater.hpp"

namespace quadrel::md {

/// An engine's updaters, in the order in which they act on one step, and their entries in the device's clock.
class Updaters {
public:
    using Needs = Updater::Needs;

    Updaters(const DeviceAtoms& atoms, std::vector<std::unique_ptr<Updater>> updaters);

    /// Gives the updaters their parameters, and enters their next steps in `control`. The steps wait for those that
    /// need a measurement; and for the others too, unless those `run_beside_forces` in every step attempt.
    void start(const Dynamics& dynamics, bool run_beside_forces, kernels::StepControl& control);

    /// The shortest interval among the updaters of this kind; none if none of them ever acts.
    [[nodiscard]] std::optional<std::int64_t> interval(Needs needs) const;

    [[nodiscard]] bool is_due(Needs needs, const kernels::StepControl& control) const {
        return kernels::is_update_due(&control, mask_of(needs));
    }

    /// The launches of the updaters of this kind.
    [[nodiscard]] device::Launch launch(Needs needs, std::uint32_t parity = 0) const;

    /// The launch that sets `flag()` if an updater is waiting for a measurement, and one can be made.
    [[nodiscard]] device::Launch ask_for_measurement() const;
    [[nodiscard]] const device::Buffer<std::uint32_t>& flag() const { return flag_; }

    [[nodiscard]] ModuleStates states() const;
    void restore(const ModuleStates& states);

    /// Throws the error of the updater with this index.
    void report_halt(std::uint32_t index, std::int64_t step) const { updaters_[index]->report_halt(step); }

private:
    /// A bit for each updater of this kind that ever acts.
    [[nodiscard]] std::uint32_t mask_of(Needs needs) const { return masks_[static_cast<std::size_t>(needs)]; }

    const DeviceAtoms& atoms_;
    std::vector<std::unique_ptr<Updater>> updaters_;
    std::array<std::uint32_t, 2> masks_{};
    device::Buffer<std::uint32_t> flag_;
};

}  // namespace quadrel::md
