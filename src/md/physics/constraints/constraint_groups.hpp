#pragma once

#include <span>
#include <vector>

#include "md/model/system.hpp"
#include "md/physics/constraints/constraints.kernel.h"

namespace quadrel::md {

/// Groups the constraints into clusters, in the order of their first atoms. A cluster is a triangle, or a centre with
/// up to four atoms on it. Throws InputError, naming an atom, for constraints of any other shape, or for a triangle
/// whose sides do not meet.
std::vector<kernels::ConstraintGroup> find_constraint_groups(const System& system);

std::span<const std::uint32_t> atoms_of(const kernels::ConstraintGroup& constraint_group);

kernels::Body body_of(const System& system, const Images& images, const kernels::ConstraintGroup& constraint_group,
                      const std::vector<Vec3>& positions);

kernels::Members members_of(const kernels::ConstraintGroup& constraint_group, const std::vector<Vec3>& by_id);
void set_members(const kernels::ConstraintGroup& constraint_group, const kernels::Members& members,
                 std::vector<Vec3>& by_id);

/// The constraints and virtual sites of a system, on the host. `system` must outlive it.
class ConstraintSolver {
public:
    explicit ConstraintSolver(const System& system);

    /// Moves `positions` onto the constraints, along the bonds as they lie in `reference`, and keeps each cluster's
    /// centre of mass. Returns the first cluster for which that fails, or null.
    const kernels::ConstraintGroup* constrain(const Box& box, const std::vector<Vec3>& reference,
                                              std::vector<Vec3>& positions) const;

    /// Takes from `velocities` all that would stretch a constraint, and keeps each cluster's momentum.
    void project(const Box& box, const std::vector<Vec3>& positions, std::vector<Vec3>& velocities) const;

    void place_sites(const Box& box, std::vector<Vec3>& positions) const;

    /// Makes a state fit to start from: on the constraints, with its sites placed, and its sites and frozen atoms at
    /// rest. Throws InputError, naming the atoms, if a cluster is too far from its constraints for that.
    void prepare(const Box& box, State& state) const;

    [[nodiscard]] const std::vector<kernels::ConstraintGroup>& constraint_groups() const { return constraint_groups_; }

private:
    const System& system_;
    std::vector<kernels::ConstraintGroup> constraint_groups_;
};

/// "atom 1 (OW of HOH 1), atom 2 (H1 of HOH 1) and atom 3 (H2 of HOH 1)".
std::string describe(const Labels& labels, const kernels::ConstraintGroup& constraint_group);

/// Throws the BlowUp for constraints that could not be met in the step from `step`.
[[noreturn]] void report_broken_constraints(std::int64_t step, const Labels& labels,
                                            const kernels::ConstraintGroup& constraint_group);

}  // namespace quadrel::md
