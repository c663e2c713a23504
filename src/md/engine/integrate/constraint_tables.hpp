#pragma once

#include <memory>
#include <vector>

#include "md/engine/constraints/update_groups.kernel.h"
#include "md/engine/constraints/virtual_sites.kernel.h"
#include "md/engine/decomposition/selection.hpp"

namespace quadrel::md {

/// The constraint groups and the virtual sites on the device, with the room for the list of update groups.
///
/// One rank has them all. A rank among several has those of its residents (see `Domain::renew_residents`), and selects
/// at each rebuild the ones that have an atom which it owns.
class ConstraintTables {
public:
    ConstraintTables(const DeviceAtoms& atoms, const System& system,
                     const std::vector<kernels::ConstraintGroup>& constraint_groups);
    ConstraintTables(const ConstraintTables&) = delete;
    ConstraintTables& operator=(const ConstraintTables&) = delete;
    ~ConstraintTables();

    // On several ranks, all must call these two together.
    void take_residents(const std::vector<std::uint32_t>& ids);
    [[nodiscard]] kernels::ConstraintGroup group_around(std::uint32_t centre) const;

    device::Buffer<kernels::ConstraintGroup> groups;
    device::Buffer<std::uint32_t> group_led_by;  ///< by id: the group whose centre an atom is, or NO_ATOM
    kernels::UpdateGroupLayout update_group_layout{};
    device::Buffer<kernels::ConstraintGroup> update_groups;
    Selection own_groups;

    device::Buffer<kernels::SiteRule> sites;
    device::Buffer<kernels::SiteArm> site_arms;
    device::Buffer<kernels::SiteParent> site_parents;
    Selection own_sites;

private:
    struct Homes;

    void load(const std::vector<kernels::ConstraintGroup>& some_groups, const std::vector<VirtualSite>& some_sites,
              std::size_t most_lone_atoms);

    const DeviceAtoms& atoms_;
    std::unique_ptr<Homes> homes_;  ///< null on one rank
};

}  // namespace quadrel::md
