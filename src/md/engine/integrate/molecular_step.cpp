#include "md/engine/integrate/molecular_step.hpp"

#include <algorithm>

#include "base/assertion.hpp"
#include "md/engine/integrate/split_molecules.kernel.h"
#include "md/engine/integrate/step_in_passes.hpp"
#include "md/engine/integrate/update_group_step.kernel.h"
#include "md/model/molecules.hpp"
#include "md/physics/constraints/constraint_groups.hpp"

namespace quadrel::md {
namespace {

std::vector<std::uint32_t> constraint_groups_by_centre(const std::vector<kernels::ConstraintGroup>& constraint_groups,
                                                       std::size_t atoms) {
    std::vector<std::uint32_t> indices(atoms, NO_ATOM);
    for (std::uint32_t index = 0; index < constraint_groups.size(); ++index)
        indices[constraint_groups[index].atoms[0]] = index;
    return indices;
}

/// Gives each shape a range of the list of update groups. A range has the capacity for the update groups of all ranks,
/// and is padded to a multiple of MOVE_GROUP, so that no group of threads works on two shapes.
kernels::UpdateGroupLayout lay_out_update_groups(const System& system,
                                                 const std::vector<kernels::ConstraintGroup>& constraint_groups) {
    using namespace kernels;
    std::array<std::size_t, SHAPE_COUNT> counts{system.size() - system.topology.sites.size()};
    for (const ConstraintGroup& constraint_group : constraint_groups) {
        ++counts[constraint_group.shape];
        counts[LONE_ATOM] -= member_count(constraint_group.shape);
    }
    UpdateGroupLayout layout{};
    for (Shape shape = 0; shape < SHAPE_COUNT; ++shape)
        layout.starts[shape + 1] = layout.starts[shape] + (counts[shape] + MOVE_GROUP - 1) / MOVE_GROUP * MOVE_GROUP;
    return layout;
}

std::vector<kernels::SiteRule> site_rules(const Topology& topology) {
    std::vector<kernels::SiteRule> rules;
    rules.reserve(topology.sites.size());
    for (const VirtualSite& site : topology.sites) {
        const auto [id, a, b, c] = site.atoms;
        rules.push_back({{site.along_b, site.along_c, site.across}, id, {a, b, c}});
    }
    return rules;
}

std::vector<kernels::SiteParent> site_parents_of(const Topology& topology) {
    std::vector<kernels::SiteParent> site_parents;
    for (std::uint32_t site = 0; site < topology.sites.size(); ++site) {
        for (std::uint32_t parent = 0; parent < 3; ++parent) {
            site_parents.push_back({topology.sites[site].atoms[1 + parent], site, parent});
        }
    }
    std::ranges::stable_sort(site_parents, {}, &kernels::SiteParent::id);
    return site_parents;
}

/// For each atom, the atoms that its rank must also have: those that share a bonded term, a constraint group or a
/// virtual site with it. Under PME an excluded pair counts too, since its Ewald correction is computed as a bonded
/// term.
Partners bonded_partners_in(const System& system, const std::vector<kernels::ConstraintGroup>& constraint_groups) {
    std::vector<AtomIds<2>> pairs;
    const auto add = [&](std::span<const std::uint32_t> ids) {
        for (const std::uint32_t a : ids) {
            for (const std::uint32_t b : ids) {
                if (a < b) pairs.push_back({a, b});
            }
        }
    };
    if (system.force_field.coulomb.method == CoulombMethod::pme) pairs = system.topology.exclusions;
    Topology::for_each_list(system.topology, [&](const auto& list) {
        for (const auto& item : list) add(item.atoms);
    });
    for (const kernels::ConstraintGroup& constraint_group : constraint_groups)
        add(std::span(constraint_group.atoms).first(kernels::member_count(constraint_group.shape)));
    sort_and_drop_repeats(pairs);
    return {pairs, system.size()};
}

}  // namespace

MolecularStep::MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system, bool double_precision)
    : MolecularStep(atoms, domain, system, double_precision, find_constraint_groups(system)) {}

