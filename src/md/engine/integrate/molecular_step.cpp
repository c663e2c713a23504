#include "md/engine/integrate/molecular_step.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/assertion.hpp"
#include "md/engine/integrate/split_molecules.kernel.h"
#include "md/engine/integrate/step_in_passes.hpp"
#include "md/engine/integrate/update_group_sums.kernel.h"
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
    for (std::uint32_t first_arm = 0; const VirtualSite& site : topology.sites) {
        const auto arm_count = static_cast<std::uint32_t>(site.weights.size() - 1);
        rules.push_back({place_of(site), site.atoms[0], site.atoms[1], first_arm, arm_count});
        first_arm += arm_count;
    }
    return rules;
}

std::vector<kernels::SiteArm> site_arms_of(const Topology& topology) {
    std::vector<kernels::SiteArm> arms;
    for (const VirtualSite& site : topology.sites) {
        for (std::size_t parent = 1; parent < site.weights.size(); ++parent)
            arms.push_back({weights_of(site, parent), site.parents()[parent]});
    }
    return arms;
}

std::vector<kernels::SiteParent> site_parents_of(const Topology& topology) {
    std::vector<kernels::SiteParent> site_parents;
    for (std::uint32_t index = 0; index < topology.sites.size(); ++index) {
        const VirtualSite& site = topology.sites[index];
        for (std::size_t parent = 0; parent < site.weights.size(); ++parent)
            site_parents.push_back({weights_of(site, parent), site.parents()[parent], index});
    }
    std::ranges::stable_sort(site_parents, {}, &kernels::SiteParent::id);
    return site_parents;
}

}  // namespace

MolecularStep::MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system,
                             const std::vector<Vec3>& positions,
                             const std::vector<kernels::ConstraintGroup>& constraint_groups,
                             const MakeTerms& make_terms)
    : domain_(domain),
      labels_(system.labels),
      indexed_(atoms),
      shares_forces_(domain != nullptr && !(system.topology.sites.empty() && constraint_groups.empty())),
      terms_(indexed_, make_terms(indexed_), shares_forces_),
      random_kicks_(atoms.device().allocate<double>(3 * atoms.capacity())),
      constraint_groups_(atoms.device().upload(constraint_groups)),
      constraint_group_led_by_(atoms.device().upload(constraint_groups_by_centre(constraint_groups, system.size()))),
      update_group_layout_(lay_out_update_groups(system, constraint_groups)),
      update_groups_(
          atoms.device().allocate<kernels::ConstraintGroup>(update_group_layout_.starts[kernels::SHAPE_COUNT])),
      update_group_counts_(atoms.device().allocate<std::uint32_t>(kernels::SHAPE_COUNT)),
      sites_(atoms.device().upload(site_rules(system.topology))),
      site_arms_(atoms.device().upload(site_arms_of(system.topology))),
      site_parents_(atoms.device().upload(site_parents_of(system.topology))),
      site_virials_(atoms.device(), sites_.size()),
      update_group_sums_(atoms.device(), system.size(), 3) {
    if (const std::vector<ConstraintNetwork> networks = find_constraint_networks(system); !networks.empty()) {
        if (domain != nullptr) {
            throw InputError(
                fmt::format("the constraints on {} form a chain or a ring, which is not supported on several "
                            R"(ranks; use one, or constraints = "h-bonds")",
                            labels_.describe(networks.front().atoms.front())));
        }
        networks_.emplace(indexed_, system, networks, positions);
    }
    if (shares_forces_) domain->ghosts().expect_partners();
}

void MolecularStep::start(const Dynamics& dynamics) {
    for (const auto& term : terms_) term->start(dynamics);
}

void MolecularStep::adopt(const ModulePlan& plan) {
    QUADREL_ASSERT(plan.fixed_point.unit == 0 || !indexed_.device().traits().is_host);
    terms_.adopt(plan.pair_method, domain_);
    indexed_.use_fixed_point_forces(plan.fixed_point);
    for (const auto& term : terms_) term->adopt({plan.box, plan.cells, plan.pairs, domain_});
}

std::optional<CellRequest> MolecularStep::cell_request() const {
    for (const auto& term : terms_) {
        if (std::optional<CellRequest> request = term->cell_request()) return request;
    }
    return {};
}

void MolecularStep::reserve(const kernels::StepControl& control) {
    for (const auto& term : terms_) term->answer_overflow(control);
}

void MolecularStep::finish_half_kick() {
    for (const auto& term : terms_) term->finish_half_kick();
}

