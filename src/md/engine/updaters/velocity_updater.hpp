#pragma once

#include <memory>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/core/partial_sums.hpp"
#include "md/engine/updaters/updater.hpp"
#include "md/engine/updaters/velocity_updater.kernel.h"
#include "md/physics/integrate/momentum.hpp"

namespace quadrel::md {

device::Source velocity_updater_source();

/// The removal of centre-of-mass motion and the rescaling thermostat. They are one updater because they share their
/// sums, and each only scales and shifts the velocities.
class VelocityUpdater final : public Updater {
public:
    /// With `starts_early`, each launch starts while the one before it ends. That suits launches that run in sequence
    /// with the steps, and not beside the forces.
    VelocityUpdater(const DeviceAtoms& atoms, const System& system, bool starts_early);

    [[nodiscard]] Needs needs() const override { return Needs::velocities; }
    std::int64_t start(const Dynamics& dynamics, std::int64_t step) override;
    [[nodiscard]] std::int64_t interval() const override;
    [[nodiscard]] device::Launch launch(std::uint32_t index, std::uint32_t parity) const override;

private:
    void allreduce_parts() const;

    const DeviceAtoms& atoms_;
    Units units_;
    bool starts_early_;
    MomentumBalance balance_;
    kernels::VelocityUpdateParams host_params_{};
    std::shared_ptr<device::Program> program_;  ///< compiled when it is first needed
    device::Buffer<kernels::VelocityUpdateParams> params_;
    device::Buffer<kernels::VelocityUpdate> update_;
    PartialSums<kernels::MotionSums> sums_;
};

}  // namespace quadrel::md
