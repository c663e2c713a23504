#include "md/engine/driver/step_loop.hpp"

namespace quadrel::md {
namespace {

class LockstepLoop final : public StepLoop {
public:
    LockstepLoop(EngineParts& parts, Layout& layout) : parts_(parts), layout_(layout), launches_(parts, layout) {}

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
        parts_.device.run_with_host_callbacks(launches_.attempt(0));
        parts_.read_control(!parts_.drifts_apart);
    }

    void forget() override {}

private:
    void run(const device::Launch& launch) {
        parts_.device.run_with_host_callbacks(launch);
        parts_.read_control();
    }

    void rebuild() {
        if (!parts_.domain) return run(layout_.rebuild());
        layout_.migrate();
        parts_.control.is_wrapped = 1;
        parts_.write_control();
        parts_.device.run_with_host_callbacks(layout_.rebuild());
        parts_.domain->link_ghosts();
        parts_.read_control();
    }

    EngineParts& parts_;
    Layout& layout_;
    StepLaunches launches_;
};

}  // namespace

std::unique_ptr<StepLoop> make_lockstep_loop(EngineParts& parts, Layout& layout) {
    return std::make_unique<LockstepLoop>(parts, layout);
}

}  // namespace quadrel::md