double MolecularStep::bytes_for(const Box& box, const kernels::StepControl& /*control*/) const {
    const auto vectors = static_cast<double>(sizeof(Vec3) * indexed_.atoms().size());
    double bytes = vectors + static_cast<double>(sizeof(kernels::ConstraintGroup) * update_groups_.size() +
                                                 IndexedAtoms::bytes_per_atom * indexed_.atoms().id_count());
    for (const auto& term : terms_) bytes += vectors + term->bytes_for(box);
    return bytes;
}

template <class Kernel, class Item, class... Arguments>
device::Launch MolecularStep::bind_to(const device::Buffer<Item>& list, Kernel kernel, auto shape,
                                      const Arguments&... rest) const {
    return indexed_.bind(kernel, shape, list, static_cast<std::uint32_t>(list.size()), rest...);
}

void MolecularStep::after_loading() {
    if (domain_ == nullptr) indexed_.device().run(index_atoms());
    if (networks_) indexed_.device().run(networks_->find_laps());
}

device::Launch MolecularStep::after_sort() {
    std::vector launches{index_atoms()};
    for (const auto& term : terms_) launches.push_back(term->after_sort());
    return device::in_sequence(std::move(launches));
}

device::Launch MolecularStep::index_atoms() {
    const std::size_t atoms = indexed_.atoms().size();
    const device::Shape listing{atoms / kernels::LISTING_GROUP + 1, kernels::LISTING_GROUP, sizeof(kernels::Listing)};
    std::vector launches{
        indexed_.bind(QUADREL_KERNEL(note_local_indices), atoms, update_group_counts_),
        indexed_.bind(QUADREL_KERNEL(list_update_groups), listing, update_group_layout_, update_groups_,
                      update_group_counts_, constraint_groups_, constraint_group_led_by_)};
    if (domain_ != nullptr) {
        indexed_.device().grow(random_kicks_, 3 * indexed_.atoms().capacity());
        launches.push_back(
            bind_to(constraint_groups_, QUADREL_KERNEL(flag_partners_in_groups), constraint_groups_.size()));
        launches.push_back(bind_to(sites_, QUADREL_KERNEL(flag_partners_in_sites), sites_.size(), site_arms_));
        for (const auto& term : terms_) {
            term->reserve();
            launches.push_back(term->after_migration());
        }
    }
    return device::in_sequence(std::move(launches));
}

std::optional<device::Launch> MolecularStep::derive_positions() const {
    if (!has_sites()) return {};
    return bind_to(sites_, QUADREL_KERNEL(place_sites), sites_.size(), site_arms_);
}

device::Launch MolecularStep::before_scaling(const DeviceBox& box) const {
    return device::in_sequence({bind_to(constraint_groups_, QUADREL_KERNEL(unscale_constraint_groups),
                                        constraint_groups_.size(), box.buffer()),
                                networks_ ? networks_->unscale(box.buffer()) : device::Launch{}});
}

device::Launch MolecularStep::follow_box() const {
    std::vector<device::Launch> launches;
    for (const auto& term : terms_) launches.push_back(term->follow_box());
    return device::in_sequence(std::move(launches));
}

device::Launch MolecularStep::complete_forces(std::uint32_t parity) const {
    // The ghosts get the forces once for the sites, and again, with the velocities, after the sites' forces have gone
    // to their parents.
    const DeviceAtoms& atoms = indexed_.atoms();
    std::vector<device::Launch> launches;
    if (has_sites()) {
        const TermForceArrays arrays = terms_.arrays(parity);
        if (shares_forces_) launches.push_back(domain_->ghosts().share_with_partners({atoms.forces()}));
        launches.push_back(bind_to(site_parents_, QUADREL_KERNEL(pass_site_forces), site_parents_.size(), sites_,
                                   site_arms_, arrays.first, arrays.second, arrays.count, parity));
    }
    if (shares_forces_) launches.push_back(domain_->ghosts().share_with_partners({atoms.forces(), atoms.velocities()}));
    return device::in_sequence(std::move(launches));
}

device::Launch MolecularStep::move_atoms(const TermForceArrays& arrays, std::uint32_t parity) const {
    const device::Shape shape{update_groups_.size() / kernels::MOVE_GROUP, kernels::MOVE_GROUP};
    const device::Kernel kernel{"step_update_groups", kernels::step_in_passes};
    device::Launch groups =
        indexed_.bind(kernel, shape, arrays.first, arrays.second, arrays.count, random_kicks_, update_group_layout_,
                      update_groups_, update_group_counts_, constraint_group_led_by_, parity);
    if (!networks_) return device::starting_early(std::move(groups));
    return indexed_.device().concurrently({{std::move(groups)}, {networks_->step(arrays, random_kicks_, parity)}});
}

