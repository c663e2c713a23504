// Pair forces on the CPU: one atom against a cluster of the staged halo at a time. host_twins.hpp has the layout.

#include <algorithm>
#include <vector>

#include "md/engine/tiles/host_twins.hpp"
#include "md/engine/tiles/staged_halo.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/pairs/tile_forces.cpp"
#include <hwy/foreach_target.h>

#include "device/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

template <class real>
struct PairPotential {
    static HWY_INLINE real screen_term(const PairRules* rules, int power) {
        using Number = typename real::Number;
        return real::all(std::is_same_v<Number, float> ? rules->screen_fp32[power] : rules->screen[power]);
    }

#include "md/physics/pair_potential.h"

    using PairTable = const typename real::Number*;
    using IndexTag = hn::RebindToSigned<typename real::Tag>;
    static constexpr std::size_t fields = sizeof(LennardJonesTerms) / sizeof(real);

    static HWY_INLINE LennardJonesTerms gather(PairTable table, hn::Vec<IndexTag> rows) {
        static_assert(fields == 4);
        const typename real::Tag d;
        const auto places = hn::ShiftLeft<2>(rows);
        return {hn::GatherIndex(d, table, places), hn::GatherIndex(d, table + 1, places),
                hn::GatherIndex(d, table + 2, places), hn::GatherIndex(d, table + 3, places)};
    }

    static HWY_INLINE LennardJonesTerms row_at(PairTable table, real index) {
        if constexpr (std::is_same_v<typename real::Number, float>) {
            return gather(table, hn::ConvertTo(IndexTag{}, index.values));
        } else {  // by way of 32 bits, since only AVX-512 converts to 64 at once
            const hn::Rebind<std::int32_t, IndexTag> narrow;
            return gather(table, hn::PromoteTo(IndexTag{}, hn::DemoteTo(narrow, index.values)));
        }
    }

#include "md/physics/pair_spline.h"
};

/// The rules that get a loop of their own, with no branch in it.
enum class Style {
    bare,   ///< one type, and no switch, charges or spline
    flat,   ///< charges with a flat screen, and no spline
    ewald,  ///< charges with a short screen, and no spline
    any_other,
};

Style style_of(const PairRules& rules) {
    if (rules.tabulated != 0) return Style::any_other;
    if (rules.charged == FLAT_SCREEN) return Style::flat;
    if (rules.charged == SHORT_SCREEN) return Style::ewald;
    return rules.type_count == 1 && rules.switched == 0 && rules.charged == 0 ? Style::bare : Style::any_other;
}

template <class T, Style style>
class TileForces {
public:
    using V = Lanes<T>;
    using Potential = PairPotential<V>;
    using Terms = typename Potential::LennardJonesTerms;

    TileForces(const Atoms& atoms, const Grid& grid, const Lists& lists, const PairRules& rules, const std::byte* table,
               uint index)
        : atoms_(atoms),
          grid_(grid),
          lists_(lists),
          tile_(lists.tiles[index]),
          rules_(rules),
          table_(reinterpret_cast<const T*>(table)),
          halo_(atoms, lists, tile_, halo_of(grid, lists, index), general) {
        if (general) rank_types();
    }

    void step(const Motion& motion) const {
        // Two loops: the first is bound by arithmetic and the second by memory, and each runs better alone.
        thread_local std::vector<Vec3> scratch;
        scratch.resize(tile_.atom_count);
        Vec3* forces = scratch.data();
        for (uint own = 0; own < tile_.atom_count; ++own) forces[own] = force_on(tile_.first_atom + own);
        const bool molecular = atoms_.world->molecular != 0;
        for (uint own = 0; own < tile_.atom_count; ++own) {
            use_pair_force(atoms_, molecular, lists_, tile_, motion, tile_.first_atom + own, forces[own]);
        }
    }

    [[nodiscard]] Sums measure(const Motion& motion) const {
        Sums sums{};
        for (uint atom = tile_.first_atom; atom < tile_.first_atom + tile_.atom_count; ++atom) {
            const Vec3 force = walk_list<Work::force_and_sums>(atom, &sums);
            measure_pair_force(atoms_, atoms_.world->molecular != 0, motion, atom, force, &sums);
        }
        return sums;
    }

private:
    static constexpr bool general = style != Style::bare;
    static constexpr bool has_known_screen = style == Style::flat || style == Style::ewald;

    enum class Work { coulomb_force, unswitched_force, force, force_and_sums };

    using Index = typename StagedHalo<T>::Type;
    using IndexTag = typename Potential::IndexTag;

    [[nodiscard]] HWY_INLINE Terms gather(uint own_type, hn::Vec<IndexTag> types) const {
        return Potential::gather(table_ + Potential::fields * own_type * rules_.type_count, types);
    }

    /// The halo's commonest types, as many as fit a vector, are looked up by a shuffle. That is a fraction of the cost
    /// of a gather, and serves for all of a solvent.
    void rank_types() {
        thread_local Column<Index> slot_ranks;
        std::vector<uint> counts(rules_.type_count);
        for (const Index type : std::span(halo_.types, tile_.halo_size)) ++counts[type];
        std::vector<Index> rank_of(rules_.type_count, -1);
        for (Index rank = 0; rank < static_cast<Index>(min<std::size_t>(V::width, counts.size())); ++rank) {
            const auto commonest = std::ranges::max_element(counts);
            if (*commonest == 0) break;
            *commonest = 0;
            common_types_[rank] = static_cast<Index>(commonest - counts.begin());
            rank_of[common_types_[rank]] = rank;
        }
        ranks_ = slot_ranks.reserve(tile_.halo_size);
        for (uint slot = 0; slot < tile_.halo_size; ++slot) ranks_[slot] = rank_of[halo_.types[slot]];
    }

