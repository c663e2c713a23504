// Pair forces on the CPU, from the half lists that neighbour/cpu_kernels.hpp describes. A thread takes one tile at a
// time, and copies its tile halo into a StagedHalo. The inner loop sets one atom against a cluster: as many consecutive
// slots as a SIMD vector has lanes, so positions need no gather. halo_forces.hpp brings the forces to their atoms.
//
// Highway compiles this file once for each instruction set, and picks one at run time.

#include <algorithm>
#include <numeric>
#include <vector>

#include "kernel/cpu_team.hpp"
#include "md/engine/forces/pair/cpu_list_forces.hpp"
#include "md/engine/forces/pair/halo_forces.hpp"
#include "md/engine/neighbour/cpu_list/staged_halo.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/forces/pair/cpu_list_forces.cpu.cpp"
#include <hwy/foreach_target.h>

#include "device/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

/// The pair potential of physics/pair, compiled with a SIMD vector as `real`. The members here are what the two
/// included files ask of their includer.
template <class real>
struct PairPotential {
    using PairRules = const kernels::PairRules&;  // by value, GCC would copy the rules for each cluster

    static HWY_INLINE real correction_term(const kernels::PairRules* rules, int index) {
        using Number = typename real::Number;
        return real::all(std::is_same_v<Number, float> ? rules->correction_fp32[index] : rules->correction[index]);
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
        if constexpr (std::is_same_v<typename real::Number, float>) {
            return gather(table, hn::ConvertTo(IndexTag{}, index.values));
        } else {  // by way of 32 bits, since only AVX-512 converts to 64 at once
            const hn::Rebind<std::int32_t, IndexTag> narrow;
            return gather(table, hn::PromoteTo(IndexTag{}, hn::DemoteTo(narrow, index.values)));
        }
    }

#include "md/physics/pair/pair_spline.kernel.h"
};

/// The common kinds of `PairRules`. Each gets a pair loop of its own, compiled without branches on the rules.
enum class Style {
    plain_lj,  ///< plain Lennard-Jones, despite the name: one type, and no switch, charges or spline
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

/// The tile halo as one of its atoms sees it. That atom's position is broadcast to all lanes.
template <class T>
class HaloViewpoint {
public:
    using V = Lanes<T>;

    HWY_INLINE HaloViewpoint(const StagedHalo<T>& halo, uint slot)
        : halo_(halo), x_(V::all(halo.x[slot])), y_(V::all(halo.y[slot])), z_(V::all(halo.z[slot])) {}

    /// The x, y and z of the vectors to the atom from each atom of the cluster that starts at `slot`.
    [[nodiscard]] HWY_INLINE std::array<V, 3> from(std::size_t slot) const {
        return {x_ - V::load(halo_.x + slot), y_ - V::load(halo_.y + slot), z_ - V::load(halo_.z + slot)};
    }

private:
    StagedHalo<T> halo_;
    V x_;
    V y_;
    V z_;
};

/// The pair loop over one tile, in precision `T`. The constructor stages the tile halo and zeroes the tile's
/// `HaloForces`, and `walk_lists` fills them.
template <class T, Style style>
class TileForces {
public:
    using V = Lanes<T>;
    using Potential = PairPotential<V>;
    using Terms = typename Potential::LennardJonesTerms;

    TileForces(const Atoms& atoms, const Grid& grid, const Lists& lists, const PairRules& rules, const std::byte* table,
               uint index, HaloForces<T>& forces)
        : atoms_(atoms),
          grid_(grid),
          lists_(lists),
          tile_(lists.tiles[index]),
          rules_(rules),
          table_(reinterpret_cast<const T*>(table)),
          entries_(halo_of(grid, lists, index)),
          halo_(atoms, lists, tile_, entries_, general),
          forces_(forces) {
        if (rules.type_count > V::width) {
            rank_types();
        } else {
            std::iota(common_types_.begin(), common_types_.begin() + rules.type_count, 0);
        }
        for (std::size_t rank = 0; rank < common_rows_.size(); ++rank)
            common_rows_[rank] = gather_row(common_types_[rank]);
        forces.start({entries_, tile_.halo_size}, reacting_);
    }

    /// Walks the lists of all the tile's atoms. Unless `sums` is null, it also adds the energies and the virial to it.
    /// Atoms are taken a vector's width at a time, so that one `sum_each` reduces the lanes of all their forces.
    void walk_lists(Sums* sums) const {
        const uint* next = list_words(grid_, lists_, tile_);
        const auto walk_next = [&](uint slot) HWY_ATTR {
            const Words words(next, lists_.lengths[tile_.first_atom + slot]);
            next += words.size();
            return sums != nullptr ? walk_list<Work::force_and_sums>(slot, words, sums) : force_on(slot, words);
        };
        for (uint first = 0; first < tile_.atom_count; first += V::width) {
            std::array<std::array<V, V::width>, 3> by_axis;
            for (uint lane = 0; lane < V::width; ++lane) {
                const Force force = first + lane < tile_.atom_count ? walk_next(first + lane) : Force{0, 0, 0};
                for (std::size_t axis = 0; axis < 3; ++axis) by_axis[axis][lane] = force[axis];
            }
            for (std::size_t axis = 0; axis < 3; ++axis) {
                T* forces = forces_.by_axis[axis] + first;
                (V::load(forces) + sum_each(by_axis[axis].data())).store(forces);
            }
        }
    }

private:
    static constexpr bool general = style != Style::plain_lj;
    static constexpr bool has_known_correction = style == Style::flat || style == Style::ewald;