device::Launch MolecularStep::draw_noise(std::uint32_t parity) const {
    const DeviceAtoms& atoms = indexed_.atoms();
    if (!kernels::has_bath(atoms.integrator())) return {};
    return atoms.bind(indexed_.program(), QUADREL_KERNEL(draw_random_kicks),
                      atoms.device().shape_for_items(atoms.size()), random_kicks_, parity);
}

device::Launch MolecularStep::carry_sites(std::uint32_t parity) const {
    return has_sites() ? bind_to(sites_, QUADREL_KERNEL(carry_sites), sites_.size(), site_arms_, parity)
                       : device::Launch{};
}

device::Launch MolecularStep::attempt(device::Launch so_far, const device::Launch& beside_forces, std::uint32_t parity,
                                      std::int64_t step) {
    const bool shares_positions = has_sites() && domain_ != nullptr;
    return device::in_sequence(
        {terms_.step(std::move(so_far), device::in_sequence({draw_noise(parity), beside_forces}), parity),
         complete_forces(parity), move_atoms(terms_.arrays(parity), parity),
         shares_positions ? domain_->ghosts().share_with_partners({indexed_.atoms().positions(step + 1)})
                          : device::Launch{},
         carry_sites(parity)});
}

device::Launch MolecularStep::step_from_measurement() const {
    TermForceArrays none = terms_.arrays(0);
    none.count = 0;
    return device::in_sequence({draw_noise(0), move_atoms(none, 0), carry_sites(0)});
}

device::Launch MolecularStep::measure(device::Launch so_far, const device::Launch& after_pairs,
                                      const DeviceTotals& totals) const {
    const TermForceArrays arrays = terms_.arrays(kernels::MEASURING);
    std::vector launches{terms_.measure(std::move(so_far), after_pairs, totals), complete_forces(kernels::MEASURING)};
    const auto add_sums = [&](const auto& list, auto kernel, const auto& sums, std::size_t offset, const auto&... own) {
        launches.push_back(bind_to(list, kernel, sums.shape(), own..., arrays.first, arrays.second, arrays.count,
                                   sums.parts(), sums.count()));
        launches.push_back(totals.add_up(sums, offset));
    };
    if (has_sites())
        add_sums(sites_, QUADREL_KERNEL(measure_sites), site_virials_, offsetof(kernels::Totals, site_virial),
                 site_arms_);
    add_sums(constraint_groups_, QUADREL_KERNEL(measure_update_groups), update_group_sums_,
             offsetof(kernels::Totals, update_groups));
    if (networks_) launches.push_back(networks_->measure(arrays, totals));
    return device::in_sequence(std::move(launches));
}

void MolecularStep::add_to(Measurement& measurement, const kernels::Totals& totals) const {
    terms_.add_energies(measurement, totals);
}

std::vector<Observation> MolecularStep::observe(const ObservationRequest& request) {
    for (const auto& term : terms_) {
        if (std::vector<Observation> found = term->observe(request); !found.empty()) return found;
    }
    return {};
}

std::vector<PeriodicObservation> MolecularStep::periodic_observations() {
    std::vector<PeriodicObservation> all;
    for (const auto& term : terms_) {
        if (std::optional<PeriodicObservation> own = term->periodic_observation()) all.push_back(std::move(*own));
    }
    return all;
}

void MolecularStep::report_failure(const kernels::StepControl& control) const {
    for (const auto& term : terms_) {
        if (control.blown_atom != NO_ATOM) term->report_failure(control);
    }
    const std::uint32_t broken = control.broken_constraint_group;
    if (broken == NO_ATOM) return;
    if (networks_ && broken >= BROKEN_LINK)
        report_broken_constraints(control.step[0] - 1, labels_, networks_->broken_link(broken));
    report_broken_constraints(control.step[0] - 1, labels_, atoms_of(constraint_groups_.read()[broken]));
}

void MolecularStep::save(Snapshot& snapshot) const {
    for (const auto& term : terms_) term->save(snapshot);
}

void MolecularStep::restore(const Snapshot& snapshot, bool is_exact) {
    for (const auto& term : terms_) term->restore(snapshot, is_exact);
}

void MolecularStep::set_module_state(const std::string& name, const std::vector<double>& numbers) {
    for (const auto& term : terms_) term->set_module_state(name, numbers);
}

void MolecularStep::count_in(WorkCounts& work_counts) const {
    work_counts.is_molecular = true;
    work_counts.constraint_groups = static_cast<double>(constraint_groups_.size());
    work_counts.sites = static_cast<double>(sites_.size());
    for (const auto& term : terms_) term->count_in(work_counts);
}

}  // namespace quadrel::md
