// The force field's pair forces on the CPU. This is its evaluator for the loop of cpu_list_loop-inl.hpp, which differs
// from force_field_evaluator.kernel.h in looking up the parameters of a whole SIMD vector of pairs.
//
// Highway compiles this file once for each instruction set, and picks one at run time.

#include <algorithm>
#include <numeric>
#include <vector>

#include "md/engine/forces/pair/cpu_list_forces.hpp"
#include "md/engine/forces/pair/halo_forces.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/forces/pair/cpu_list_forces.cpu.cpp"
#include <hwy/foreach_target.h>

#include "md/engine/forces/pair/cpu_list_loop-inl.hpp"
#include "md/engine/forces/pair/pair_potential-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

/// The common kinds of `PairRules`. Each gets a pair loop of its own, compiled without branches on the rules.
enum class Style {
    plain_lj,  ///< Lennard-Jones alone: one type, and no switch, charges or spline
    flat,      ///< plain Coulomb or reaction field (FLAT_CORRECTION), and no spline
    ewald,     ///< the short Ewald correction polynomial (SHORT_CORRECTION), and no spline
    any_other,
};

Style style_of(const PairRules& rules) {
    if (rules.tabulated != 0) return Style::any_other;
    if (rules.charged == FLAT_CORRECTION) return Style::flat;
    if (rules.charged == SHORT_CORRECTION) return Style::ewald;
    return rules.type_count == 1 && rules.switched == 0 && rules.charged == 0 ? Style::plain_lj : Style::any_other;
}

/// The evaluator for one tile, in precision `T`.
template <class T, Style style>
class ForceFieldEvaluator {
public:
    using V = Lanes<T>;
    using Loop = TileLoop<T, 3>;
    using Potential = PairPotential<V>;
    using Terms = typename Potential::LennardJonesTerms;

    static constexpr bool general = style != Style::plain_lj;

    /// In the `general` styles, the loop must have staged the atoms' classes.
    ForceFieldEvaluator(const Atoms& atoms, const Loop& loop, const PairRules& rules, const std::byte* table)
        : atoms_(atoms),
          rules_(rules),
          table_(reinterpret_cast<const T*>(table)),
          entries_(loop.entries()),
          halo_(loop.halo()) {
        if (rules.type_count > V::width) {
            rank_types();
        } else {
            std::iota(common_types_.begin(), common_types_.begin() + rules.type_count, 0);
        }
        for (std::size_t rank = 0; rank < common_rows_.size(); ++rank)
            common_rows_[rank] = gather_row(common_types_[rank]);
    }

    /// Walks one atom's list, with the least work that serves that atom.
    HWY_INLINE typename Loop::Outputs walk(const Loop& loop, uint slot, typename Loop::Words words, Sums* sums) const {
        if (sums != nullptr) return walk_for<Work::force_and_sums>(loop, slot, words, sums);
        if constexpr (has_known_correction) {
            if (class_of(atoms_, atom_in(entries_[slot])).is_coulomb_only)
                return walk_for<Work::coulomb_force>(loop, slot, words, nullptr);
            if (rules_.switched == 0) return walk_for<Work::unswitched_force>(loop, slot, words, nullptr);
        }
        return walk_for<Work::force>(loop, slot, words, nullptr);
    }

private:
    static constexpr bool has_known_correction = style == Style::flat || style == Style::ewald;

    /// What is computed for one atom: the force on a Coulomb-only atom, the force when there is no switch, the force in
    /// general, or the force with the energies and the virial.
    enum class Work { coulomb_force, unswitched_force, force, force_and_sums };

    using Index = typename StagedHalo<T>::Type;
    using IndexTag = typename Potential::IndexTag;

    [[nodiscard]] HWY_INLINE Terms gather(uint own_type, hn::Vec<IndexTag> types) const {
        return Potential::gather(table_ + Potential::fields * own_type * rules_.type_count, types);
    }

