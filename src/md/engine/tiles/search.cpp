// Halos and cluster lists on the CPU. host_twins.hpp has the layout.

#include <bit>
#include <limits>
#include <vector>

#include "md/engine/tiles/barred_lanes.hpp"
#include "md/engine/tiles/host_twins.hpp"
#include "md/engine/tiles/staged_halo.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/tiles/search.cpp"
#include <hwy/foreach_target.h>

#include "device/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

/// The halo's entries, padded to whole clusters, and the slots of the tile's own atoms in order.
void gather_halo(const Grid& grid, const uint* cell_starts, const Tile& tile, std::vector<uint>& entries,
                 std::vector<uint>& own_slots) {
    entries.clear();
    own_slots.clear();
    const Index3 place = tile_place(grid, tile.index);
    for (uint cell = 0; tile.atom_count > 0 && cell < cells_in_halo(grid); ++cell) {
        const CellEntries found = halo_cell(grid, cell_starts, place, cell);
        const bool is_own = found.first_entry - entry_of_own(tile.first_atom) < tile.atom_count;
        for (uint k = 0; k < found.count; ++k) {
            if (is_own) own_slots.push_back(entries.size());
            entries.push_back(found.first_entry + k);
        }
    }
    entries.resize(hwy::RoundUpTo(entries.size(), widest_cluster), PADDING_ENTRY);
}

template <class T>
class TileSearch {
public:
    using V = Lanes<T>;

    TileSearch(const Atoms& atoms, const Grid& grid, const Lists& lists, const Tile& tile, const uint* entries,
               EXCLUSION_PARAMETERS)
        : atoms_(atoms),
          grid_(grid),
          lists_(lists),
          tile_(tile),
          entries_(entries),
          halo_(atoms, lists, tile, entries, false),
          barred_(atoms, {entries, tile.halo_size}, V::width, partner_starts, partner_ids) {
        bound_clusters();
    }

    /// Returns the most words that a list needs.
    uint list_atoms(const std::vector<uint>& own_slots) {
        uint longest = 0;
        for (uint first = 0; first < tile_.atom_count;) {
            // Atoms that follow each other in a row are close, and share a first choice of clusters.
            uint end = first + 1;
            while (end < tile_.atom_count && end - first < 8 && own_slots[end] == own_slots[end - 1] + 1) ++end;
            choose_candidates(own_slots[first], end - first);
            for (; first < end; ++first) longest = max(longest, list_atom(tile_.first_atom + first, own_slots[first]));
        }
        return longest;
    }

private:
    static constexpr uint lane_bits = 0xFFFF;  ///< of a word

    struct Extent {
        T low;
        T high;
    };

    static Extent extent_of(const T* values, std::size_t count) {
        T low = values[0];
        T high = values[0];
        for (std::size_t k = 1; k < count; ++k) {
            low = min(low, values[k]);
            high = max(high, values[k]);
        }
        return {low, high};
    }

    [[nodiscard]] std::array<const T*, 3> coordinates() const { return {halo_.x, halo_.y, halo_.z}; }

    void bound_clusters() {
        thread_local Column<T> bounds;
        const std::size_t padded = hwy::RoundUpTo(cluster_count_, widest_cluster);
        T* room = bounds.reserve(6 * padded);
        std::fill_n(room, 6 * padded, std::numeric_limits<T>::max());
        for (std::size_t axis = 0; axis < 3; ++axis) {
            lows_[axis] = room + 2 * axis * padded;
            highs_[axis] = lows_[axis] + padded;
            for (std::size_t cluster = 0; cluster < cluster_count_; ++cluster) {
                const Extent extent = extent_of(coordinates()[axis] + cluster * V::width, V::width);
                lows_[axis][cluster] = extent.low;
                highs_[axis][cluster] = extent.high;
            }
        }
    }

