#include "md/engine/core/device_totals.hpp"

#include <array>

#include "comm/exchange.hpp"
#include "md/engine/core/housekeeping.kernel.h"

namespace quadrel::md {
namespace {

void add(Mat3& sum, const kernels::Symmetric& more) {
    sum[0] += Vec3{more.xx, more.xy, more.xz};
    sum[1] += Vec3{more.xy, more.yy, more.yz};
    sum[2] += Vec3{more.xz, more.yz, more.zz};
}

/// Adds all of `doubled` but its virial.
void add(Measurement& sum, const kernels::Sums& doubled) {
    using namespace kernels;
    sum.lennard_jones += doubled.of[SUM_LENNARD_JONES] / 2;
    sum.coulomb += doubled.of[SUM_COULOMB] / 2;
    sum.kinetic += doubled.of[SUM_KINETIC] / 2;
    sum.force_squares += doubled.of[SUM_FORCE_SQUARES] / 2;
    sum.walls += doubled.of[SUM_WALLS] / 2;
    sum.fields += doubled.of[SUM_FIELDS] / 2;
    add(sum.centre_forces, halved_tensor(&doubled, SUM_FORCE_PRODUCTS));
}

}  // namespace

DeviceTotals::DeviceTotals(const DeviceAtoms& atoms)
    : atoms_(atoms),
      own_(atoms.device().upload(std::vector<kernels::Totals>(1))),
      over_ranks_(atoms.communicator().is_alone() ? own_ : atoms.device().allocate<kernels::Totals>(1)) {}

device::Launch DeviceTotals::add_up(const device::Buffer<double>& numbers, std::size_t count, int width,
                                    std::size_t offset) const {
    const device::Buffer<double> totals{own_.memory(), NUMBERS_IN(kernels::Totals)};
    return atoms_.housekeeping().bind(
        QUADREL_KERNEL(add_up_partial_sums), summing_shape((width - 1) / kernels::SUMS_AT_ONCE + 1), numbers,
        static_cast<std::uint32_t>(count), width, totals, static_cast<int>(offset / sizeof(double)));
}

device::Launch DeviceTotals::allreduce() const {
    if (atoms_.communicator().is_alone()) return {};
    return device::host_callback(
        [this] { over_ranks_.write(std::array{comm::sum_of_doubles(atoms_.communicator(), own_.read().front())}); });
}

Measurement as_measurement(const kernels::Totals& totals) {
    Measurement measurement;
    add(measurement, totals.pairs);
    add(measurement.virial, kernels::virial_in(&totals));
    for (const kernels::UpdateGroupSums& sums : {totals.update_groups, totals.networks}) {
        add(measurement, sums.doubled);
        add(measurement.constraint_group_virial, sums.constraint_group_virial);
        add(measurement.constraint_group_motion, sums.constraint_group_motion);
        add(measurement.centre_forces, sums.centre_forces);
    }
    return measurement;
}

}  // namespace quadrel::md
