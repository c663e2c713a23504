#include "md/engine/decomposition/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "comm/exchange.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

kernels::StepControl agree_on(comm::Communicator& communicator, kernels::StepControl control, bool is_odd_parity) {
    if (is_odd_parity) control.step[0] = control.step[1];
    if (communicator.is_alone()) return control;
    const std::array lowest{&control.blown_atom, &control.broken_constraint_group, &control.jammed_atom,
                            &control.singular_atom};
    const std::array highest{&control.halo_wanted, &control.chunks_wanted, &control.contacts_wanted,
                             &control.ghosts_wanted, &control.plan_wanted};

    // A number whose maximum is wanted is negated, so that one allreduce of minima does for all. The step is such a
    // number, because a rank with no atoms has not moved its clock.
    std::vector<std::int64_t> numbers{-control.step[0], control.stale_step};
    for (const std::uint32_t* field : lowest) numbers.push_back(*field);
    for (const std::uint32_t* field : highest) numbers.push_back(-std::int64_t{*field});
    communicator.allreduce_min(numbers);

    auto next = numbers.begin();
    control.step[0] = control.step[1] = -*next++;
    control.stale_step = *next++;
    for (std::uint32_t* field : lowest) *field = *next++;
    for (std::uint32_t* field : highest) *field = -*next++;
    return control;
}

device::Traits common_traits(comm::Communicator& communicator, device::Traits own) {
    if (communicator.is_alone()) return own;
    constexpr std::size_t unlimited = std::numeric_limits<std::int64_t>::max();
    for (std::size_t* limit : {&own.compute_units, &own.max_group_size, &own.local_bytes, &own.warp_size})
        *limit = comm::least(communicator, static_cast<std::int64_t>(std::min(*limit, unlimited)));
    own.compute_units *= communicator.size();
    return own;
}

void require_room_for_ranks(const System& system, const DistributedPositions& all_positions) {
    const int ranks = all_positions.communicator.size();
    const auto atoms = static_cast<double>(system.size());
    if (ranks == 1) return;
    if (ranks > atoms)
        throw InputError(fmt::format("{} ranks are too many for {} atoms; use at most {}", ranks, atoms, atoms));

    const double range = std::max(system.force_field.range(), system.collision_range());
    if (range == 0 || !std::isfinite(range)) return;
    const Box frame = system.box.any_periodic() ? system.box : Box::orthorhombic({1, 1, 1});
    double domains = 1;
    for (int axis = 0; axis < system.dimensions; ++axis) {
        const Vec3 normal = frame.widths()[axis] * reciprocal(frame.vectors)[axis];
        const auto farthest = [&](double sign) {
            return all_positions.largest([&](Vec3 at) { return sign * dot(normal, at); });
        };
        const double width = system.box.periodic[axis] ? frame.widths()[axis] : farthest(1) + farthest(-1);
        domains *= std::max(1.0, std::floor(width / range));
    }
    if (ranks <= domains) return;
    throw InputError(fmt::format(
        "{} ranks are too many for this system: each needs a domain as wide as the range of the forces, {:.6g}; use at "
        "most {}",
        ranks, range, domains));
}

}  // namespace quadrel::md
