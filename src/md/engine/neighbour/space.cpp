#include "md/engine/neighbour/space.hpp"

#include <algorithm>
#include <limits>

#include "base/assertion.hpp"

namespace quadrel::md {

void Space::adopt(const std::optional<CellPlan>& plan, bool has_lists, Vec3 scale_since_plan) {
    plan_ = plan;
    has_lists_ = has_lists;
    since_plan_ = scale_since_plan;
}

void Space::restore(const Snapshot& snapshot) {
    box_.vectors = snapshot.box;
    since_start_ = snapshot.box_scale;
}

void Space::scale_box(Vec3 factors) {
    for (Vec3& vector : box_.vectors) vector = kernels::scaled_by(vector, factors);
    since_start_ = kernels::scaled_by(since_start_, factors);
    since_plan_ = kernels::scaled_by(since_plan_, factors);
}

bool Space::suits_plan() const {
    // PME's mesh gets coarser as the box grows: after 3% of growth, its error is a sixth larger.
    const bool has_grown = std::max({since_plan_.x, since_plan_.y, since_plan_.z}) > 1.03;
    return !has_grown && (!has_lists_ || half_skin() >= 0.7 * plan_->half_skin);
}

kernels::Lattice Space::torus() const {
    QUADREL_ASSERT(plan_.has_value());
    Mat3 periods = plan_->torus;
    for (Vec3& period : periods) period = kernels::scaled_by(period, since_plan_);
    return kernels::make_lattice(periods, reciprocal(periods));
}

double Space::half_skin() const {
    if (!plan_) return 0;
    const double shrinkage = 1 - std::min({1.0, since_plan_.x, since_plan_.y, since_plan_.z});
    return plan_->half_skin - shrinkage * std::sqrt(plan_->grid.reach_squared) / 2;
}

void Space::describe_in(kernels::SystemParams& system_params) const {
    system_params.box = kernels::make_lattice(box_.vectors, Images(box_).to_fractions());
    system_params.periods = plan_ ? torus() : kernels::Lattice{};
    system_params.box_scale = since_start_;
    system_params.half_skin_squared =
        has_lists_ ? static_cast<float>(half_skin() * half_skin()) : std::numeric_limits<float>::infinity();
    system_params.folded = plan_ ? plan_->grid.folded : 0;
}

}  // namespace quadrel::md
