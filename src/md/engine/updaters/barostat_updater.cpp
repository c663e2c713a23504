#include "md/engine/updaters/barostat_updater.hpp"

#include <array>

#include "md/physics/integrate/barostat.hpp"

namespace quadrel::md {

device::Source barostat_source() {
    return engine_source("md/engine/updaters/barostat_updater.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

BarostatUpdater::BarostatUpdater(const DeviceAtoms& atoms, const DeviceTotals& totals, const DeviceBox& box,
                                 const System& system)
    : atoms_(atoms),
      totals_(totals),
      box_(box),
      units_(system.units),
      host_params_(barostat_at_rest(system)),
      params_(atoms.device().allocate<kernels::BarostatParams>(1)),
      state_(atoms.device().upload(
          std::vector{kernels::BarostatState{saved_tuning(host_params_, {}), {}, kernels::NO_TRIAL, 0}})) {}

std::int64_t BarostatUpdater::start(const Dynamics& dynamics, std::int64_t step) {
    host_params_ = with_dynamics(host_params_, dynamics, units_);
    params_.write({&host_params_, 1});
    if (interval() == 0) return NEVER;
    if (!program_) program_ = atoms_.device().compile(barostat_source());
    if (atoms_.communicator().is_alone()) atoms_.device().grow(forces_before_move_, 3 * atoms_.capacity());
    return kernels::next_trial(host_params_, state_.read().front().tuning, step);
}

device::Launch BarostatUpdater::launch(std::uint32_t index, std::uint32_t /*parity*/) const {
    return device::in_sequence(
        {program_->bind(QUADREL_KERNEL(try_volume_move), {}, atoms_.control(), atoms_.system_params(), totals_.buffer(),
                        box_.buffer(), params_, state_, index),
         atoms_.communicator().is_alone() ? device::Launch{} : device::host_callback([this] { follow_first_rank(); })});
}

device::Launch BarostatUpdater::after_scaling(const device::Launch& step_from_measurement) const {
    if (!atoms_.communicator().is_alone()) return {};
    return device::in_sequence(
        {atoms_.bind(*program_, QUADREL_KERNEL(carry_trial_forces), atoms_.device().shape_for_items(atoms_.size()),
                     box_.buffer(), state_, atoms_.anchors(), forces_before_move_),
         step_from_measurement,
         program_->bind(QUADREL_KERNEL(close_trial), {}, atoms_.control(), box_.buffer(), state_)});
}

void BarostatUpdater::follow_first_rank() const {
    const auto share = [&](const auto& buffer) {
        auto value = buffer.read().front();
        comm::broadcast(atoms_.communicator(), value);
        buffer.write(std::array{value});
    };
    share(state_);
    share(box_.buffer());
}

void BarostatUpdater::save(ModuleStates& states) const {
    save_tuning(state_.read().front().tuning, states);
}

void BarostatUpdater::restore(const ModuleStates& states) {
    state_.write(std::array{kernels::BarostatState{saved_tuning(host_params_, states), {}, kernels::NO_TRIAL, 0}});
}

void BarostatUpdater::report_halt(std::int64_t step) const {
    throw BoxTooNarrow(step, box_.box(), host_params_.least_width / 2);
}

}  // namespace quadrel::md
