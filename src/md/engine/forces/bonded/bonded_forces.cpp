#include "md/engine/forces/bonded/bonded_forces.hpp"

#include "md/engine/forces/bonded/split_terms.kernel.h"
#include "md/engine/forces/bonded/terms_in_order.hpp"
#include "md/physics/integrate/ramp.hpp"
#include "md/physics/pair/pair_terms.hpp"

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
    : ForceTerm(indexed, table.terms.size()),
      near_terms_(table.near_terms),
      far_terms_(table.far_terms),
      own_box_(table.own_box),
      laps_(indexed.device().upload(table.laps)),
      rules_(indexed.device().upload(std::vector{rules_for_weighted_pairs(force_field)})),
      pair_table_(indexed.device().upload(lennard_jones_table(force_field))),
      terms_(indexed.device().upload(table.terms)),
      members_(indexed.device().upload(table.members)),
      patches_(indexed.device().upload(table.patches)),
      references_(indexed.device().upload(table.references)),
      restraint_sets_(table.restraint_sets),
      stiffnesses_(indexed.device().upload(stiffness_table(restraint_sets_, {}))),
      slot_starts_(indexed.device().upload(table.slot_starts)),
      slots_(indexed.device().allocate<Vec3>(table.members.size())),
      own_terms_(indexed.atoms(), table.terms.size()),
      their_atoms_(indexed.atoms(), indexed.atoms().id_count()) {}

void BondedForces::adopt(const TermPlan& plan) {
    domain_ = plan.domain;
    cells_ = plan.cells;
}

void BondedForces::start(const Dynamics& dynamics) {
    stiffnesses_.write(stiffness_table(restraint_sets_, dynamics));
}

device::Launch BondedForces::after_migration() {
    const DeviceAtoms& atoms = indexed().atoms();
    device::Program& program = indexed().program();
    const auto ids = static_cast<std::uint32_t>(atoms.id_count());
    const device::Shape by_tile{kernels::tile_count(cells_->grid()), kernels::TERM_GROUP};
    return device::in_sequence(
        {indexed().bind(QUADREL_KERNEL(select_terms), terms_.size(), terms_, members_,
                        static_cast<std::uint32_t>(terms_.size()), own_terms_.flags(), their_atoms_.flags()),
         own_terms_.list(), their_atoms_.list(),
         program.bind(QUADREL_KERNEL(clear_slots), atoms.device().shape_for_items(atoms.size()), slots_, slot_starts_,
                      their_atoms_.selected(), their_atoms_.selected_before(), ids),
         atoms.bind(program, QUADREL_KERNEL(weigh_terms), by_tile, cells_->grid(), cells_->starts(), slot_starts_,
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
    if (domain_ != nullptr) {
        return indexed().bind(QUADREL_KERNEL(add_slots_to_forces), atoms.size(), slots_, slot_starts_,
                              their_atoms_.selected(), their_atoms_.selected_before(),
                              static_cast<std::uint32_t>(atoms.id_count()), parity);
    }
    const device::Shape shape = thread_for_each(3 * atoms.size(), 128);
    if (atoms.device().traits().is_host && parity != kernels::MEASURING)
        return indexed().bind(device::Kernel{"sum_slots", kernels::sum_in_order}, shape, slots_, slot_starts_, forces(),
                              parity);
    return atoms.bind(indexed().program(), QUADREL_KERNEL(sum_slots), shape, slots_, slot_starts_, forces(), parity);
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
    const device::Kernel near{"work_out_terms", kernels::work_out_in_order};
    return {bind(near, thread_for_each(near_terms_, kernels::TERM_GROUP), near_terms_, parity), far,
            add_up_slots(parity)};
}

}  // namespace quadrel::md