    /// Ranks the atom types by how often they occur in the tile halo. The parameters of the commonest, as many as a
    /// vector has lanes, are looked up by a shuffle. That is a fraction of the cost of a gather, and serves for all of
    /// a solvent.
    void rank_types() {
        thread_local Column<Index> slot_ranks;
        std::vector<uint> counts(rules_.type_count);
        for (const Index type : std::span(halo_.types, entries_.size())) ++counts[type];
        std::vector<Index> rank_of(rules_.type_count, -1);
        for (Index rank = 0; rank < static_cast<Index>(min<std::size_t>(V::width, counts.size())); ++rank) {
            const auto commonest = std::ranges::max_element(counts);
            if (*commonest == 0) break;
            *commonest = 0;
            common_types_[rank] = static_cast<Index>(commonest - counts.begin());
            rank_of[common_types_[rank]] = rank;
        }
        ranks_ = slot_ranks.reserve(entries_.size());
        for (uint slot = 0; slot < entries_.size(); ++slot) ranks_[slot] = rank_of[halo_.types[slot]];
    }

    [[nodiscard]] HWY_INLINE Terms gather_row(uint own_type) const {
        return gather(own_type, hn::LoadU(IndexTag{}, common_types_.data()));
    }

    /// The parameters of the atom in `slot` with each of the common types. If its own type is not common, they are
    /// gathered into `spare`. The result is a reference because a copy would be made in halves of a vector and stall
    /// the loads that follow, which costs a sixth of the pair time of the lj64k benchmark on AVX2.
    [[nodiscard]] HWY_INLINE const Terms& row_for(uint slot, Terms& spare) const {
        if (!general) return common_rows_[0];
        if (ranks_[slot] >= 0) return common_rows_[ranks_[slot]];
        return spare = gather_row(halo_.types[slot]);
    }

    /// The parameters of `own_type` with each atom of the cluster that starts at `slot`. `row` holds those of
    /// `own_type` with the common types. A cluster with any other type in it takes a gather.
    [[nodiscard]] HWY_INLINE Terms terms_with(uint own_type, const Terms& row, std::size_t slot) const {
        if (!general) return row;
        const IndexTag d;
        const auto ranks = hn::Load(d, ranks_ + slot);
        if (!hn::AllFalse(d, ranks < hn::Zero(d))) [[unlikely]] {
            return gather(own_type, hn::Load(d, halo_.types + slot));
        }
        const auto lanes = hn::IndicesFromVec(typename V::Tag{}, ranks);
        return {hn::TableLookupLanes(row.repulsion.values, lanes), hn::TableLookupLanes(row.attraction.values, lanes),
                hn::TableLookupLanes(row.cutoff_squared.values, lanes),
                hn::TableLookupLanes(row.switch_rate.values, lanes)};
    }

    /// The rules, with constants for all that `style` and `work` fix, so that the compiler drops the branches.
    template <Work work>
    [[nodiscard]] HWY_INLINE PairRules rules_for() const {
        PairRules rules = rules_;
        if (!general) rules.switched = rules.charged = 0;
        if (work == Work::unswitched_force) rules.switched = 0;
        if (has_known_correction) rules.charged = style == Style::flat ? FLAT_CORRECTION : SHORT_CORRECTION;
        if (style != Style::any_other) rules.tabulated = 0;
        return rules;
    }

    template <Work work>
    HWY_INLINE typename Loop::Outputs walk_for(const Loop& loop, uint own_slot, typename Loop::Words words,
                                               Sums* sums) const {
        const PairRules rules = rules_for<work>();
        const T* const halo_charges = halo_.charges;
        const uint type = general ? halo_.types[own_slot] : 0;
        const V charge = general ? V::all(halo_charges[own_slot]) : V(0);
        Terms spare_row;
        const Terms& row = work == Work::coulomb_force ? spare_row : row_for(own_slot, spare_row);

        const auto evaluate = [&](const HaloViewpoint<T>& own, std::size_t slot, V r2) HWY_ATTR
            __attribute__((always_inline)) {
            const V charges = rules.charged != 0 ? charge * V::load(halo_charges + slot) : V(0);
            auto pair = work == Work::coulomb_force
                            ? Potential::interact_as_charges(rules, charges, r2, inverse_sqrt(r2))
                            : Potential::interact_with_splines(rules, table_, terms_with(type, row, slot), charges, r2);
            const std::array way = own.from(slot);  // only now, so that it takes no registers from the potential
            return Potential::share_of(pair, {way[0], way[1], way[2], r2});
        };
        return loop.template walk_list<work == Work::force_and_sums, general>(own_slot, words, sums, evaluate);
    }

