// The step loop of an engine whose launches have host callbacks: one of several ranks, or one whose forces come from
// the host.
//
// Any rank's atoms may make the lists stale, and all ranks must then rebuild together. To wait for that news after each
// step would hold every rank up for the slowest. So a rank foresees whether its lists will outlast the coming step, and
// the ranks agree on that while they find the step's forces. The same allreduce carries what really happened in the
// step before. If an atom strayed there unforeseen, the forces are dropped before any atom has moved under them, and
// are found again after the rebuild. No pair is ever missed.

#include <array>
#include <optional>

#include "md/engine/core/housekeeping.kernel.h"
#include "md/engine/decomposition/agreement.hpp"
#include "md/engine/driver/step_loop.hpp"

namespace quadrel::md {
namespace {

class LockstepLoop final : public StepLoop {
public:
    LockstepLoop(EngineParts& parts, Layout& layout)
        : parts_(parts), layout_(layout), launches_(parts, layout), agreement_(parts.communicator) {}

    /// The order is that of step batches: a rebuild, updates of the velocities, samples, updates that measure, and
    /// the next step.
    void go_on() override {
        using enum Updater::Needs;
        const kernels::StepControl& control = parts_.control;
        if (control.stale_step <= parts_.step()) return rebuild();
        if (parts_.updaters.is_due(velocities, control)) return run(parts_.updaters.launch(velocities));
        if (parts_.updaters.is_due(positions, control)) return run(parts_.updaters.launch(positions));
        if (kernels::wants_measurement(&control, parts_.updaters.mask_of(measurement)))
            return run(launches_.measured_update());
        if (launches_.finds_forces_first()) return step_with_foresight();
        parts_.device.run_with_host_callbacks(launches_.attempt(0));
        parts_.read_control(!parts_.drifts_apart);
    }

    void forget() override { attempts_ = {}; }

private:
    void run(const device::Launch& launch) {
        parts_.device.run_with_host_callbacks(launch);
        parts_.read_control();
    }

    void rebuild() {
        forget();
        parts_.domain ? layout_.migrate_and_rebuild() : run(layout_.rebuild());
    }

    /// Whether the clock, as far as the ranks have agreed on it, allows a step.
    [[nodiscard]] bool may_step() const {
        return parts_.step() < std::min(parts_.control.last_step, parts_.control.stale_step);
    }

    /// Takes the steps up to the next rebuild, update or target.
    void step_with_foresight() {
        do {
            std::optional<device::Launch>& attempt = attempts_[parts_.step() % 2];
            if (!attempt) attempt = attempt_with_foresight();
            parts_.device.run_with_host_callbacks(*attempt);
            if (!may_step()) break;
            parts_.control.step[1] = ++parts_.control.step[0];
        } while (may_step());
        parts_.read_control();
    }

    [[nodiscard]] device::Launch attempt_with_foresight() {
        const DeviceAtoms& atoms = parts_.atoms;
        return device::in_sequence({parts_.domain->foresee_stale_lists(),
                                    device::host_callback([&] { agreement_.start(atoms.control().read().front()); }),
                                    launches_.attempt(0, device::host_callback([this] { finish_agreement(); })),
                                    atoms.housekeeping().bind(QUADREL_KERNEL(even_out_clock), {}, atoms.control())});
    }

    /// What this rank has reported since the agreement started stays on its device until the next one. It must not keep
    /// this rank from a step that the others take.
    void finish_agreement() {
        agreement_.finish();
        parts_.control = agreement_.merged_into(parts_.control);
        kernels::renew_last_step(&parts_.control);
        kernels::StepControl own = agreement_.merged_into(parts_.atoms.control().read().front());
        own.last_step = parts_.control.last_step;
        parts_.atoms.control().write({&own, 1});
    }

    EngineParts& parts_;
    Layout& layout_;
    StepLaunches launches_;
    Agreement agreement_;
    std::array<std::optional<device::Launch>, 2> attempts_;  ///< for even and odd steps; they hold until a rebuild
};

}  // namespace

std::unique_ptr<StepLoop> make_lockstep_loop(EngineParts& parts, Layout& layout) {
    return std::make_unique<LockstepLoop>(parts, layout);
}

}  // namespace quadrel::md
