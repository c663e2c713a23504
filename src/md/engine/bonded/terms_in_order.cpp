// On a CPU, bonded terms mostly wait for their slots, which outgrow the cache. So a thread takes terms that follow each
// other and asks for their slots ahead, and the slots are summed in the order in which they lie. On Zen 5 that
// takes 1.2 ms of one core for dhfr, against 2.5.

#include "md/engine/bonded/terms_in_order.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/bonded/terms_in_order.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {

void work_out_all(Atoms atoms, Molecules molecules, TERM_PARAMETERS, uint term_count) {
    constexpr uint terms_ahead = 16;
    Totals unused;
    FOR_EACH_ITEM (atom, atoms.count) store(molecules.bonded_forces, atom, Vec3{});  // for atoms in no term
    FOR_EACH_ITEM (index, term_count) {
        const Term& later = terms[min(index + terms_ahead, term_count - 1)];
        for (int k = 0; k < chain_length(later.kind); ++k)
            __builtin_prefetch(slots + members[later.first_member + k].slot, 1);
        work_out_term(atoms, molecules, TERM_ARGUMENTS, index, false, &unused);
    }
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(work_out_all);

void work_out_in_order(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_PARAMETERS, uint term_count, const uint* /*chosen*/,
                       uint turn) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (may_step(atoms)) HWY_DYNAMIC_DISPATCH(work_out_all)(atoms, MOLECULES, TERM_ARGUMENTS, term_count);
}

void sum_in_order(ATOM_PARAMETERS, MOLECULE_PARAMETERS, const Vec3* slots, const uint* slot_starts, uint turn) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!may_step(atoms)) return;
    const Molecules molecules = MOLECULES;
    FOR_EACH_UNEVEN_ITEM (id, atoms.count) {
        if (slot_starts[2 * id] == slot_starts[2 * id + 1]) continue;
        Vec3 force{};
        for (uint slot = slot_starts[2 * id]; slot < slot_starts[2 * id + 1]; ++slot) force += slots[slot];
        store(molecules.bonded_forces, molecules.places[id], force);
    }
}

}  // namespace quadrel::kernels
#endif
