// The force field's pair forces on the CPU, from the staged loop. Highway compiles this file once for each instruction
// set, and picks one at run time.

#include "md/engine/forces/pair/staged/forces.kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/forces/pair/staged/forces.cpu.cpp"
#include <hwy/foreach_target.h>

#include "md/engine/forces/pair/pair_potential-inl.hpp"
#include "md/engine/forces/pair/staged/loop-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

/// Takes a step if `parts` is null, and otherwise measures. `is_plain` says that there is no switch, no spline and no
/// Ewald sum, as is usual in open space. The compiler then drops those branches.
template <class T, bool is_plain>
void visit_staged_as(const Atoms& atoms, STAGED_FORCE_PARAMETERS, Sums* parts) {
    using Potential = PairPotential<Lanes<T>>;
    if (is_plain) rules.switched = rules.tabulated = 0;
    if (is_plain) rules.charged = FLAT_CORRECTION;
    const auto evaluate = [&](const auto& own, const auto& other, const auto& row, const auto& separation) HWY_ATTR
        __attribute__((always_inline)) {
        return Potential::share_of(
            Potential::interact_with_splines(rules, reinterpret_cast<const T*>(rows), {row[0], row[1], row[2], row[3]},
                                             own.of[0] * other.of[0], separation.r2),
            separation);
    };
    StagedLanes<T, Potential> loop(atoms, STAGING, charges);
    FOR_EACH_ITEM (part, shape.part_count) {
        Sums sums{};
        for (const uint atom : loop.atoms_in(part)) {
            const StagedPartners partners = unexcluded_partners(atoms, EXCLUSION_ARGUMENTS, atom);
            if (parts == nullptr) {
                use_staged_force(atoms, atom, loop.template sum_for<0>(atom, partners, evaluate).outputs);
                continue;
            }
            const StagedTotals totals = loop.template sum_for<SUM_KINETIC>(atom, partners, evaluate);
            add_staged_sums(&sums, &totals);
            measure_pair_force(atoms, atoms.system_params->molecular != 0, *atoms.integrator, atom, totals.outputs,
                               &sums);
        }
        if (parts != nullptr) parts[part] = sums;
    }
}

}  // namespace

void visit_staged(const Atoms& atoms, STAGED_FORCE_PARAMETERS, Sums* parts) {
    const bool is_plain = rules.switched == 0 && rules.tabulated == 0 && rules.charged == FLAT_CORRECTION;
    const auto visit = shape.is_double != 0
                           ? (is_plain ? visit_staged_as<double, true> : visit_staged_as<double, false>)
                           : (is_plain ? visit_staged_as<float, true> : visit_staged_as<float, false>);
    visit(atoms, shape, classes, by_class, rows, EXCLUSION_ARGUMENTS, rules, charges, parts);
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(visit_staged);

void step_staged_pairs(ATOM_PARAMETERS, STAGED_FORCE_PARAMETERS, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!begin_pairs(atoms, system_params->molecular != 0, parity)) return;
    HWY_DYNAMIC_DISPATCH(visit_staged)
    (atoms, shape, classes, by_class, rows, EXCLUSION_ARGUMENTS, rules, charges, nullptr);
}

void measure_staged_pairs(ATOM_PARAMETERS, STAGED_FORCE_PARAMETERS, Sums* parts) {
    HWY_DYNAMIC_DISPATCH(visit_staged)
    (ATOMS_AT_PARITY(0), shape, classes, by_class, rows, EXCLUSION_ARGUMENTS, rules, charges, parts);
}

}  // namespace quadrel::kernels
#endif
