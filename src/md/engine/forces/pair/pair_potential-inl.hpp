// Highway includes this once for each instruction set, hence the guard that toggles.

#if defined(QUADREL_PAIR_POTENTIAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef QUADREL_PAIR_POTENTIAL_INL
#undef QUADREL_PAIR_POTENTIAL_INL
#else
#define QUADREL_PAIR_POTENTIAL_INL
#endif

#include "device/cpu/lanes-inl.hpp"
#include "md/engine/core/atom_step.kernel.h"
#include "md/physics/pair/pair_rules.kernel.h"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {

/// The pair potential of physics/pair, compiled with a SIMD vector as `real`. The members here are what the
/// included files ask of their includer.
template <class real>
struct PairPotential {
    using PairRules = const kernels::PairRules&;  // by value, GCC would copy the rules for each cluster

    static HWY_INLINE real rule_constant(const kernels::PairRules* rules, int index) {
        using Number = typename real::Number;
        return real::all(std::is_same_v<Number, float> ? rules->constants_fp32[index] : rules->constants[index]);
    }

#include "md/physics/pair/pair_potential.kernel.h"

    using PairTable = const typename real::Number*;
    using IndexTag = hn::RebindToSigned<typename real::Tag>;
    static constexpr std::size_t fields = sizeof(LennardJonesTerms) / sizeof(real);

    /// Loads one row of the table into each lane.
    static HWY_INLINE LennardJonesTerms gather(PairTable table, hn::Vec<IndexTag> rows) {
        static_assert(fields == 4);
        const typename real::Tag d;
        const auto row_offsets = hn::ShiftLeft<2>(rows);
        return {hn::GatherIndex(d, table, row_offsets), hn::GatherIndex(d, table + 1, row_offsets),
                hn::GatherIndex(d, table + 2, row_offsets), hn::GatherIndex(d, table + 3, row_offsets)};
    }

    static HWY_INLINE LennardJonesTerms row_at(PairTable table, real index) {
        const auto [repulsion, attraction, cutoff_squared, switch_rate] = rows_at(table, index);
        return {repulsion, attraction, cutoff_squared, switch_rate};
    }

#include "md/physics/pair/pair_spline.kernel.h"

#include "md/engine/forces/pair/pair_share.kernel.h"

#include "md/engine/forces/pair/force_field_share.kernel.h"
};

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