    /// `row` is that of `own_type` with the common types.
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

    [[nodiscard]] HWY_INLINE Vec3 force_on(uint atom) const {
        if constexpr (has_known_screen) {
            if (kind_of(atoms_, atom).is_bare_charge) return walk_list<Work::coulomb_force>(atom, nullptr);
            if (rules_.switched == 0) return walk_list<Work::unswitched_force>(atom, nullptr);
        }
        return walk_list<Work::force>(atom, nullptr);
    }

    template <Work work>
    HWY_INLINE Vec3 walk_list(uint atom, Sums* sums) const {
        constexpr bool measuring = work == Work::force_and_sums;
        PairRules rules = rules_;
        if (!general) rules.switched = rules.charged = 0;
        if (work == Work::unswitched_force) rules.switched = 0;
        if (has_known_screen) rules.charged = style == Style::flat ? FLAT_SCREEN : SHORT_SCREEN;
        if (style != Style::any_other) rules.tabulated = 0;
        const Kind kind = general ? kind_of(atoms_, atom) : Kind{};
        const Vec3 own = from_centre(atoms_, lists_, tile_, entry_of_own(atom));
        const Terms row = general ? gather(kind.type, hn::LoadU(IndexTag{}, common_types_.data())) : only_row_;
        const V out_of_range = 2 * grid_.reach_squared;
        V fx = 0;
        V fy = 0;
        V fz = 0;
        std::array<V, SUM_KINETIC> own_sums{};

        // Lists have gaps between them, which defeat the processor's own prefetching.
        const uint later = min(atom + 16, atoms_.count - 1);
        for (uint word = 0; word < lists_.lengths[later]; word += 16)
            __builtin_prefetch(list_words(grid_, lists_, later) + word);

        for (const uint word : std::span(list_words(grid_, lists_, atom), lists_.lengths[atom])) {
            const std::size_t slot = (word >> 16) * V::width;
            const V dx = own.x - V::load(halo_.x + slot);
            const V dy = own.y - V::load(halo_.y + slot);
            const V dz = own.z - V::load(halo_.z + slot);
            const V r2 = select(word, dx * dx + dy * dy + dz * dz, out_of_range);
            const V charges = rules.charged != 0 ? kind.charge * V::load(halo_.charges + slot) : V(0);
            const auto pair =
                work == Work::coulomb_force
                    ? Potential::interact_as_charges(rules, charges, r2, inverse_sqrt(r2))
                    : Potential::interact_with_splines(rules, table_, terms_with(kind.type, row, slot), charges, r2);
            fx += pair.force_over_r * dx;
            fy += pair.force_over_r * dy;
            fz += pair.force_over_r * dz;
            if (measuring) ADD_PAIR_SUMS(own_sums, pair, dx, dy, dz);
        }
        for (int term = 0; measuring && term < SUM_KINETIC; ++term) sums->of[term] += own_sums[term].sum();
        return {fx.sum(), fy.sum(), fz.sum()};
    }

    // Copies, so that the compiler knows that no store changes them.
    Atoms atoms_;
    Grid grid_;
    Lists lists_;
    Tile tile_;
    PairRules rules_;
    const T* table_;
    StagedHalo<T> halo_;
    Terms only_row_ = gather(0, hn::Zero(IndexTag{}));  ///< if there is one type
    std::array<Index, V::width> common_types_{};
    Index* ranks_ = nullptr;  ///< by slot: the place of its type among the common ones, or -1
};

template <class T, Style style>
void visit_as(const Atoms& atoms, const Grid& grid, const Lists& lists, const PairRules& rules, const std::byte* table,
              const Motion& motion, uint index, Sums* sums_by_tile) {
    const TileForces<T, style> tile(atoms, grid, lists, rules, table, index);
    if (sums_by_tile != nullptr) {
        sums_by_tile[index] = tile.measure(motion);
    } else {
        tile.step(motion);
    }
}

template <class T>
constexpr std::array visits{visit_as<T, Style::bare>, visit_as<T, Style::flat>, visit_as<T, Style::ewald>,
                            visit_as<T, Style::any_other>};

}  // namespace

/// Measures if there is a place for the sums, and otherwise takes a step.
void visit_tiles(const Atoms& atoms, const Grid& grid, const Lists& lists, const PairRules& rules,
                 const std::byte* table, const Motion& motion, Sums* sums_by_tile) {
    const auto visit = (grid.double_precision != 0 ? visits<double> : visits<float>)[static_cast<int>(style_of(rules))];
#pragma omp for schedule(dynamic) nowait
    for (uint index = grid.first_tile; index < grid.end_tile; ++index) {
        visit(atoms, grid, lists, rules, table, motion, index, sums_by_tile);
    }
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(visit_tiles);

void step_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table, Motion motion,
                uint turn) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!begin_pairs(atoms, world->molecular != 0, turn)) return;
    HWY_DYNAMIC_DISPATCH(visit_tiles)(atoms, grid, LISTS, rules, table, motion, nullptr);
}

void measure_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table, Motion motion,
                   Sums* sums_by_tile) {
    HWY_DYNAMIC_DISPATCH(visit_tiles)(ATOMS_ON_TURN(0), grid, LISTS, rules, table, motion, sums_by_tile);
}

}  // namespace quadrel::kernels
#endif
