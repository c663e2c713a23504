#include "md/engine/decomposition/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "comm/exchange.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

namespace {

/// Calls `visit(field, sign)` for each field that the ranks agree on. One whose maximum is wanted has the sign -1, so
/// that one allreduce of minima does for all. The step is such a field, because a rank with no atoms may not have moved
/// its clock.
void for_each_agreed_field(kernels::StepControl& control, const auto& visit) {
    visit(control.step[0], -1);
    visit(control.stale_step, 1);
    for (std::uint32_t* field :
         {&control.blown_atom, &control.broken_constraint_group, &control.jammed_atom, &control.singular_atom})
        visit(*field, 1);
    for (std::uint32_t* field : {&control.halo_wanted, &control.chunks_wanted, &control.contacts_wanted,
                                 &control.ghosts_wanted, &control.plan_wanted, &control.top_speed})
        visit(*field, -1);
}

}  // namespace

void Agreement::start(kernels::StepControl own) {
    own_.clear();
    for_each_agreed_field(own, [&](std::int64_t field, int sign) { own_.push_back(sign * field); });
    minima_.resize(own_.size());
    ticket_ = communicator_.start_minima(own_, minima_);
}

kernels::StepControl Agreement::merged_into(kernels::StepControl control) const {
    auto least = minima_.begin();
    for_each_agreed_field(
        control, [&](auto& field, int sign) { field = sign * std::min(*least++, sign * std::int64_t{field}); });
    control.step[1] = control.step[0];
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
