#include "md/engine/forces/bonded/bonded_forces.hpp"

#include "md/engine/forces/bonded/split_terms.kernel.h"
#include "md/engine/forces/bonded/terms_in_order.hpp"
#include "md/physics/integrate/ramp.hpp"
#include "md/physics/pair/pair_terms.hpp"

namespace quadrel::kernels {

// The kernel of terms_in_windows.gpu.h, which has no CPU version. Its launch is checked against this signature.
void work_out_terms_in_windows(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_PARAMETERS, SELECTION_PARAMETERS,
                               uint term_count, uint terms_each, uint parity);

}  // namespace quadrel::kernels

namespace quadrel::md {
namespace {

/// Under PME a weighted pair takes its share of the plain q q / r, and not of the real-space part alone.
kernels::PairRules rules_for_weighted_pairs(ForceField force_field) {
    if (force_field.coulomb.method == CoulombMethod::pme) force_field.coulomb = {CoulombMethod::plain};
    return pair_rules(force_field);
}

/// A launch shape with a thread for each item. Items differ widely in their work, and a GPU balances that load by
/// itself as it schedules the groups.
device::Shape thread_for_each(std::size_t items, std::size_t group_size) {
    return {items / group_size + 1, group_size};
}

/// What `PositionRestraint::set` indexes.
std::vector<kernels::StepRamp> stiffness_table(const std::vector<RestraintSet>& sets, const Dynamics& dynamics) {
    std::vector<kernels::StepRamp> table = stiffness_ramps(sets, dynamics);
    table.push_back({1, 1, 0, 0});
    return table;
}

}  // namespace

BondedForces::BondedForces(const IndexedAtoms& indexed, const ForceField& force_field, const TermTable& table)
    : ForceTerm(indexed, table.terms.size() / indexed.atoms().communicator().size()),
      own_box_(table.own_box),
      laps_(indexed.device().upload(table.laps)),
      rules_(indexed.device().upload(std::vector{rules_for_weighted_pairs(force_field)})),
      pair_table_(indexed.device().upload(lennard_jones_table(force_field))),
      patches_(indexed.device().upload(table.patches)),
      references_(indexed.device().upload(table.references)),
      restraint_sets_(table.restraint_sets),
      stiffnesses_(indexed.device().upload(stiffness_table(restraint_sets_, {}))) {
    comm::Communicator& communicator = indexed.atoms().communicator();
    if (communicator.is_alone()) {
        load(table);
    } else {
        shared_.emplace(communicator, indexed.atoms().id_count(), table);
    }
}

void BondedForces::load(const TermList& list) {
    device::Device& device = indexed().device();
    near_terms_ = list.near_terms;
    far_terms_ = list.far_terms;
    terms_ = device.upload(list.terms);
    members_ = device.upload(list.members);
    slot_starts_ = device.upload(list.slot_starts);
    device.grow(slots_, list.members.size());
}

void BondedForces::take_residents(const std::vector<std::uint32_t>& ids) {
    const ResidentTerms own = shared_->fetch(ids);
    load(own);
    member_rows_ = indexed().device().upload(own.member_rows);
    row_ids_ = indexed().device().upload(own.row_ids);
    own_terms_ = {indexed().atoms(), own.terms.size()};
    their_rows_ = {indexed().atoms(), own.row_ids.size()};
}

void BondedForces::adopt(const TermPlan& plan) {
    domain_ = plan.domain;
    cells_ = plan.cells;
}

void BondedForces::start(const Dynamics& dynamics) {
    stiffnesses_.write(stiffness_table(restraint_sets_, dynamics));
}

template <class Kernel, class... Arguments>
device::Launch BondedForces::bind_to_rows(Kernel kernel, const Arguments&... rest) const {
    return indexed().bind(kernel, row_ids_.size(), slots_, slot_starts_, row_ids_, their_rows_.selected(),
                          their_rows_.selected_before(), static_cast<std::uint32_t>(row_ids_.size()), rest...);
}

device::Launch BondedForces::after_migration() {
    const SortScratch& sorted = cells_->own_scratch();
    return device::in_sequence(
        {indexed().bind(QUADREL_KERNEL(select_terms), terms_.size(), terms_, members_, member_rows_,
                        static_cast<std::uint32_t>(terms_.size()), own_terms_.flags(), their_rows_.flags()),
         own_terms_.list(), their_rows_.list(),
         bind_to_rows(QUADREL_KERNEL(prepare_rows), cells_->grid(), sorted.cell_slots, sorted.sort_entries,
                      domain_->tile_work())});
}

template <class Kernel, class... Arguments>
device::Launch BondedForces::bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const {
    return indexed().bind(kernel, shape, terms_, members_, patches_, references_, stiffnesses_, rules_, pair_table_,
                          slots_, own_terms_.selected(), own_terms_.selected_before(), rest...);
}

device::Launch BondedForces::add_up_slots(std::uint32_t parity) const {
    if (!uses_slots(parity)) return {};
    const DeviceAtoms& atoms = indexed().atoms();
    if (domain_ != nullptr) return bind_to_rows(QUADREL_KERNEL(add_slots_to_forces), parity);
    const device::Shape shape = thread_for_each(3 * atoms.size(), 128);
    if (atoms.device().traits().is_host && parity != kernels::MEASURING)
        return indexed().bind(device::Kernel{"sum_slots", kernels::sum_in_order}, shape, slots_, slot_starts_, forces(),
                              parity);
    return atoms.bind(indexed().program(), QUADREL_KERNEL(sum_slots), shape, slots_, slot_starts_, forces(), parity);
}

/// A window pays if its group has many terms, so it takes enough of them to keep the device busy. On an H200, ApoA1
/// takes 206 us a step with no windows, and 193 and 196 with four and eight terms to a thread.
device::Launch BondedForces::work_out_near_terms(std::uint32_t parity) const {
    constexpr std::size_t most_for_thread = 4;
    const std::size_t threads = kernels::WINDOW_GROUP * indexed().device().traits().compute_units;
    if (!indexed().has_fixed_point_forces() || near_terms_ < threads) {
        const device::Kernel kernel{"work_out_terms", kernels::work_out_in_order};
        return bind(kernel, thread_for_each(near_terms_, kernels::TERM_GROUP), near_terms_, parity);
    }
    const auto terms_each =
        static_cast<std::uint32_t>(kernels::WINDOW_GROUP * std::min(near_terms_ / threads + 1, most_for_thread));
    const device::Shape shape{near_terms_ / terms_each + 1, kernels::WINDOW_GROUP,
                              sizeof(kernels::WindowAtom) * kernels::WINDOW_IDS};
    return bind(QUADREL_GPU_KERNEL(work_out_terms_in_windows), shape, near_terms_, terms_each, parity);
}

std::vector<device::Launch> BondedForces::launches(std::uint32_t parity) const {
    if (parity == kernels::MEASURING) {
        return {bind(QUADREL_KERNEL(measure_terms), sums().shape(), laps_, own_box_, near_terms_, far_terms_,
                     static_cast<std::uint32_t>(terms_.size()), sums().parts(), sums().count()),
                add_up_slots(parity)};
    }
    const device::Launch far =
        far_terms_ == 0 ? device::Launch{}
                        : bind(QUADREL_KERNEL(work_out_far_terms), thread_for_each(far_terms_, kernels::TERM_GROUP),
                               laps_, own_box_, near_terms_, far_terms_, parity);
    return {work_out_near_terms(parity), far, add_up_slots(parity)};
}

}  // namespace quadrel::md
