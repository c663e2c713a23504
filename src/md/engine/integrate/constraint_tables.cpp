#include "md/engine/integrate/constraint_tables.hpp"

#include <algorithm>

#include "md/engine/decomposition/home_table.hpp"
#include "md/engine/integrate/update_group_step.kernel.h"
#include "md/physics/constraints/constraint_groups.hpp"
#include "md/physics/constraints/virtual_sites.hpp"

namespace quadrel::md {
namespace {

std::vector<std::uint32_t> constraint_groups_by_centre(const std::vector<kernels::ConstraintGroup>& constraint_groups,
                                                       std::size_t atoms) {
    std::vector<std::uint32_t> indices(atoms, NO_ATOM);
    for (std::uint32_t index = 0; index < constraint_groups.size(); ++index)
        indices[constraint_groups[index].atoms[0]] = index;
    return indices;
}

/// Gives each shape a range of the list of update groups, and some groups of threads of its own.
kernels::UpdateGroupLayout lay_out_update_groups(std::size_t most_lone_atoms,
                                                 const std::vector<kernels::ConstraintGroup>& constraint_groups) {
    using namespace kernels;
    std::array<std::size_t, SHAPE_COUNT> counts{most_lone_atoms};
    for (const ConstraintGroup& constraint_group : constraint_groups) ++counts[constraint_group.shape];
    UpdateGroupLayout layout{};
    for (Shape shape = 0; shape < SHAPE_COUNT; ++shape) {
        const std::size_t at_once = update_groups_at_once(shape);
        layout.starts[shape + 1] = layout.starts[shape] + counts[shape];
        layout.first_thread_groups[shape + 1] =
            layout.first_thread_groups[shape] + (counts[shape] + at_once - 1) / at_once;
    }
    return layout;
}

std::vector<kernels::SiteRule> site_rules(const std::vector<VirtualSite>& sites) {
    std::vector<kernels::SiteRule> rules;
    rules.reserve(sites.size());
    for (std::uint32_t first_arm = 0; const VirtualSite& site : sites) {
        const auto arm_count = static_cast<std::uint32_t>(site.weights.size() - 1);
        rules.push_back({place_of(site), site.atoms[0], site.atoms[1], first_arm, arm_count});
        first_arm += arm_count;
    }
    return rules;
}

std::vector<kernels::SiteArm> site_arms_of(const std::vector<VirtualSite>& sites) {
    std::vector<kernels::SiteArm> arms;
    for (const VirtualSite& site : sites) {
        for (std::size_t parent = 1; parent < site.weights.size(); ++parent)
            arms.push_back({weights_of(site, parent), site.parents()[parent]});
    }
    return arms;
}

std::vector<kernels::SiteParent> site_parents_of(const std::vector<VirtualSite>& sites) {
    std::vector<kernels::SiteParent> site_parents;
    for (std::uint32_t index = 0; index < sites.size(); ++index) {
        const VirtualSite& site = sites[index];
        for (std::size_t parent = 0; parent < site.weights.size(); ++parent)
            site_parents.push_back({weights_of(site, parent), site.parents()[parent], index});
    }
    std::ranges::stable_sort(site_parents, {}, &kernels::SiteParent::id);
    return site_parents;
}

std::size_t lone_atoms_in(const System& system, const std::vector<kernels::ConstraintGroup>& constraint_groups) {
    std::size_t count = system.size() - system.topology.sites.size();
    for (const kernels::ConstraintGroup& constraint_group : constraint_groups)
        count -= atoms_of(constraint_group).size();
    return count;
}

std::uint32_t centre_of(const kernels::ConstraintGroup& constraint_group) {
    return constraint_group.atoms[0];
}

}  // namespace

/// A group is filed under each of its atoms. A site may have any number of parents, so each of its atoms has only the
/// site's id, and under that id is a record for each parent.
struct ConstraintTables::Homes {
    struct Parent {
        std::uint32_t site;
        std::uint32_t id;
        VirtualSite::Weights weights;
        double across;
        Vec3 local;
    };

