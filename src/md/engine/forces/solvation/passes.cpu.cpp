// The kernels of generalised Born solvation on the CPU; see passes.kernel.h. Highway compiles this file once for each
// instruction set, and picks one at run time.

#include "md/engine/forces/solvation/passes.kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/forces/solvation/passes.cpu.cpp"
#include <hwy/foreach_target.h>

#include "md/engine/forces/pair/staged/loop-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

/// The formulas, with a SIMD vector as `real`.
template <class real>
struct BornFormulas {
#include "md/engine/forces/pair/pair_share.kernel.h"
#include "md/physics/solvation/born_pairs.kernel.h"

#include "md/engine/forces/solvation/pass_shares.kernel.h"
};

/// `sums` is how many of a PairShare's are needed.
template <class T, int pass, int sums>
void take_pass_as(const Atoms& atoms, const Solvation& solvation) {
    using Formulas = BornFormulas<Lanes<T>>;
    const BornRules rules = solvation.rules;
    const auto evaluate = [&](const auto& own, const auto& other, const auto& row, const auto& separation) HWY_ATTR
        __attribute__((always_inline)) {
        return Formulas::solvation_share(rules, pass, own, other, row.data(), separation, false);
    };
    StagedLanes<T, Formulas> loop(atoms, solvation.staging, payloads_in(solvation, pass));
    FOR_EACH_ITEM (index, solvation.staging.shape.part_count) {
        TermSums part{};
        for (const uint atom : loop.atoms_in(index)) {
            const StagedTotals totals = loop.template sum_for<sums>(atom, partners_in(pass, atom), evaluate);
            add_solvation_sums(&part, &totals);
            finish_pass(solvation, pass, atom, totals.outputs, totals.sums[SUM_BY_RADIUS], &part);
        }
        if (sums == SUM_KINETIC) *part_of_pass(solvation, pass, index) = part;
    }
}

template <class T>
void take_pass_in(const Atoms& atoms, const Solvation& solvation, int pass, bool measures) {
    if (pass == RADIUS_PASS) return take_pass_as<T, RADIUS_PASS, 0>(atoms, solvation);
    const auto polar =
        measures ? take_pass_as<T, POLAR_PASS, SUM_KINETIC> : take_pass_as<T, POLAR_PASS, SUM_BY_RADIUS + 1>;
    const auto chain = measures ? take_pass_as<T, CHAIN_PASS, SUM_KINETIC> : take_pass_as<T, CHAIN_PASS, 0>;
    (pass == POLAR_PASS ? polar : chain)(atoms, solvation);
}

}  // namespace

void take_born_pass(const Atoms& atoms, const Solvation& solvation, int pass, uint parity) {
    if (!needs_forces(atoms, parity)) return;
    const auto take = solvation.staging.shape.is_double != 0 ? take_pass_in<double> : take_pass_in<float>;
    take(atoms, solvation, pass, parity == MEASURING);
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(take_born_pass);

#define QUADREL_BORN_KERNEL(name, pass)                                                         \
    void name(ATOM_PARAMETERS, SOLVATION_PARAMETERS) {                                          \
        HWY_DYNAMIC_DISPATCH(take_born_pass)(ATOMS_AT_PARITY(parity), SOLVATION, pass, parity); \
    }

QUADREL_BORN_KERNEL(find_born_radii, RADIUS_PASS)
QUADREL_BORN_KERNEL(find_polar_forces, POLAR_PASS)
QUADREL_BORN_KERNEL(find_chain_forces, CHAIN_PASS)
QUADREL_BORN_KERNEL(measure_polar_forces, POLAR_PASS)
QUADREL_BORN_KERNEL(measure_chain_forces, CHAIN_PASS)

}  // namespace quadrel::kernels
#endif