MolecularStep::MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system, bool double_precision,
                             const std::vector<kernels::ConstraintGroup>& constraint_groups)
    : domain_(domain),
      labels_(system.labels),
      indexed_(atoms, system.force_field.coulomb.method == CoulombMethod::pme),
      bonded_(indexed_, system.force_field, make_term_table(system, constraint_groups)),
      constraint_groups_(atoms.device().upload(constraint_groups)),
      constraint_group_led_by_(atoms.device().upload(constraint_groups_by_centre(constraint_groups, system.size()))),
      update_group_layout_(lay_out_update_groups(system, constraint_groups)),
      update_groups_(
          atoms.device().allocate<kernels::ConstraintGroup>(update_group_layout_.starts[kernels::SHAPE_COUNT])),
      update_group_counts_(atoms.device().allocate<std::uint32_t>(kernels::SHAPE_COUNT)),
      sites_(atoms.device().upload(site_rules(system.topology))),
      site_parents_(atoms.device().upload(site_parents_of(system.topology))) {
    if (system.force_field.coulomb.method == CoulombMethod::pme) charges_.emplace(system, double_precision);
    if (domain == nullptr) return;
    const Partners bonded_partners = bonded_partners_in(system, constraint_groups);
    companion_starts_ = atoms.device().upload(
        std::vector<std::uint32_t>(bonded_partners.starts().begin(), bonded_partners.starts().end()));
    companion_ids_ = atoms.device().upload(bonded_partners.ids());
}

double MolecularStep::bytes_for(const Box& box) const {
    const double mesh =
        charges_ ? ParticleMesh::bytes_for(choose_mesh(charges_->coulomb, box), charges_->double_precision) : 0;
    return mesh + static_cast<double>(bonded_.bytes() + sizeof(kernels::ConstraintGroup) * update_groups_.size() +
                                      IndexedAtoms::bytes_per_atom * indexed_.atoms().size());
}

void MolecularStep::plan_for(const Box& box, const Cells* cells, FixedPointForceBuffer fixed_point) {
    QUADREL_ASSERT(fixed_point.unit == 0 || (domain_ == nullptr && !indexed_.device().traits().is_host));
    indexed_.use_fixed_point_forces(std::move(fixed_point));
    if (!charges_) return;
    const MeshSize size = choose_mesh(charges_->coulomb, box);
    if (!mesh_ || mesh_->size().points != size.points) {
        mesh_.reset();
        mesh_ = std::make_unique<ParticleMesh>(indexed_, *charges_, size);
    }
    mesh_->use_cells(cells);
}

template <class Kernel, class Item, class... Arguments>
device::Launch MolecularStep::bind_to(const device::Buffer<Item>& list, Kernel kernel, std::size_t items,
                                      const Arguments&... rest) const {
    return indexed_.bind(kernel, items, list, static_cast<std::uint32_t>(list.size()), rest...);
}

void MolecularStep::catch_up(const Box& box) {
    if (domain_ == nullptr) indexed_.device().run(note_local_indices());
    if (mesh_) mesh_->follow(box);
}

void MolecularStep::place_sites() const {
    if (has_sites()) indexed_.device().run(bind_to(sites_, QUADREL_KERNEL(place_sites), sites_.size()));
}

void MolecularStep::unscale_constraint_groups(Vec3 factors) const {
    indexed_.device().run(
        bind_to(constraint_groups_, QUADREL_KERNEL(unscale_constraint_groups), constraint_groups_.size(), factors));
}

device::Launch MolecularStep::note_local_indices() {
    indexed_.make_room();
    const std::size_t atoms = indexed_.atoms().size();
    const device::Shape listing{atoms / kernels::LISTING_GROUP + 1, kernels::LISTING_GROUP, sizeof(kernels::Listing)};
    device::Launch noting = device::in_sequence(
        {indexed_.bind(QUADREL_KERNEL(note_local_indices), atoms, update_group_counts_),
         indexed_.bind(QUADREL_KERNEL(list_update_groups), listing, update_group_layout_, update_groups_,
                       update_group_counts_, constraint_groups_, constraint_group_led_by_)});
    if (domain_ == nullptr) return noting;
    return device::in_sequence(
        {std::move(noting),
         indexed_.bind(QUADREL_KERNEL(look_for_bonded_partners), atoms, companion_starts_, companion_ids_),
         device::host_callback([this] { bonded_.choose_terms(); })});
}

