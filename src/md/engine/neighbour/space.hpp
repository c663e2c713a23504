#pragma once

#include <optional>

#include "md/engine/core/atoms.kernel.h"
#include "md/engine/neighbour/plan.hpp"

namespace quadrel::md {

/// The box and the torus of the cells, as a barostat stretches them.
///
/// A search measures the gaps between cells as they were planned. In a box that has shrunk since, it is sure to find
/// only the pairs within as much less than its reach, so the skin gets thinner.
class Space {
public:
    explicit Space(const Box& box) : box_(box) {}

    /// Starts over with these cells, or with none. Without lists no leash is needed.
    void adopt(const std::optional<CellPlan>& plan, bool has_lists, Vec3 scale_since_plan);

    /// Needs `adopt` next.
    void restore(const Snapshot& snapshot);

    void scale_box(Vec3 factors);

    /// False once the box has shrunk or grown too much for the plan.
    [[nodiscard]] bool suits_plan() const;

    [[nodiscard]] const Box& box() const { return box_; }
    [[nodiscard]] Vec3 scale_since_start() const { return since_start_; }
    [[nodiscard]] Vec3 scale_since_plan() const { return since_plan_; }

    /// Zero with no cells.
    [[nodiscard]] double half_skin() const;

    /// Needs cells.
    [[nodiscard]] kernels::Lattice torus() const;

    void describe_in(kernels::SystemParams& system_params) const;

private:
    Box box_;
    std::optional<CellPlan> plan_;
    bool has_lists_ = false;
    Vec3 since_start_{1, 1, 1};
    Vec3 since_plan_{1, 1, 1};
};

}  // namespace quadrel::md
