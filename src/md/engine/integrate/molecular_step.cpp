#include "md/engine/integrate/molecular_step.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/assertion.hpp"
#include "md/engine/integrate/split_molecules.kernel.h"
#include "md/engine/integrate/step_in_passes.hpp"
#include "md/engine/integrate/update_group_sums.kernel.h"
#include "md/physics/constraints/constraint_groups.hpp"

namespace quadrel::md {

MolecularStep::MolecularStep(const DeviceAtoms& atoms, Domain* domain, const System& system,
                             const std::vector<Vec3>& positions,
                             const std::vector<kernels::ConstraintGroup>& constraint_groups,
                             const MakeTerms& make_terms)
    : domain_(domain),
      names_(atoms.communicator().is_first() ? AtomNames(system.labels) : AtomNames{}),
      indexed_(atoms),
      shares_forces_(domain != nullptr && !(system.topology.sites.empty() && constraint_groups.empty())),
      terms_(indexed_, make_terms(indexed_), shares_forces_),
      has_sites_(!system.topology.sites.empty()),
      tables_(atoms, system, constraint_groups),
      update_group_counts_(atoms.device().allocate<std::uint32_t>(kernels::SHAPE_COUNT)),
      site_virials_(atoms.device(), system.topology.sites.size()),
      update_group_sums_(atoms.device(), system.size(), 2) {
    if (const std::vector<ConstraintNetwork> networks = find_constraint_networks(system); !networks.empty()) {
        if (domain != nullptr) {
            throw InputError(fmt::format(
                "the constraints on {} form a chain or a ring, which is not supported on several "
                R"(ranks; use one rank. If they come from constraints = "all-bonds", "h-bonds" avoids them)",
                system.labels.describe(networks.front().atoms.front())));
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
    double bytes = static_cast<double>(sizeof(kernels::ConstraintGroup) * tables_.update_groups.size() +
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

void MolecularStep::take_residents(const std::vector<std::uint32_t>& ids) {
    tables_.take_residents(ids);
    for (const auto& term : terms_) term->take_residents(ids);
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
        indexed_.bind(QUADREL_KERNEL(list_update_groups), listing, tables_.update_group_layout, tables_.update_groups,
                      update_group_counts_, tables_.groups, tables_.group_led_by)};
    if (domain_ != nullptr) {
        launches.insert(launches.end(), {bind_to(tables_.groups, QUADREL_KERNEL(select_groups), tables_.groups.size(),
                                                 tables_.own_groups.flags()),
                                         tables_.own_groups.list(),
                                         bind_to(tables_.sites, QUADREL_KERNEL(select_sites), tables_.sites.size(),
                                                 tables_.site_arms, tables_.own_sites.flags()),
                                         tables_.own_sites.list()});
        for (const auto& term : terms_) {
            term->reserve();
            launches.push_back(term->after_migration());
        }
    }
    return device::in_sequence(std::move(launches));
}

std::optional<device::Launch> MolecularStep::derive_positions() const {
    if (!has_sites_) return {};
    return bind_to(tables_.sites, QUADREL_KERNEL(place_sites), tables_.sites.size(), tables_.site_arms);
}

device::Launch MolecularStep::before_scaling(const DeviceBox& box) const {
    return device::in_sequence(
        {bind_to(tables_.groups, QUADREL_KERNEL(unscale_constraint_groups), tables_.groups.size(), box.buffer()),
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
    if (has_sites_) {
        const TermForceArrays arrays = terms_.arrays(parity);
        if (shares_forces_) launches.push_back(domain_->ghosts().share_with_partners({atoms.forces()}));
        launches.push_back(bind_to(tables_.site_parents, QUADREL_KERNEL(pass_site_forces), tables_.site_parents.size(),
                                   tables_.sites, tables_.site_arms, arrays.first, arrays.second, arrays.count,
                                   parity));
    }
    if (shares_forces_) launches.push_back(domain_->ghosts().share_with_partners({atoms.forces(), atoms.velocities()}));
    return device::in_sequence(std::move(launches));
}

device::Launch MolecularStep::move_atoms(const TermForceArrays& arrays, std::uint32_t parity) const {
    const device::Shape shape{tables_.update_group_layout.first_thread_groups[kernels::SHAPE_COUNT],
                              kernels::MOVE_GROUP, kernels::MOVE_GROUP * sizeof(kernels::MovingMember)};
    const device::Kernel kernel{"step_update_groups", kernels::step_in_passes};
    device::Launch groups =
        indexed_.bind(kernel, shape, arrays.first, arrays.second, arrays.count, tables_.update_group_layout,
                      tables_.update_groups, update_group_counts_, parity);
    if (!networks_) return device::starting_early(std::move(groups));
    return indexed_.device().concurrently({{std::move(groups)}, {networks_->step(arrays, parity)}});
}

device::Launch MolecularStep::carry_sites(std::uint32_t parity) const {
    return has_sites_
               ? bind_to(tables_.sites, QUADREL_KERNEL(carry_sites), tables_.sites.size(), tables_.site_arms, parity)
               : device::Launch{};
}

device::Launch MolecularStep::attempt(device::Launch so_far, const device::Launch& beside_forces, std::uint32_t parity,
                                      std::int64_t step) {
    const bool shares_positions = has_sites_ && domain_ != nullptr;
    return device::in_sequence({terms_.step(std::move(so_far), beside_forces, parity), complete_forces(parity),
                                move_atoms(terms_.arrays(parity), parity),
                                shares_positions
                                    ? domain_->ghosts().share_with_partners({indexed_.atoms().positions(step + 1)})
                                    : device::Launch{},
                                carry_sites(parity)});
}

device::Launch MolecularStep::step_from_measurement() const {
    TermForceArrays none = terms_.arrays(0);
    none.count = 0;
    return device::in_sequence({move_atoms(none, 0), carry_sites(0)});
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
    if (has_sites_)
        add_sums(tables_.sites, QUADREL_KERNEL(measure_sites), site_virials_, offsetof(kernels::Totals, site_virial),
                 tables_.site_arms, tables_.own_sites.selected(), tables_.own_sites.selected_before());
    add_sums(tables_.groups, QUADREL_KERNEL(measure_update_groups), update_group_sums_,
             offsetof(kernels::Totals, update_groups), tables_.own_groups.selected(),
             tables_.own_groups.selected_before());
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
        report_broken_constraints(control.step[0] - 1, names_, networks_->broken_link(broken));
    report_broken_constraints(control.step[0] - 1, names_, atoms_of(tables_.group_around(broken)));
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
    work_counts.constraint_groups = static_cast<double>(tables_.groups.size());
    work_counts.sites = static_cast<double>(tables_.sites.size());
    for (const auto& term : terms_) term->count_in(work_counts);
}

}  // namespace quadrel::md
