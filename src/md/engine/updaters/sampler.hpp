#pragma once

#include <memory>
#include <vector>

#include "md/engine/core/device_totals.hpp"
#include "md/engine/neighbour/device_box.hpp"
#include "md/engine/updaters/sampler.kernel.h"
#include "md/engine/updaters/updater.hpp"

namespace quadrel::md {

device::Source sampler_source();

/// An updater that changes nothing: it keeps the measurements of some steps in device memory, so that a row of
/// thermodynamic output does not stall the device. It must be the first of the updaters, so that it sees a step's
/// state before a barostat changes it.
///
/// It samples only within one call of `Engine::advance_and_sample`, which sets its first step, and never at that call's
/// last step.
class Sampler final : public Updater {
public:
    /// The host must fetch the samples, and zero `StepControl::samples`, before there are more than this.
    static constexpr std::size_t capacity = 256;

    /// Its place among the updaters.
    static constexpr std::size_t first_updater = 0;

    Sampler(const DeviceAtoms& atoms, const DeviceTotals& totals, const DeviceBox& box)
        : atoms_(atoms), totals_(totals), box_(box) {}

    /// Launches that were made before must be dropped, and the updaters started anew.
    void set_interval(std::int64_t every);

    /// The first `count` samples. They last until the next call.
    std::span<const kernels::SampledTotals> fetch(std::size_t count);

    [[nodiscard]] Needs needs() const override { return Needs::measurement; }
    std::int64_t start(const Dynamics& /*dynamics*/, std::int64_t /*step*/) override { return NEVER; }
    [[nodiscard]] std::int64_t interval() const override { return every_; }
    [[nodiscard]] device::Launch launch(std::uint32_t index, std::uint32_t parity) const override;

private:
    const DeviceAtoms& atoms_;
    const DeviceTotals& totals_;
    const DeviceBox& box_;
    std::int64_t every_ = 0;
    std::shared_ptr<device::Program> program_;  ///< compiled when it is first needed
    device::Buffer<kernels::SampledTotals> samples_;
    std::vector<kernels::SampledTotals> fetched_;  ///< kept, since fresh pages are slow when hundreds of replicas ask
};

}  // namespace quadrel::md
