#include "md/engine/forces/bonded/bonded_forces.hpp"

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
      chosen_(
          indexed.device().allocate<std::uint32_t>(indexed.atoms().communicator().is_alone() ? 0 : 1 + near_terms_)) {}

void BondedForces::start(const Dynamics& dynamics) {
    stiffnesses_.write(stiffness_table(restraint_sets_, dynamics));
}

device::Launch BondedForces::after_migration() const {
    return device::in_sequence(
        {device::host_callback([this] { chosen_.write(std::array{0U}); }),
         indexed().bind(QUADREL_KERNEL(choose_terms), near_terms_, terms_, members_, near_terms_, chosen_)});
}

template <class Kernel, class... Arguments>
device::Launch BondedForces::bind(Kernel kernel, device::Shape shape, const Arguments&... rest) const {
    return indexed().bind(kernel, shape, terms_, members_, patches_, references_, stiffnesses_, rules_, pair_table_,
                          slots_, rest...);
}

std::vector<device::Launch> BondedForces::launches(std::uint32_t parity) const {
    device::Kernel working = QUADREL_KERNEL(work_out_terms);
    device::Kernel summing = QUADREL_KERNEL(sum_slots);
    if (parity != kernels::MEASURING && indexed().atoms().communicator().is_alone()) {
        working.on_host = kernels::work_out_in_order;
        summing.on_host = kernels::sum_in_order;
    }
    const device::Launch add_slots = indexed().bind(summing, thread_for_each(3 * indexed().atoms().size(), 128), slots_,
                                                    slot_starts_, forces(), parity);
    if (parity == kernels::MEASURING) {
        return {bind(QUADREL_KERNEL(measure_terms), sums().shape(), laps_, own_box_, near_terms_, far_terms_,
                     static_cast<std::uint32_t>(terms_.size()), sums().parts(), sums().count()),
                add_slots};
    }
    const device::Launch far =
        far_terms_ == 0 ? device::Launch{}
                        : bind(QUADREL_KERNEL(work_out_far_terms), thread_for_each(far_terms_, kernels::TERM_GROUP),
                               laps_, own_box_, near_terms_, far_terms_, parity);
    return {bind(working, thread_for_each(near_terms_ / indexed().atoms().communicator().size(), kernels::TERM_GROUP),
                 near_terms_, chosen_, parity),
            far, fills_forces(parity) ? add_slots : device::Launch{}};
}

}  // namespace quadrel::md