    /// What `walk_list` computes for one atom: the force on a Coulomb-only atom, the force when there is no switch, the
    /// force in general, or the force with the energies and the virial.
    enum class Work { coulomb_force, unswitched_force, force, force_and_sums };

    using Words = std::span<const uint>;
    using Force = std::array<V, 3>;  ///< the force on one atom, as a partial sum in each lane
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

    [[nodiscard]] HWY_INLINE Force force_on(uint slot, Words words) const {
        if constexpr (has_known_correction) {
            if (atom_class_in(slot).is_coulomb_only) return walk_list<Work::coulomb_force>(slot, words, nullptr);
            if (rules_.switched == 0) return walk_list<Work::unswitched_force>(slot, words, nullptr);
        }
        return walk_list<Work::force>(slot, words, nullptr);
    }

    [[nodiscard]] HWY_INLINE AtomClass atom_class_in(uint slot) const {
        return class_of(atoms_, atom_in(entries_[slot]));
    }

    /// The weights of a cluster's pairs in `Sums`, which counts each pair twice. The weight is 2 for a slot below
    /// `reacting_`. It is 1 for the others, since the neighbour's tile lists the same pair.
    [[nodiscard]] HWY_INLINE V weights_at(std::size_t slot) const {
        return V(1) + if_below<T>(hn::Iota(typename V::Tag{}, static_cast<T>(slot)), reacting_, 1);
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

    static HWY_INLINE std::size_t slot_in(uint word) { return cluster_in(word) * V::width; }

    /// The squared distances to the atoms of the cluster that a list's word names. Lanes that the word masks out are
    /// put out of range.
    [[nodiscard]] HWY_INLINE V squares_for(const HaloViewpoint<T>& own, uint word) const {
        const auto [dx, dy, dz] = own.from(slot_in(word));
        return out_of_range_.in_lanes(word) + dx * dx + dy * dy + dz * dz;
    }

    /// Returns the force on the atom in `own_slot`, and adds the j-forces on its neighbours to `forces_`.
    ///
    /// In the `general` styles the chain of dependent instructions is long, so each r^2 is found one iteration early.
    /// On Zen 5 that saves about 10% of the pair time of the dhfr benchmark, and would cost that of lj64k 7%.
    template <Work work>
    HWY_INLINE Force walk_list(uint own_slot, Words list, Sums* sums) const {
        Force on_own{0, 0, 0};
        const auto [near, outer_shell] = parts_of(list);
        constexpr bool measuring = work == Work::force_and_sums;
        const PairRules rules = rules_for<work>();
        const HaloViewpoint<T> own(halo_, own_slot);
        const std::array<T*, 3> forces = forces_.by_axis;
        const T* const halo_charges = halo_.charges;
        const uint type = general ? halo_.types[own_slot] : 0;
        const V charge = general ? V::all(halo_charges[own_slot]) : V(0);
        Terms spare_row;
        const Terms& row = work == Work::coulomb_force ? spare_row : row_for(own_slot, spare_row);
        std::array<V, SUM_KINETIC> own_sums{};

        const auto add_cluster = [&](std::size_t slot, V r2) HWY_ATTR __attribute__((always_inline)) {
            const V charges = rules.charged != 0 ? charge * V::load(halo_charges + slot) : V(0);
            auto pair = work == Work::coulomb_force
                            ? Potential::interact_as_charges(rules, charges, r2, inverse_sqrt(r2))
                            : Potential::interact_with_splines(rules, table_, terms_with(type, row, slot), charges, r2);
            const std::array way = own.from(slot);
            UNROLLED
            for (std::size_t axis = 0; axis < 3; ++axis) {
                on_own[axis] += pair.force_over_r * way[axis];
                (V::load(forces[axis] + slot) - pair.force_over_r * way[axis]).store(forces[axis] + slot);
            }
            if (measuring) {
                const V weights = weights_at(slot);
                pair = {weights * pair.force_over_r, weights * pair.lennard_jones, weights * pair.coulomb};
                ADD_PAIR_SUMS(own_sums, pair, way[0], way[1], way[2]);
            }
        };
        V next_r2 = squares_for(own, near.empty() ? 0 : near.front());
        for (std::size_t index = 0; index < near.size(); ++index) {
            const V r2 = general ? next_r2 : squares_for(own, near[index]);
            next_r2 = squares_for(own, near[min(index + 1, near.size() - 1)]);
            add_cluster(slot_in(near[index]), r2);
        }
        // The outer shell's clusters lay well beyond the cutoff when the list was made, so most need only distances.
        const V range_squared = V::all(grid_.range_squared);
        for (const uint word : outer_shell) {
            const V r2 = squares_for(own, word);
            if (!hn::AllFalse(typename V::Tag{}, r2.values < range_squared.values)) [[unlikely]] {
                add_cluster(slot_in(word), r2);
            }
        }
        for (int term = 0; measuring && term < SUM_KINETIC; ++term) sums->of[term] += own_sums[term].sum();
        return on_own;
    }

    // These are copies and not references, so that the compiler knows that no store of a force changes them.
    Atoms atoms_;
    Grid grid_;
    Lists lists_;
    Tile tile_;
    PairRules rules_;
    const T* table_;
    const uint* entries_;
    StagedHalo<T> halo_;
    HaloForces<T>& forces_;
    /// The forces on the slots below this are passed on to their atoms. On several ranks those are only the tile's own
    /// atoms, since both tiles list a pair that lies across them.
    uint reacting_ = has_half_halos(atoms_) ? tile_.halo_size : tile_.atom_count;
    MaskedNumber<T> out_of_range_{2 * grid_.list_radius_squared};
    std::array<Index, V::width> common_types_{};
    std::array<Terms, general ? V::width : 1> common_rows_;  ///< the parameters of each common type with them all
    Index* ranks_ = halo_.types;  ///< for each slot, the index of its type in `common_types_`, or -1
};

template <class T, Style style>
void walk_as(const Atoms& atoms, const Grid& grid, const Lists& lists, const PairRules& rules, const std::byte* table,
             uint index, HaloForces<T>& forces, Sums* sums) {
    TileForces<T, style>(atoms, grid, lists, rules, table, index, forces).walk_lists(sums);
}

/// The pair loops, in the order of `Style`.
template <class T>
constexpr std::array walks{walk_as<T, Style::plain_lj>, walk_as<T, Style::flat>, walk_as<T, Style::ewald>,
                           walk_as<T, Style::any_other>};

// Moves a tile's atoms under `forces`, or in a molecular system stores the forces for a later launch. The arguments are
// copies, so that the compiler knows that no store changes them.
void step_atoms(Atoms atoms, Lists lists, Tile tile, IntegratorParams integrator, std::span<const Vec3> forces) {
    const bool molecular = atoms.system_params->molecular != 0;
    for (uint atom = tile.first_atom; const Vec3& force : forces)
        use_pair_force(atoms, molecular, lists, tile, integrator, atom++, force);
}

/// Every thread of the team calls this. The threads first walk the lists of all tiles, and after a barrier collect and
/// use each tile's forces.
template <class T>
void visit_as(const Atoms& atoms, const Grid& grid, const Lists& lists, const PairRules& rules, const std::byte* table,
              const IntegratorParams& integrator, Sums* sums_by_tile) {
    thread_local std::vector<HaloForces<T>> memory;
    if (is_first_thread()) memory.resize(max<std::size_t>(memory.size(), grid.end_tile));
    const std::span by_tile(Team::own().share(memory));

    const auto walk = walks<T>[static_cast<int>(style_of(rules))];
#pragma omp for schedule(dynamic) nowait
    for (uint index = grid.first_tile; index < grid.end_tile; ++index) {
        if (sums_by_tile != nullptr) sums_by_tile[index] = {};
        walk(atoms, grid, lists, rules, table, index, by_tile[index],
             sums_by_tile != nullptr ? sums_by_tile + index : nullptr);
    }
    Team::own().wait_for_all();

#pragma omp for schedule(dynamic) nowait
    for (uint index = grid.first_tile; index < grid.end_tile; ++index) {
        const Tile& tile = lists.tiles[index];
        const std::span forces = collect_forces<T>(atoms, grid, lists, by_tile, index);
        if (sums_by_tile == nullptr) {
            step_atoms(atoms, lists, tile, integrator, forces);
            continue;
        }
        for (uint atom = tile.first_atom; const Vec3& force : forces)
            measure_pair_force(atoms, atoms.system_params->molecular != 0, integrator, atom++, force,
                               sums_by_tile + index);
    }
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
    if (!begin_pairs(atoms, system_params->molecular != 0, parity)) return;
    HWY_DYNAMIC_DISPATCH(visit_tiles)(atoms, grid, LISTS, rules, table, *atoms.integrator, nullptr);
}

void measure_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table,
                   Sums* sums_by_tile) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    HWY_DYNAMIC_DISPATCH(visit_tiles)(atoms, grid, LISTS, rules, table, *atoms.integrator, sums_by_tile);
}

}  // namespace quadrel::kernels
#endif