    // These are copies and not references, so that the compiler knows that no store of a force changes them.
    Atoms atoms_;
    PairRules rules_;
    const T* table_;
    std::span<const uint> entries_;
    StagedHalo<T> halo_;
    std::array<Index, V::width> common_types_{};
    std::array<Terms, general ? V::width : 1> common_rows_;  ///< the parameters of each common type with them all
    Index* ranks_ = halo_.types;  ///< for each slot, the index of its type in `common_types_`, or -1
};

template <class T, Style style>
void walk_as(const Atoms& atoms, const Grid& grid, const Lists& lists, const PairRules& rules, const std::byte* table,
             uint index, HaloForces<T>& forces, Sums* sums) {
    using Evaluator = ForceFieldEvaluator<T, style>;
    const typename Evaluator::Loop loop(atoms, grid, lists, index, Evaluator::general, forces);
    loop.walk_lists(Evaluator(atoms, loop, rules, table), sums);
}

/// The pair loops, in the order of `Style`.
template <class T>
constexpr std::array walks{walk_as<T, Style::plain_lj>, walk_as<T, Style::flat>, walk_as<T, Style::ewald>,
                           walk_as<T, Style::any_other>};

// Moves a tile's atoms under `forces`, or in a molecular system stores the forces for a later launch. The arguments are
// copies, so that the compiler knows that no store changes them.
void step_atoms(Atoms atoms, Lists lists, Tile tile, IntegratorParams integrator, std::span<const Vec3> forces) {
    atoms.integrator = &integrator;
    const bool molecular = atoms.system_params->molecular != 0;

    // Other cores have read these positions for their halos, so a store must wait to get its cache line back. One store
    // to each line lets those waits overlap. In the loop they would come one by one, and hold up its loads.
    constexpr uint atoms_in_line = 8;
    for (uint atom = 0; !molecular && atom < tile.atom_count; atom += atoms_in_line)
        store(atoms.next_positions, tile.first_atom + atom, Vec3{});

    for (uint atom = tile.first_atom; const Vec3& force : forces)
        use_pair_force(atoms, molecular, lists, tile, atom++, force);
}

template <class T>
void visit_as(const Atoms& atoms, const Grid& grid, const Lists& lists, const PairRules& rules, const std::byte* table,
              const IntegratorParams& integrator, Sums* sums_by_tile) {
    const auto walk = [&](uint index, HaloForces<T>& forces) HWY_ATTR {
        Sums* sums = sums_by_tile != nullptr ? &(sums_by_tile[index] = {}) : nullptr;
        walks<T>[static_cast<int>(style_of(rules))](atoms, grid, lists, rules, table, index, forces, sums);
    };
    const auto use = [&](uint index, std::span<const Vec3> forces) HWY_ATTR {
        const Tile& tile = lists.tiles[index];
        if (sums_by_tile == nullptr) return step_atoms(atoms, lists, tile, integrator, forces);
        const bool molecular = atoms.system_params->molecular != 0;
        for (uint atom = tile.first_atom; const Vec3& force : forces)
            measure_pair_force(atoms, molecular, integrator, atom++, force, sums_by_tile + index);
    };
    for_each_tile<T>(atoms, grid, lists, {atoms.forces.numbers, 3}, walk, use);
}

}  // namespace

/// Takes a step if `sums_by_tile` is null, and otherwise measures.
void visit_tiles(const Atoms& atoms, const Grid& grid, const Lists& lists, const PairRules& rules,
                 const std::byte* table, const IntegratorParams& integrator, Sums* sums_by_tile) {
    const auto visit = grid.double_precision != 0 ? visit_as<double> : visit_as<float>;
    visit(atoms, grid, lists, rules, table, integrator, sums_by_tile);
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(visit_tiles);

void step_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!begin_pairs(atoms, system_params->molecular != 0 || system_params->is_split != 0, parity)) return;
    HWY_DYNAMIC_DISPATCH(visit_tiles)(atoms, grid, LISTS, rules, table, *atoms.integrator, nullptr);
}

void measure_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table,
                   Sums* sums_by_tile) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    HWY_DYNAMIC_DISPATCH(visit_tiles)(atoms, grid, LISTS, rules, table, *atoms.integrator, sums_by_tile);
}

}  // namespace quadrel::kernels
#endif
