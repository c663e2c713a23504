#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "md/model/dynamics.hpp"
#include "md/model/snapshot.hpp"

namespace quadrel::md {

/// Something that changes the state every so many steps, such as a thermostat or a barostat. Its launches are part of
/// the step batches, and decide on the device whether they have work, so the host does not wait for them.
///
/// An updater has an entry in `StepControl::update_steps`. Its kernels act when the clock has reached that step, and
/// then move the entry on with `finish_update`. So its launches may be queued any number of times for one step, and act
/// once.
class Updater {
public:
    enum class Needs {
        /// Only the half-step velocities, which are all that it may change. It acts as the clock reaches its
        /// step, before anything else sees that state, and can run beside the force kernels.
        velocities,
        /// Only the positions, and it changes nothing. It acts as the clock reaches its step. Its launches are run only
        /// then, so they need not look at the clock.
        positions,
        /// The kernels::Totals of the present state. It may ask for a scaling of the box, through `BoxState::scaling`.
        /// Until it calls `finish_update`, the engine measures again and runs it again. It acts as the clock is about
        /// to leave its step, so the host never sees a state that it has changed and no step has followed.
        measurement,
    };

    Updater() = default;
    Updater(const Updater&) = delete;
    Updater& operator=(const Updater&) = delete;
    virtual ~Updater() = default;

    [[nodiscard]] virtual Needs needs() const = 0;

    [[nodiscard]] virtual bool may_scale_box() const { return false; }

    /// Takes its parameters from `dynamics`, and returns the step of its next act, or NEVER. The clock is at `step`.
    virtual std::int64_t start(const Dynamics& dynamics, std::int64_t step) = 0;

    /// The usual number of steps between two of its acts, and exactly that if it needs a measurement. Zero says that it
    /// is idle, and then it is not asked for launches.
    [[nodiscard]] virtual std::int64_t interval() const = 0;

    /// `index` is its entry in `StepControl::update_steps`, and `parity` the clock's counter that has the present step.
    /// On several ranks the launch has host callbacks, and all ranks run it together.
    [[nodiscard]] virtual device::Launch launch(std::uint32_t index, std::uint32_t parity) const = 0;

    /// The launches that follow a scaling of the box, if it `may_scale_box`. They may include `step_from_measurement`,
    /// a step attempt of parity 0 under the forces in `Atoms::forces`, which spares the next step its pass over the
    /// forces. That launch is empty on several ranks.
    [[nodiscard]] virtual device::Launch after_scaling(const device::Launch& /*step_from_measurement*/) const {
        return {};
    }

    virtual void save(ModuleStates& /*states*/) const {}
    virtual void restore(const ModuleStates& /*states*/) {}

    /// Throws the error for which its kernel has set `StepControl::halting_updater` at `step`.
    virtual void report_halt(std::int64_t /*step*/) const {}
};

}  // namespace quadrel::md
