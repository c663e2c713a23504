// The pair loop over the CPU's half lists, which neighbour/cpu_kernels.hpp describes. A thread takes one tile at a
// time, and copies its tile halo into a StagedHalo. The inner loop sets one atom against a cluster: as many consecutive
// slots as a SIMD vector has lanes, so positions need no gather. halo_forces.hpp brings the outputs to their atoms.
//
// Highway includes this once for each instruction set, hence the guard that toggles.

#if defined(QUADREL_CPU_LIST_LOOP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef QUADREL_CPU_LIST_LOOP_INL
#undef QUADREL_CPU_LIST_LOOP_INL
#else
#define QUADREL_CPU_LIST_LOOP_INL
#endif

#include <array>
#include <span>

#include "device/cpu/lanes-inl.hpp"
#include "md/engine/forces/pair/halo_forces.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {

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

/// The pair loop over one tile, in precision `T`, with `outputs` sums for each atom. The constructor stages the tile
/// halo and zeroes the tile's `HaloForces`, and `walk_lists` fills them.
template <class T, std::size_t outputs>
class TileLoop {
public:
    using V = Lanes<T>;
    using Words = std::span<const uint>;
    using Outputs = std::array<V, outputs>;  ///< of one atom, as a partial sum in each lane

    /// `index` is into `Lists::tiles`.
    HWY_INLINE TileLoop(const Atoms& atoms, const Grid& grid, const Lists& lists, uint index, bool with_atom_classes,
                        HaloForces<T>& forces)
        : grid_(grid),
          lists_(lists),
          tile_(lists.tiles[index]),
          entries_(halo_of(grid, lists, index), tile_.halo_size),
          halo_(atoms, lists, tile_, entries_.data(), with_atom_classes),
          forces_(forces) {
        forces.start(entries_);
    }

    [[nodiscard]] HWY_INLINE const StagedHalo<T>& halo() const { return halo_; }
    [[nodiscard]] HWY_INLINE std::span<const uint> entries() const { return entries_; }

    /// Walks the lists of all the tile's atoms. `evaluator.walk(loop, slot, words, sums)` must return the `walk_list`
    /// of one atom, and may prepare for that what it needs of the atom. Unless `sums` is null, the energies and the
    /// virial are added to it.
    ///
    /// Atoms are taken a vector's width at a time, so that one `sum_each` reduces the lanes of all their outputs.
    template <class Evaluator>
    HWY_INLINE void walk_lists(const Evaluator& evaluator, Sums* sums) const {
        const uint* next = list_words(grid_, lists_, tile_);
        const auto walk_next = [&](uint slot) HWY_ATTR {
            const Words words(next, lists_.lengths[tile_.first_atom + slot]);
            next += words.size();
            return evaluator.walk(*this, slot, words, sums);
        };
        for (uint first = 0; first < tile_.atom_count; first += V::width) {
            std::array<std::array<V, V::width>, outputs> by_output;
            for (uint lane = 0; lane < V::width; ++lane) {
                const Outputs own = first + lane < tile_.atom_count ? walk_next(first + lane) : Outputs{};
                for (std::size_t k = 0; k < outputs; ++k) by_output[k][lane] = own[k];
            }
            for (std::size_t k = 0; k < outputs; ++k) {
                T* totals = forces_.by_axis[k] + first;
                (V::load(totals) + sum_each(by_output[k].data())).store(totals);
            }
        }
    }

    /// Returns the outputs of the atom in `own_slot`, and adds those of its neighbours to the tile's `HaloForces`.
    /// `evaluate(viewpoint, slot, r2)` gives the PairShare of the atom with the cluster that starts at `slot`.
    ///
    /// With `looks_ahead`, each r^2 is found one iteration early, which suits an evaluator with a long chain of
    /// dependent instructions. On Zen 5 that saves about 10% of the pair time of the dhfr benchmark, and would cost
    /// that of lj64k 7%.
    template <bool measuring, bool looks_ahead>
    HWY_INLINE Outputs walk_list(uint own_slot, Words list, Sums* sums, const auto& evaluate) const {
        Outputs on_own{};
        const auto [near, outer_shell] = parts_of(list);
        const HaloViewpoint<T> own(halo_, own_slot);
        const std::array<T*, 3> on_others = forces_.by_axis;
        std::array<V, SUM_KINETIC> own_sums{};

        const auto add_cluster = [&](std::size_t slot, V r2) HWY_ATTR __attribute__((always_inline)) {
            auto share = evaluate(own, slot, r2);  // not const, or GCC keeps it in memory
            UNROLLED
            for (std::size_t k = 0; k < outputs; ++k) {
                on_own[k] += share.to_own[k];
                (V::load(on_others[k] + slot) - share.from_other[k]).store(on_others[k] + slot);
            }
            if (measuring) {
                UNROLLED
                for (int term = 0; term < SUM_KINETIC; ++term) own_sums[term] += share.sums[term];
            }
        };
        V next_r2 = squares_for(own, near.empty() ? 0 : near.front());
        for (std::size_t index = 0; index < near.size(); ++index) {
            const V r2 = looks_ahead ? next_r2 : squares_for(own, near[index]);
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
        // `Sums` counts each pair twice.
        for (int term = 0; measuring && term < SUM_KINETIC; ++term) sums->of[term] += 2 * own_sums[term].sum();
        return on_own;
    }

private:
    static HWY_INLINE std::size_t slot_in(uint word) { return cluster_in(word) * V::width; }

    /// The squared distances to the atoms of the cluster that a list's word names. Lanes that the word masks out are
    /// put out of range.
    [[nodiscard]] HWY_INLINE V squares_for(const HaloViewpoint<T>& own, uint word) const {
        const auto [dx, dy, dz] = own.from(slot_in(word));
        return out_of_range_.in_lanes(word) + dx * dx + dy * dy + dz * dz;
    }

    // These are copies and not references, so that the compiler knows that no store of an output changes them.
    Grid grid_;
    Lists lists_;
    Tile tile_;
    std::span<const uint> entries_;
    StagedHalo<T> halo_;
    HaloForces<T>& forces_;
    MaskedNumber<T> out_of_range_{2 * grid_.list_radius_squared};
};

/// Every thread of the team calls this. The threads first walk the lists of all tiles, with `walk(index, halo_forces)`.
/// After a barrier they collect the outputs of each tile's atoms, for `use(index, outputs)`.
///
/// On several ranks an atom's outputs are not complete until its ghosts have returned theirs. So there is no call of
/// `use`, and the outputs so far of all atoms and ghosts are left in `partial_outputs`.
template <class T>
HWY_INLINE void for_each_tile(const Atoms& atoms, const Grid& grid, const Lists& lists, OutputArrays partial_outputs,
                              const auto& walk, const auto& use) {
    const std::span by_tile = halo_forces_of_team<T>(grid.end_tile);
#pragma omp for schedule(dynamic) nowait
    for (uint index = grid.first_tile; index < grid.end_tile; ++index) walk(index, by_tile[index]);
    Team::own().wait_for_all();
    if (atoms.system_params->is_split != 0) return add_up_halos<T>(atoms, grid, by_tile, partial_outputs);

#pragma omp for schedule(dynamic) nowait
    for (uint index = grid.first_tile; index < grid.end_tile; ++index)
        use(index, collect_forces<T>(grid, lists, by_tile, index));
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