std::vector<device::Launch> MolecularStep::find_forces(std::vector<device::Launch> pairs,
                                                       const kernels::IntegratorParams& integrator,
                                                       std::uint32_t parity) const {
    // An earlier branch has the first claim on the device, so the mesh goes first: its chain of short launches is the
    // longest. The bonded terms follow the pairs, because on several ranks the pairs' launch brings the ghosts'
    // positions.
    std::vector<std::vector<device::Launch>> branches;
    if (mesh_) branches.push_back(mesh_->launches(parity));
    branches.push_back(std::move(pairs));
    branches.push_back(bonded_.launches(parity));
    if (parity != kernels::MEASURING && (kernels::has_bath(integrator) || integrator.has_external_forces != 0))
        branches.back().push_back(
            indexed_.bind(QUADREL_KERNEL(prepare_moves), indexed_.atoms().size(), integrator, parity));

    std::vector<device::Launch> launches;
    // The branches cannot run concurrently in a measurement, where they all add to the same partial sums, nor on
    // several ranks, where host callbacks must run one at a time.
    if (parity == kernels::MEASURING || domain_ != nullptr) {
        for (auto& branch : branches) std::ranges::move(branch, std::back_inserter(launches));
    } else {
        launches.push_back(indexed_.device().concurrently(std::move(branches)));
    }

    // Virtual sites and constraint groups need the total forces on all their atoms, so on several ranks the ghosts get
    // them: once for the sites, and again, with the velocities, after the sites' forces have gone to their parents.
    const DeviceAtoms& atoms = indexed_.atoms();
    const bool shares_forces = domain_ != nullptr && (has_sites() || constraint_groups_.size() > 0);
    if (shares_forces) launches.push_back(indexed_.bind(QUADREL_KERNEL(merge_forces), atoms.size()));
    if (has_sites()) {
        if (shares_forces) launches.push_back(domain_->share({atoms.spare_velocities()}));
        launches.push_back(
            bind_to(sites_, QUADREL_KERNEL(pass_site_forces), site_parents_.size(), site_parents_, integrator, parity));
    }
    if (shares_forces) launches.push_back(domain_->share({atoms.spare_velocities(), atoms.velocities()}));
    return launches;
}

device::Launch MolecularStep::step_update_groups(const kernels::IntegratorParams& integrator,
                                                 std::uint32_t parity) const {
    const device::Shape shape{update_groups_.size() / kernels::MOVE_GROUP, kernels::MOVE_GROUP};
    device::Kernel kernel = QUADREL_KERNEL(step_update_groups);
    if (domain_ == nullptr) kernel.on_host = kernels::step_in_passes;
    return indexed_.bind(kernel, shape, update_group_layout_, update_groups_, update_group_counts_,
                         constraint_group_led_by_, integrator, parity);
}

std::vector<device::Launch> MolecularStep::attempt(device::Launch pairs, const kernels::IntegratorParams& integrator,
                                                   std::uint32_t parity, std::int64_t step) const {
    std::vector<device::Launch> launches = find_forces({std::move(pairs)}, integrator, parity);
    launches.push_back(step_update_groups(integrator, parity));
    if (has_sites() && domain_ != nullptr) launches.push_back(domain_->share({indexed_.atoms().positions(step + 1)}));
    if (has_sites()) launches.push_back(bind_to(sites_, QUADREL_KERNEL(carry_sites), sites_.size(), parity));
    return launches;
}

std::vector<kernels::Totals> MolecularStep::measure(const kernels::IntegratorParams& integrator) const {
    std::vector<device::Launch> launches = find_forces({}, integrator, kernels::MEASURING);
    if (has_sites()) {
        launches.push_back(bind_to(sites_, QUADREL_KERNEL(measure_sites), kernels::PART_COUNT, indexed_.parts()));
    }
    launches.push_back(bind_to(constraint_groups_, QUADREL_KERNEL(measure_constraint_groups), kernels::PART_COUNT,
                               integrator, indexed_.parts()));
    for (const device::Launch& launch : launches) indexed_.device().run_with_host_callbacks(launch);

    std::vector<kernels::Totals> totals = indexed_.take_totals();
    if (mesh_ && indexed_.atoms().communicator().is_first()) totals.push_back(mesh_->constant_terms());
    return totals;
}

void MolecularStep::count_in(WorkCounts& work_counts) const {
    work_counts.is_molecular = true;
    bonded_.count_in(work_counts);
    work_counts.constraint_groups = static_cast<double>(constraint_groups_.size());
    work_counts.sites = static_cast<double>(sites_.size());
    if (!mesh_) return;
    const auto& [points, order] = mesh_->size();
    work_counts.mesh_in_double = charges_->double_precision;
    work_counts.mesh_points = 1.0 * points[0] * points[1] * points[2];
    work_counts.spline_order = order;
}

void MolecularStep::report_broken(std::int64_t step, std::uint32_t constraint_group) const {
    report_broken_constraints(step, labels_, constraint_groups_.read()[constraint_group]);
}

}  // namespace quadrel::md