    Homes(comm::Communicator& ranks, const System& system, const std::vector<kernels::ConstraintGroup>& all_groups)
        : groups(ranks, system.size(),
                 [&](const auto& file) {
                     for (const kernels::ConstraintGroup& group : all_groups) {
                         for (const std::uint32_t id : atoms_of(group)) file(id, group);
                     }
                 }),
          site_ids(ranks, system.size(),
                   [&](const auto& file) {
                       for (const VirtualSite& site : system.topology.sites) {
                           for (const std::uint32_t id : site.atoms) file(id, site.atoms[0]);
                       }
                   }),
          parents(ranks, system.size(), [&](const auto& file) {
              for (const auto& [ids, weights, across, local] : system.topology.sites) {
                  for (std::size_t k = 0; k < weights.size(); ++k)
                      file(ids[0], {ids[0], ids[k + 1], weights[k], across, local});
              }
          }) {}

    [[nodiscard]] std::vector<kernels::ConstraintGroup> groups_with(const std::vector<std::uint32_t>& ids) const {
        std::vector<kernels::ConstraintGroup> found = groups.fetch(ids);
        std::ranges::sort(found, {}, centre_of);
        const auto are_one = [](const auto& a, const auto& b) { return centre_of(a) == centre_of(b); };
        found.erase(std::unique(found.begin(), found.end(), are_one), found.end());
        return found;
    }

    [[nodiscard]] std::vector<VirtualSite> sites_with(const std::vector<std::uint32_t>& ids) const {
        std::vector<std::uint32_t> wanted = site_ids.fetch(ids);
        sort_and_drop_repeats(wanted);
        std::vector<VirtualSite> found;
        for (const Parent& parent : parents.fetch(wanted)) {
            if (found.empty() || found.back().atoms[0] != parent.site)
                found.push_back({{parent.site}, {}, parent.across, parent.local});
            found.back().atoms.push_back(parent.id);
            found.back().weights.push_back(parent.weights);
        }
        return found;
    }

    HomeTable<kernels::ConstraintGroup> groups;
    HomeTable<std::uint32_t> site_ids;
    HomeTable<Parent> parents;
};

ConstraintTables::ConstraintTables(const DeviceAtoms& atoms, const System& system,
                                   const std::vector<kernels::ConstraintGroup>& constraint_groups)
    : own_groups(atoms, 0), own_sites(atoms, 0), atoms_(atoms) {
    if (atoms.communicator().is_alone()) {
        load(constraint_groups, system.topology.sites, lone_atoms_in(system, constraint_groups));
    } else {
        homes_ = std::make_unique<Homes>(atoms.communicator(), system, constraint_groups);
        load({}, {}, 0);
    }
}

ConstraintTables::~ConstraintTables() = default;

void ConstraintTables::load(const std::vector<kernels::ConstraintGroup>& some_groups,
                            const std::vector<VirtualSite>& some_sites, std::size_t most_lone_atoms) {
    device::Device& device = atoms_.device();
    groups = device.upload(some_groups);
    group_led_by = device.upload(constraint_groups_by_centre(some_groups, atoms_.id_count()));
    update_group_layout = lay_out_update_groups(most_lone_atoms, some_groups);
    update_groups = device.allocate<kernels::ConstraintGroup>(update_group_layout.starts[kernels::SHAPE_COUNT]);
    own_groups = {atoms_, some_groups.size()};
    sites = device.upload(site_rules(some_sites));
    site_arms = device.upload(site_arms_of(some_sites));
    site_parents = device.upload(site_parents_of(some_sites));
    own_sites = {atoms_, some_sites.size()};
}

void ConstraintTables::take_residents(const std::vector<std::uint32_t>& ids) {
    const std::vector<kernels::ConstraintGroup> some_groups = homes_->groups_with(ids);
    load(some_groups, homes_->sites_with(ids), std::max<std::size_t>(ids.size(), 1));
}

kernels::ConstraintGroup ConstraintTables::group_around(std::uint32_t centre) const {
    const std::vector<kernels::ConstraintGroup> candidates = homes_ ? homes_->groups_with({centre}) : groups.read();
    return *std::ranges::find(candidates, centre, centre_of);
}

}  // namespace quadrel::md
