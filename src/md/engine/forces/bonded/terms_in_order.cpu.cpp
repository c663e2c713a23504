// The CPU versions of the bonded kernels. On a CPU, bonded terms mostly wait for their force slots, which outgrow the
// cache. So a thread takes consecutive terms and prefetches their slots, and the slots are summed in the order in which
// they lie in memory. On Zen 5 that halves the time of the bonded terms in the benchmark dhfr.

#include "md/engine/forces/bonded/terms_in_order.hpp"

#include <array>
#include <utility>

#include "kernel/cpu_team.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/forces/bonded/terms_in_order.cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE uint term_at(const uint* selected, uint number) {
    return selected != nullptr ? selected[number] : number;
}

/// Works out the consecutive terms of one kind from number `next` on, and returns the number after them, at most `end`.
/// These number the `selected` terms, or all if that is null. Each kind has its own loop, so that the compiler knows
/// the length of its chains and keeps them in registers. That saves a quarter of the time of dhfr's terms.
template <int kind>
uint work_out_run(Atoms atoms, MoleculeBuffers molecules, TERM_PARAMETERS, const uint* selected, uint next, uint end) {
    constexpr uint members_ahead = 48;
    const uint last_member = terms[term_at(selected, end - 1)].first_member;
    // The CPU never sums forces in fixed point. Telling the compiler so saves 1% of a step of dhfr.
    molecules.fixed_point.unit = 0;
    TermSums unused;
    for (; next < end && terms[term_at(selected, next)].kind == kind; ++next) {
        const uint index = term_at(selected, next);
        const uint later = terms[index].first_member + members_ahead;
        work_out_term(atoms, molecules, TERM_ARGUMENTS, nearest_images(), no_window(), index, false, &unused);
        for (int k = 0; k < chain_length(kind); ++k)
            __builtin_prefetch(slots + members[min(later + k, last_member)].slot, 1);
    }
    return next;
}

template <int... kind>
constexpr auto loops_for(std::integer_sequence<int, kind...> /*kinds*/) {
    return std::array{&work_out_run<kind>...};
}

}  // namespace

void work_out_all(Atoms atoms, MoleculeBuffers molecules, TERM_PARAMETERS, const uint* selected, uint count) {
    constexpr std::array loops = loops_for(std::make_integer_sequence<int, TERM_MAP + 1>{});
    const uint end = start_of_part(group_index() + 1, group_count(), count);
    for (uint next = start_of_part(group_index(), group_count(), count); next < end;)
        next = loops[terms[term_at(selected, next)].kind](atoms, molecules, TERM_ARGUMENTS, selected, next, end);
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(work_out_all);

void work_out_in_order(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_PARAMETERS, SELECTION_PARAMETERS, uint term_count,
                       uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!may_step(atoms)) return;
    const uint* const some = system_params->is_split != 0 ? selected : nullptr;
    HWY_DYNAMIC_DISPATCH(work_out_all)(atoms, MOLECULES, TERM_ARGUMENTS, some, SELECTED_BEFORE(term_count));
}

void sum_in_order(ATOM_PARAMETERS, MOLECULE_PARAMETERS, const Vec3* slots, const uint* slot_starts,
                  double* bonded_forces, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!may_step(atoms)) return;
    const MoleculeBuffers molecules = MOLECULES;
    const Vectors sums{bonded_forces, atoms.count};
    FOR_EACH_ITEM (atom, atoms.count) store(sums, atom, Vec3{});  // for atoms in no term
    Team::own().wait_for_all();
    FOR_EACH_UNEVEN_ITEM (id, atoms.count) {
        if (slot_starts[2 * id] == slot_starts[2 * id + 1]) continue;
        Vec3 force{};
        for (uint slot = slot_starts[2 * id]; slot < slot_starts[2 * id + 1]; ++slot) force += slots[slot];
        store(sums, molecules.local_indices[id], force);
    }
}

}  // namespace quadrel::kernels
#endif
