// The host's side of constraints: sorting them into constraint groups, and solving them for a whole state. The solvers
// themselves are in constraints.kernel.h.
#pragma once

#include <span>
#include <vector>

#include "md/model/atom_names.hpp"
#include "md/model/system.hpp"
#include "md/physics/constraints/constraint_networks.hpp"
#include "md/physics/constraints/constraints.kernel.h"

namespace quadrel::md {

/// Sorts the constraints into constraint groups, in the order of their first atoms. A group is a triangle, or a centre
/// with up to four atoms on it; constraints of any other shape are left to `find_constraint_networks`. Throws
/// InputError, naming the atoms, for three lengths that make no triangle.
std::vector<kernels::ConstraintGroup> find_constraint_groups(const System& system);

std::span<const std::uint32_t> atoms_of(const kernels::ConstraintGroup& constraint_group);

/// The geometry and masses of a constraint group at `positions`, which are by id, with nearest images from its centre.
kernels::Body body_of(const System& system, const Images& images, const kernels::ConstraintGroup& constraint_group,
                      const std::vector<Vec3>& positions);

/// These two gather the vectors of a group's atoms from an array by id, and scatter them back.
kernels::Members members_of(const kernels::ConstraintGroup& constraint_group, const std::vector<Vec3>& by_id);
void set_members(const kernels::ConstraintGroup& constraint_group, const kernels::Members& members,
                 std::vector<Vec3>& by_id);

/// Applies the constraints and virtual sites of a system to arrays on the host, which are by id. `system` must outlive
/// the solver.
class ConstraintSolver {
public:
    explicit ConstraintSolver(const System& system);

    /// Moves `positions` onto the constraints by SHAKE, along the bonds as they lie in `reference`, and keeps each
    /// group's centre of mass. Returns nothing, or the atoms of the first constraints for which that fails.
    std::vector<std::uint32_t> constrain(const Box& box, const std::vector<Vec3>& reference,
                                         std::vector<Vec3>& positions) const;

    /// Removes the part of `velocities` that would change the length of a constraint, and keeps each group's momentum.
    void project(const Box& box, const std::vector<Vec3>& positions, std::vector<Vec3>& velocities) const;

    void place_sites(const Box& box, std::vector<Vec3>& positions) const;

    /// Makes a state fit to start from: on the constraints, with its virtual sites placed, and with its sites and
    /// frozen atoms at rest. Throws InputError, naming the atoms, if a group is too far from its constraints for that.
    void prepare(const Box& box, State& state) const;

    [[nodiscard]] const std::vector<kernels::ConstraintGroup>& constraint_groups() const { return constraint_groups_; }
    [[nodiscard]] const std::vector<ConstraintNetwork>& networks() const { return networks_; }

private:
    const System& system_;
    std::vector<kernels::ConstraintGroup> constraint_groups_;
    std::vector<ConstraintNetwork> networks_;
};

/// Names two or more atoms for a message: "atom 1 (OW of HOH 1), atom 2 (H1 of HOH 1) and atom 3 (H2 of HOH 1)".
std::string describe(const Labels& labels, std::span<const std::uint32_t> ids);

/// Throws the BlowUp for constraints that could not be met in the step from `step`.
[[noreturn]] void report_broken_constraints(std::int64_t step, const AtomNames& names,
                                            std::span<const std::uint32_t> ids);

}  // namespace quadrel::md
