#include "md/engine/neighbour/device_box.hpp"

#include <algorithm>
#include <cmath>

#include "md/engine/core/housekeeping.kernel.h"

namespace quadrel::md {

DeviceBox::DeviceBox(const DeviceAtoms& atoms, const Box& box)
    : atoms_(atoms), box_(box), buffer_(atoms.device().allocate<kernels::BoxState>(1)) {
    state_.shape.since_start = state_.scaling = {1, 1, 1};
    std::ranges::copy(box.periodic, state_.periodic);
}

void DeviceBox::restore(const Snapshot& snapshot) {
    box_.vectors = snapshot.box;
    state_.shape.since_start = snapshot.box_scale;
}

void DeviceBox::adopt(const std::optional<CellPlan>& plan, bool has_lists, Vec3 scale_since_plan) {
    const CellPlan cells = plan.value_or(CellPlan{});
    std::ranges::copy(box_.vectors, state_.shape.vectors);
    std::ranges::copy(cells.torus, state_.planned_torus);
    state_.shape.since_plan = scale_since_plan;
    state_.scaling_kind = kernels::SCALE_FOR_GOOD;
    state_.planned_half_skin = cells.half_skin;
    state_.planned_list_radius = std::sqrt(cells.grid.list_radius_squared);
    state_.is_folded = cells.grid.folded;
    state_.has_cells = plan ? 1 : 0;
    state_.has_lists = has_lists ? 1 : 0;
    buffer_.write({&state_, 1});
    atoms_.device().run(renew());
}

void DeviceBox::ask_for_scaling(Vec3 factors) const {
    kernels::BoxState asking = state_;
    asking.scaling = factors;
    asking.scaling_kind = kernels::SCALE_FOR_GOOD;
    buffer_.write({&asking, 1});
}

device::Launch DeviceBox::renew() const {
    return atoms_.housekeeping().bind(QUADREL_KERNEL(renew_box), {}, atoms_.control(), buffer_, atoms_.system_params());
}

device::Launch DeviceBox::scale() const {
    const device::Shape by_atom = atoms_.device().shape_for_items(atoms_.size());
    return device::in_sequence(
        {atoms_.bind(atoms_.housekeeping(), QUADREL_KERNEL(scale_positions), by_atom, buffer_), renew()});
}

void DeviceBox::catch_up() {
    state_ = buffer_.read().front();
    std::ranges::copy(state_.shape.vectors, box_.vectors.begin());
}

}  // namespace quadrel::md
