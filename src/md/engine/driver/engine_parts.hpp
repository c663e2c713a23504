#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "md/engine/core/pair_arithmetic.hpp"
#include "md/engine/decomposition/domain.hpp"
#include "md/engine/module/step_module.hpp"
#include "md/engine/updaters/sampler.hpp"
#include "md/engine/updaters/updaters.hpp"

namespace quadrel::md {

/// A system, and what the pair loops, the bonded terms and the mesh are to see of it. The two differ where a force term
/// takes some interactions over. The system must outlive this.
class EngineSystem {
public:
    explicit EngineSystem(const System& system);

    [[nodiscard]] const System& whole() const { return whole_; }
    [[nodiscard]] const System& ordinary() const { return ordinary_ ? *ordinary_ : whole_; }

private:
    const System& whole_;
    std::optional<System> ordinary_;
};

/// The parts of a device engine that outlast a plan. Its constructor is the one place that chooses the modules, force
/// terms and updaters of a system; the rest of the driver knows only their interfaces.
struct EngineParts {
    EngineParts(device::Device& on, comm::Communicator& ranks, const EngineSystem& system, const State& input,
                Precision precision);
    EngineParts(const EngineParts&) = delete;
    EngineParts& operator=(const EngineParts&) = delete;

    [[nodiscard]] std::int64_t step() const { return control.step[0]; }

    /// Whether the launches of a step have host callbacks, so that the device cannot run ahead by itself.
    [[nodiscard]] bool needs_host_in_steps() const {
        return domain || std::ranges::any_of(modules, &StepModule::has_host_callbacks);
    }

    /// Sets the clock to `step`, with no failures and no updates due. `control` is not sent to the device yet.
    void start_clock(std::int64_t step, std::int64_t synchronized_step);

    void write_control();

    /// Waits for the device's StepControl, merges it over all ranks, and renews the host's copy of the box if the
    /// device has scaled it. `is_odd_parity` says that a lone step attempt has left the clock in its second counter.
    void read_control(bool is_odd_parity = false);

    device::Device& device;
    comm::Communicator& communicator;
    PairArithmetic arithmetic;
    DeviceAtoms atoms;
    DeviceTotals totals;
    DeviceBox box;
    std::unique_ptr<Domain> domain;  ///< null on one rank
    std::vector<std::unique_ptr<StepModule>> modules;

    bool is_fused;               ///< whether the pair launch also kicks the atoms
    bool drifts_apart;           ///< whether a module does the drift; see `StepModule::does_the_drift`
    bool may_repeat_forces;      ///< whether the forces of a step change no state, and all of the step comes after them
    bool updates_beside;         ///< whether the updaters of velocities run beside the forces, in every step attempt
    Sampler* sampler = nullptr;  ///< one of the updaters
    Updaters updaters;

    /// The host's copy. It equals the device's between the engine's calls.
    kernels::StepControl control{};
};

}  // namespace quadrel::md
