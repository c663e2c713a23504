// Compiles a force term's evaluator for the CPU, and defines its md::CompiledEvaluator. A file named *.cpu.cpp includes
// this once, after the header that has the evaluator's parameters, and after defining
//
//   QUADREL_EVALUATOR_FILE   the evaluator's path, as in an #include
//   QUADREL_EVALUATOR        the name to give the CompiledEvaluator, in the namespace quadrel::md
//
// Highway has this file include itself once for each instruction set, so it has no include guard.
//
// This header is the body of the one file that includes it, so it may define things, and include others twice.
// NOLINTBEGIN(misc-definitions-in-headers,readability-duplicate-include)

#include "md/engine/forces/pair/halo_forces.hpp"
#include "md/engine/forces/pair/pair_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/forces/pair/compile_evaluator.hpp"
#include <hwy/foreach_target.h>

#include "md/engine/forces/pair/cpu_list_loop-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

/// The evaluator, with a SIMD vector as `real`.
template <class real>
struct OnLanes {
    struct Cubic {
        real c0, c1, c2, c3;
    };
    using CubicTable = const typename real::Number*;

    static HWY_INLINE Cubic cubic_at(CubicTable table, real index) {
        const auto [c0, c1, c2, c3] = rows_at(table, index);
        return {c0, c1, c2, c3};
    }

#include "md/engine/forces/pair/pair_share.kernel.h"

#include QUADREL_EVALUATOR_FILE
};

/// Stages the payloads of one tile's halo, and gives the loop the evaluator's shares.
template <class T>
class TileEvaluator {
public:
    using V = Lanes<T>;
    using Formula = OnLanes<V>;
    using Loop = TileLoop<T, Formula::OUTPUTS>;

    TileEvaluator(const Loop& loop, const double* parameters, const double* table, const double* payloads)
        : parameters_(*reinterpret_cast<const typename Formula::Parameters*>(parameters)),
          table_(reinterpret_cast<const T*>(table)),
          slots_(loop.entries().size()) {
        thread_local Column<T> memory;
        payloads_ = memory.reserve(fields * slots_);
        for (std::size_t slot = 0; slot < slots_; ++slot) {
            for (int field = 0; field < fields; ++field)
                payloads_[field * slots_ + slot] =
                    static_cast<T>(payloads[atom_in(loop.entries()[slot]) * fields + field]);
        }
    }

    HWY_INLINE typename Loop::Outputs walk(const Loop& loop, uint own_slot, typename Loop::Words words,
                                           Sums* sums) const {
        typename Formula::Payload own{};
        for (int field = 0; field < fields; ++field) own.of[field] = V::all(payloads_[field * slots_ + own_slot]);
        const auto evaluate = [&](const HaloViewpoint<T>& viewpoint, std::size_t slot, V r2) HWY_ATTR
            __attribute__((always_inline)) {
            typename Formula::Payload other{};
            for (int field = 0; field < fields; ++field) other.of[field] = V::load(payloads_ + field * slots_ + slot);
            const std::array way = viewpoint.from(slot);
            return Formula::share_of_pair(parameters_, table_, own, other, {way[0], way[1], way[2], r2});
        };
        return sums != nullptr ? loop.template walk_list<true, false>(own_slot, words, sums, evaluate)
                               : loop.template walk_list<false, false>(own_slot, words, sums, evaluate);
    }

private:
    static constexpr int fields = Formula::PAYLOAD_FIELDS;

    typename Formula::Parameters parameters_;
    const T* table_;
    std::size_t slots_;
    T* payloads_;  ///< an array of `slots_` numbers for each field
};

template <class T>
void evaluate_tiles_as(const Atoms& atoms, const Grid& grid, const Lists& lists, TERM_LOOP_PARAMETERS) {
    const auto walk = [&](uint index, HaloForces<T>& halo_outputs) HWY_ATTR {
        const typename TileEvaluator<T>::Loop loop(atoms, grid, lists, index, false, halo_outputs);
        Sums sums{};
        loop.walk_lists(TileEvaluator<T>(loop, parameters, table, payloads), parity == MEASURING ? &sums : nullptr);
        if (parity == MEASURING) parts[index] = as_term_sums(sums);
    };
    const auto use = [&](uint index, std::span<const Vec3> totals) HWY_ATTR {
        for (int k = 0; k < TileEvaluator<T>::Formula::OUTPUTS; ++k) {
            for (uint atom = lists.tiles[index].first_atom; const Vec3& own : totals)
                outputs[k * atoms.count + atom++] = own[k];
        }
    };
    for_each_tile<T>(atoms, grid, lists, {outputs, TileEvaluator<T>::Formula::OUTPUTS}, walk, use);
}

void evaluate_lists(const Atoms& atoms, const Grid& grid, const Lists& lists, TERM_LOOP_PARAMETERS) {
    const auto evaluate = grid.double_precision != 0 ? evaluate_tiles_as<double> : evaluate_tiles_as<float>;
    evaluate(atoms, grid, lists, parameters, table, payloads, outputs, parts, parity);
}

}  // namespace
}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {
namespace {

HWY_EXPORT(evaluate_lists);

void evaluate_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, TERM_LOOP_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    HWY_DYNAMIC_DISPATCH(evaluate_lists)(atoms, grid, LISTS, parameters, table, payloads, outputs, parts, parity);
}

// The evaluator again, for one pair at a time in fp64.
#include "md/engine/forces/pair/pair_share.kernel.h"

#include QUADREL_EVALUATOR_FILE

#include "md/engine/forces/pair/term_over_all_pairs.kernel.h"

}  // namespace
}  // namespace quadrel::kernels

namespace quadrel::md {

extern const CompiledEvaluator QUADREL_EVALUATOR{QUADREL_EVALUATOR_FILE,  sizeof(kernels::Parameters),
                                                 kernels::PAYLOAD_FIELDS, kernels::OUTPUTS,
                                                 kernels::evaluate_tiles, kernels::evaluate_all_pairs};

}  // namespace quadrel::md
#endif
// NOLINTEND(misc-definitions-in-headers,readability-duplicate-include)
