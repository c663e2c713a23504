#pragma once

#include <optional>

#include "md/engine/core/atoms.kernel.h"
#include "md/engine/neighbour/plan.hpp"

namespace quadrel::md {

/// The box, and the torus that the cells cover, as a barostat scales them in an NPT run. The cells scale with the box,
/// so one plan serves until `suits_plan` says otherwise.
///
/// A search measures the gaps between cells with the widths that were planned. If the box has since shrunk by a
/// fraction f, the search is only sure to find the pairs within (1 - f) times the list radius. The skin is then thinner
/// by f times the list radius.
class Space {
public:
    explicit Space(const Box& box) : box_(box) {}

    /// Takes a new plan of cells, or none. `scale_since_plan` is how far the box has been scaled since the plan was
    /// made, which is 1 except on a restart. Without neighbour lists, kernels get an infinite half skin.
    void adopt(const std::optional<CellPlan>& plan, bool has_lists, Vec3 scale_since_plan);

    /// Takes the box of a snapshot. Call `adopt` next.
    void restore(const Snapshot& snapshot);

    void scale_box(Vec3 factors);

    /// False once the box has shrunk or grown too much for the plan.
    [[nodiscard]] bool suits_plan() const;

    [[nodiscard]] const Box& box() const { return box_; }
    [[nodiscard]] Vec3 scale_since_start() const { return since_start_; }
    [[nodiscard]] Vec3 scale_since_plan() const { return since_plan_; }

    /// How far an atom may move from its anchor, allowing for the box's shrinkage. It is zero if there are no cells.
    [[nodiscard]] double half_skin() const;

    /// The plan's torus, scaled with the box. There must be a plan of cells.
    [[nodiscard]] kernels::Lattice torus() const;

    /// Writes the box, the torus and the half skin into the parameters that kernels read.
    void describe_in(kernels::SystemParams& system_params) const;

private:
    Box box_;
    std::optional<CellPlan> plan_;
    bool has_lists_ = false;
    Vec3 since_start_{1, 1, 1};
    Vec3 since_plan_{1, 1, 1};
};

}  // namespace quadrel::md
