#include "md/engine/updaters/velocity_updater.hpp"

#include <span>

#include "md/physics/integrate/velocity_updates.hpp"

namespace quadrel::md {
namespace {

/// Every group of `update_velocities` reads all the parts, so there are few.
constexpr std::size_t atoms_for_thread = 2;
constexpr std::size_t most_parts = 512;

}  // namespace

device::Source velocity_updater_source() {
    return engine_source("md/engine/updaters/velocity_updater.kernel.h", {{"DOUBLE_PRECISION", 1}});
}

VelocityUpdater::VelocityUpdater(const DeviceAtoms& atoms, const System& system, bool starts_early)
    : atoms_(atoms),
      units_(system.units),
      starts_early_(starts_early),
      balance_(system),
      params_(atoms.device().allocate<kernels::VelocityUpdateParams>(1)),
      update_(atoms.device().upload(std::vector<kernels::VelocityUpdate>(1))),
      sums_(atoms.device(), atoms.id_count(), atoms_for_thread, most_parts) {}

std::int64_t VelocityUpdater::start(const Dynamics& dynamics, std::int64_t step) {
    host_params_ = velocity_update_params(balance_, dynamics, units_);
    params_.write({&host_params_, 1});
    const std::int64_t next_step = kernels::next_velocity_update(host_params_, step);
    if (interval() > 0 && !program_) program_ = atoms_.device().compile(velocity_updater_source());
    return next_step;
}

std::int64_t VelocityUpdater::interval() const {
    const std::int64_t first_step = host_params_.removals.first_step;
    const std::int64_t first_update = kernels::next_velocity_update(host_params_, first_step);
    return first_update == NEVER ? 0 : first_update - first_step;
}

device::Launch VelocityUpdater::launch(std::uint32_t index, std::uint32_t parity) const {
    const auto bind = [&](auto kernel, std::size_t groups) {
        device::Shape shape = summing_shape(groups);
        shape.starts_early = starts_early_;
        return atoms_.bind(*program_, kernel, shape, params_, update_, sums_.parts(), sums_.count(), index, parity);
    };
    return device::in_sequence(
        {bind(QUADREL_KERNEL(sum_motion), sums_.count() + 1),
         atoms_.communicator().is_alone() ? device::Launch{} : device::host_callback([this] { allreduce_parts(); }),
         bind(QUADREL_KERNEL(update_velocities), sums_.count())});
}

void VelocityUpdater::allreduce_parts() const {
    const device::Buffer<double> numbers{sums_.parts().memory(),
                                         std::size_t{sums_.count()} * NUMBERS_IN(kernels::MotionSums)};
    std::vector<double> sums = numbers.read();
    atoms_.communicator().allreduce_sum(std::span(sums));
    numbers.write(sums);
}

}  // namespace quadrel::md