    /// The clusters whose bounding boxes are in reach of that of these slots.
    void choose_candidates(uint first_slot, uint count) {
        std::array<Extent, 3> own{};
        for (std::size_t axis = 0; axis < 3; ++axis) own[axis] = extent_of(coordinates()[axis] + first_slot, count);

        candidates_.clear();
        for (std::size_t first = 0; first < cluster_count_; first += V::width) {
            V distance_squared = 0;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const V above = V::load(lows_[axis] + first) - V::all(own[axis].high);
                const V below = V::all(own[axis].low) - V::load(highs_[axis] + first);
                const V gap = hn::ZeroIfNegative(hn::Max(above.values, below.values));
                distance_squared += gap * gap;
            }
            for (uint near = bits_below(distance_squared, V(grid_.reach_squared)); near != 0; near &= near - 1) {
                candidates_.push_back(first + std::countr_zero(near));
            }
        }
        words_.resize(max(words_.size(), candidates_.size()));
    }

    [[nodiscard]] uint without_other_folds(uint atom, uint word) const {
        const uint* entries = entries_ + (word >> 16) * V::width;
        for (uint left = word & lane_bits; left != 0; left &= left - 1) {
            const int lane = std::countr_zero(left);
            if (!truly_near(grid_, atoms_.images, atom, entries[lane])) word ^= 1U << lane;
        }
        return word;
    }

    uint list_atom(uint atom, uint own_slot) {
        drop_anchor(lists_, atom, {halo_.x[own_slot], halo_.y[own_slot], halo_.z[own_slot]});
        const V x = V::all(halo_.x[own_slot]);
        const V y = V::all(halo_.y[own_slot]);
        const V z = V::all(halo_.z[own_slot]);
        const V reach_squared = grid_.reach_squared;
        const std::uint16_t* barred = barred_.for_atom(atom, own_slot);

        const std::span words(words_.data(), candidates_.size());
        for (uint* word = words.data(); const uint cluster : candidates_) {
            const std::size_t slot = cluster * V::width;
            const V dx = x - V::load(halo_.x + slot);
            const V dy = y - V::load(halo_.y + slot);
            const V dz = z - V::load(halo_.z + slot);
            *word++ = cluster << 16 | (bits_below(dx * dx + dy * dy + dz * dz, reach_squared) & ~barred[cluster]);
        }
        if (grid_.folded != 0) {
            for (uint& word : words) word = without_other_folds(atom, word);
        }

        // A loop apart: with a store whose place depends on the distances, each load above would wait for the last.
        uint length = 0;
        for (const uint word : words) {
            words[length] = word;
            length += (word & lane_bits) != 0 ? 1 : 0;  // no branch: it would be mispredicted half the time
        }
        lists_.lengths[atom] = static_cast<ushort>(length);
        std::copy_n(words.begin(), min(length, grid_.chunk_capacity * words_in_chunk), list_words(grid_, lists_, atom));
        return length;
    }

    const Atoms& atoms_;
    const Grid& grid_;
    const Lists& lists_;
    const Tile& tile_;
    const uint* entries_;
    StagedHalo<T> halo_;
    BarredLanes barred_;
    std::size_t cluster_count_ = tile_.halo_size / V::width;
    std::array<T*, 3> lows_{};
    std::array<T*, 3> highs_{};
    std::vector<uint> candidates_;
    std::vector<uint> words_;
};

}  // namespace

void search_tile(const Atoms& atoms, const Grid& grid, const Lists& lists, EXCLUSION_PARAMETERS,
                 const uint* cell_starts, uint index) {
    thread_local std::vector<uint> entries;
    thread_local std::vector<uint> own_slots;
    Tile& tile = lists.tiles[index] = make_tile(atoms, grid, cell_starts, lists.tiles[index].index);
    gather_halo(grid, cell_starts, tile, entries, own_slots);
    tile.halo_size = entries.size();
    if (tile.halo_size > grid.halo_capacity) {
        report_overflow(atoms, &atoms.control->halo_wanted, tile.halo_size);
        return;
    }
    std::copy(entries.begin(), entries.end(), halo_of(grid, lists, index));

    const uint words = grid.double_precision != 0
                           ? TileSearch<double>(atoms, grid, lists, tile, entries.data(), partner_starts, partner_ids)
                                 .list_atoms(own_slots)
                           : TileSearch<float>(atoms, grid, lists, tile, entries.data(), partner_starts, partner_ids)
                                 .list_atoms(own_slots);
    const uint chunks = hwy::DivCeil(words, words_in_chunk);
    if (chunks > grid.chunk_capacity) report_overflow(atoms, &atoms.control->chunks_wanted, chunks);
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(search_tile);

void list_neighbours(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, EXCLUSION_PARAMETERS, const uint* cell_starts) {
    if (control->rebuilding == 0) return;
    const Atoms atoms = ATOMS_ON_TURN(0);
    const Lists lists = LISTS;
#pragma omp for schedule(dynamic) nowait
    for (uint tile = 0; tile < grid.end_tile; ++tile) {
        HWY_DYNAMIC_DISPATCH(search_tile)(atoms, grid, lists, partner_starts, partner_ids, cell_starts, tile);
    }
}

}  // namespace quadrel::kernels
#endif
