#pragma once

#include <memory>

#include "md/engine/core/device_totals.hpp"
#include "md/engine/neighbour/device_box.hpp"
#include "md/engine/updaters/barostat_updater.kernel.h"
#include "md/engine/updaters/updater.hpp"

namespace quadrel::md {

device::Source barostat_source();

/// The Monte Carlo barostat as an updater. barostat_updater.kernel.h describes a trial.
class BarostatUpdater final : public Updater {
public:
    BarostatUpdater(const DeviceAtoms& atoms, const DeviceTotals& totals, const DeviceBox& box, const System& system);

    [[nodiscard]] Needs needs() const override { return Needs::measurement; }
    [[nodiscard]] bool may_scale_box() const override { return interval() > 0; }
    std::int64_t start(const Dynamics& dynamics, std::int64_t step) override;
    [[nodiscard]] std::int64_t interval() const override { return host_params_.trials.every; }
    [[nodiscard]] device::Launch launch(std::uint32_t index, std::uint32_t parity) const override;
    [[nodiscard]] device::Launch after_scaling(const device::Launch& step_from_measurement) const override;
    void save(ModuleStates& states) const override;
    void restore(const ModuleStates& states) override;
    void report_halt(std::int64_t step) const override;

private:
    /// Gives every rank the first rank's decision. Ranks on different kinds of device could round it differently.
    void follow_first_rank() const;

    const DeviceAtoms& atoms_;
    const DeviceTotals& totals_;
    const DeviceBox& box_;
    Units units_;
    kernels::BarostatParams host_params_;
    std::shared_ptr<device::Program> program_;  ///< compiled when it is first needed
    device::Buffer<kernels::BarostatParams> params_;
    device::Buffer<kernels::BarostatState> state_;
    device::Buffer<double> forces_before_move_;  ///< only on one rank, and once there are trials
};

}  // namespace quadrel::md
