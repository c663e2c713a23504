#pragma once

#include <optional>

#include "md/engine/core/box_state.kernel.h"
#include "md/engine/core/device_atoms.hpp"
#include "md/engine/neighbour/plan.hpp"

namespace quadrel::md {

/// The box, and the torus that the cells cover. The device owns them, as a kernels::BoxState, and may scale them while
/// it runs ahead. The host keeps a copy, which is right after `adopt` and after `catch_up`.
class DeviceBox {
public:
    DeviceBox(const DeviceAtoms& atoms, const Box& box);

    /// Takes the box of a snapshot. Call `adopt` next.
    void restore(const Snapshot& snapshot);

    /// Takes a new plan of cells, or none, and sends all to the device. `scale_since_plan` is how far the box has been
    /// scaled since the plan was made, which is 1 except on a restart.
    void adopt(const std::optional<CellPlan>& plan, bool has_lists, Vec3 scale_since_plan);

    /// Asks for a scaling from the host, as an updater does on the device.
    void ask_for_scaling(Vec3 factors) const;

    /// The launches that carry out a scaling that has been asked for: of the positions, and of the box. They may make
    /// the lists stale, and ask for a new plan. With no such scaling they change nothing.
    [[nodiscard]] device::Launch scale() const;

    /// Renews the host's copy after the device has scaled the box.
    void catch_up();

    [[nodiscard]] const device::Buffer<kernels::BoxState>& buffer() const { return buffer_; }
    [[nodiscard]] const Box& box() const { return box_; }
    [[nodiscard]] Vec3 scale_since_start() const { return state_.shape.since_start; }
    [[nodiscard]] Vec3 scale_since_plan() const { return state_.shape.since_plan; }
    [[nodiscard]] double half_skin() const { return kernels::half_skin_in(&state_, state_.shape); }

private:
    [[nodiscard]] device::Launch renew() const;

    const DeviceAtoms& atoms_;
    Box box_;
    kernels::BoxState state_{};
    device::Buffer<kernels::BoxState> buffer_;
};

}  // namespace quadrel::md
