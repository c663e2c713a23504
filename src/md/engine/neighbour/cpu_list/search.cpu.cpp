// The neighbour search on the CPU, in Highway's SIMD vectors. neighbour/cpu_kernels.hpp describes the lists' layout.
//
// One thread takes a tile. It gathers the tile halo and orders it into compact clusters of a vector's worth of slots.
// For each cluster of the tile's own atoms, bounding boxes pick the candidate clusters, and the distances between atoms
// then decide which candidates go into each atom's list.

#include <bit>
#include <limits>
#include <vector>

#include "md/engine/neighbour/cpu_kernels.hpp"
#include "md/engine/neighbour/cpu_list/compact_order.hpp"
#include "md/engine/neighbour/cpu_list/excluded_lanes.hpp"
#include "md/engine/neighbour/cpu_list/staged_halo.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "md/engine/neighbour/cpu_list/search.cpu.cpp"
#include <hwy/foreach_target.h>

#include "device/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadrel::kernels::HWY_NAMESPACE {
namespace {

/// The cells of a halo from `first` up to `end`, along one axis.
struct CellRun {
    int first;
    int end;
};

/// The halo's cells along one axis that lie before the tile, level with it or after it, for a `side` of -1, 0 or 1.
CellRun extend_run(Axis axis, int side) {
    const std::array cuts{0, axis.halo_depth, axis.halo_depth + axis.tile_cells, halo_width(axis)};
    return {cuts[side + 1], cuts[side + 2]};
}

/// The halo's entries, padded to whole clusters, and valid until the thread's next call. The tile's own atoms come
/// first. The tile and each block of cells around it are put in compact order separately.
std::span<const uint> gather_halo(const Atoms& atoms, const Grid& grid, const Lists& lists, const uint* cell_starts,
                                  const Tile& tile, std::size_t cluster_size) {
    thread_local std::vector<CompactOrder::Point> points;
    thread_local std::vector<uint> entries;
    const Index3 coordinates = tile_coordinates(grid, tile.index);
    const auto gather_row = [&](CellRun along, int row) {
        for (int x = along.first; x < along.end; ++x) {
            const CellEntries found = halo_cell(grid, cell_starts, coordinates, row * halo_width(grid.x) + x);
            for (uint entry = found.first_entry; entry < found.first_entry + found.count; ++entry) {
                const Vec3 at = from_centre(atoms, lists, tile, entry);
                points.push_back(
                    {{static_cast<float>(at.x), static_cast<float>(at.y), static_cast<float>(at.z)}, entry});
            }
        }
    };

    // The 27 blocks are numbered with the codes of periodic shifts, in which the tile itself is UNSHIFTED. Of two
    // opposite blocks one has a higher code and one a lower, so the 14 codes from UNSHIFTED on make a half halo.
    points.clear();
    for (uint block = 0; block < 14; ++block) {
        const Index3 side = shift_in((UNSHIFTED + block) % 27 << ATOM_BITS);
        const CellRun rows = extend_run(grid.y, side.y);
        const CellRun layers = extend_run(grid.z, side.z);
        const std::size_t first = points.size();
        for (int z = layers.first; z < layers.end; ++z) {
            for (int y = rows.first; y < rows.end; ++y)
                gather_row(extend_run(grid.x, side.x), z * halo_width(grid.y) + y);
        }
        CompactOrder(points, cluster_size).arrange(first, points.size());
    }
    entries.assign(hwy::RoundUpTo(points.size(), widest_cluster), PADDING_ENTRY);
    std::ranges::transform(points, entries.begin(), &CompactOrder::Point::entry);
    return entries;
}

/// One level of a hierarchy of axis-aligned bounding boxes. Each box encloses a vector's worth of points, or of the
/// boxes of the level below.
template <class T>
class Boxes {
public:
    using V = Lanes<T>;
    using Corners = std::array<const T*, 3>;

    Boxes(Corners inner_lows, Corners inner_highs, std::size_t inner_count, Column<T>& memory)
        : count_(inner_count / V::width) {
        T* room = memory.reserve(6 * padded_count());
        for (std::size_t axis = 0; axis < 3; ++axis) {
            T* low = room + 2 * axis * padded_count();
            T* high = low + padded_count();
            for (std::size_t box = 0; box < count_; ++box) {
                low[box] = V::load(inner_lows[axis] + box * V::width).least();
                high[box] = V::load(inner_highs[axis] + box * V::width).greatest();
            }
            std::fill(low + count_, low + padded_count(), std::numeric_limits<T>::max());
            std::fill(high + count_, high + padded_count(), std::numeric_limits<T>::lowest());
            lows_[axis] = low;
            highs_[axis] = high;
        }
    }

    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] Boxes grouped(Column<T>& memory) const { return {lows_, highs_, padded_count(), memory}; }

    /// Tests a vector's worth of boxes, from `first` on, against box `box` of `others`. Returns a bit for each that is
    /// within the list radius of that box.
    [[nodiscard]] HWY_INLINE uint near(std::size_t first, const Boxes& others, std::size_t box,
                                       V list_radius_squared) const {
        V distance_squared = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const V above = V::load(lows_[axis] + first) - V::all(others.highs_[axis][box]);
            const V below = V::all(others.lows_[axis][box]) - V::load(highs_[axis] + first);
            const V gap = hn::ZeroIfNegative(hn::Max(above.values, below.values));
            distance_squared += gap * gap;
        }
        return bits_below(distance_squared, list_radius_squared);
    }

private:
    [[nodiscard]] std::size_t padded_count() const { return hwy::RoundUpTo(count_, V::width); }

    std::size_t count_;
    Corners lows_{};
    Corners highs_{};
};

/// Makes the neighbour lists of one tile's atoms, in arithmetic of type T.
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
          excluded_(atoms, {entries, tile.halo_size}, V::width, EXCLUSION_ARGUMENTS) {
        for (std::size_t slot = 0; slot < tile.halo_size; slot += V::width) square_at(slot).store(squares_ + slot);
    }

    /// Makes the lists and records the anchors. Returns the number of words that the lists need; if that is beyond the
    /// tile's capacity, the lists are incomplete.
    std::size_t list_atoms() {
        const std::size_t room = std::size_t{tile_.atom_count} * grid_.chunk_capacity * words_in_chunk;
        std::size_t used = 0;
        for (uint slot = 0; slot < tile_.atom_count; ++slot) {
            if (slot % V::width == 0) {
                choose_candidates(slot / V::width);
                test_candidates(slot);
            }
            const uint atom = atom_in(entries_[slot]);
            drop_anchor(lists_, atom, {halo_.x[slot], halo_.y[slot], halo_.z[slot]});
            const std::span<const uint> words = make_list(atom, slot);
            lists_.lengths[tile_.first_atom + slot] = static_cast<ushort>(words.size());
            if (used + words.size() <= room) std::ranges::copy(words, list_words(grid_, lists_, tile_) + used);
            used += words.size();
        }
        return used;
    }

private:
    using WordTag = hn::Rebind<uint, typename V::Tag>;

    static constexpr uint all_lanes = (1U << V::width) - 1;

    struct Memory {
        Column<T> squares;
        Column<T> clusters;
        Column<T> groups;
        Column<uint> candidates;
        Column<uint> fringes;
        Column<uint> words;
    };

    static Memory& memory() {
        thread_local Memory own;
        return own;
    }

    /// The x, y and z of the halo's slots, which serve as both corners of boxes with no extent.
    [[nodiscard]] typename Boxes<T>::Corners slot_positions() const { return {halo_.x, halo_.y, halo_.z}; }

    [[nodiscard]] HWY_INLINE V square_at(std::size_t slot) const {
        const V x = V::load(halo_.x + slot);
        const V y = V::load(halo_.y + slot);
        const V z = V::load(halo_.z + slot);
        return x * x + y * y + z * z;
    }

    /// Fills `candidates_` with a word for each cluster, from `own` on, whose bounding box is within the list radius of
    /// the box of cluster `own`. The boxes around groups of clusters are tested first.
    void choose_candidates(uint own) {
        const V list_radius_squared = grid_.list_radius_squared;
        uint* next = candidates_;
        for (std::size_t first = own / V::width / V::width * V::width; first < groups_.count(); first += V::width) {
            for (uint groups = groups_.near(first, clusters_, own, list_radius_squared); groups != 0;
                 groups &= groups - 1) {
                const uint first_cluster = (first + std::countr_zero(groups)) * V::width;
                const uint near = clusters_.near(first_cluster, clusters_, own, list_radius_squared);
                const uint earlier = (1U << min<uint>(max(own, first_cluster) - first_cluster, V::width)) - 1;
                const std::array<std::uint8_t, 8> wanted = mask_bytes(near & ~earlier);
                next = append_chosen(WordTag{}, hn::ShiftLeft<16>(hn::Iota(WordTag{}, first_cluster)),
                                     hn::LoadMaskBits(WordTag{}, wanted.data()), next);
            }
        }
        candidate_count_ = next - candidates_;
        for (uint* words : {candidates_, outer_shells_})
            hn::StoreU(hn::Zero(WordTag{}), WordTag{}, words + candidate_count_);  // the last vector is read whole
    }

    /// Tests the candidates against the atoms of the cluster that starts at `own_slot`. Bit k of a word in
    /// `candidates_` is set if the candidate has an atom near own atom k. Bit k of its copy in `outer_shells_` is set
    /// if the candidate's closest atom is instead in the outer shell of own atom k. |a - b|^2 = a^2 + b^2 - 2 a.b, so a
    /// distance is three multiply-adds; `list_radius_squared` allows for the round-off.
    void test_candidates(uint own_slot) {
        const V x = -2 * V::load(halo_.x + own_slot);
        const V y = -2 * V::load(halo_.y + own_slot);
        const V z = -2 * V::load(halo_.z + own_slot);
        const V limit = grid_.list_radius_squared - V::load(squares_ + own_slot);
        const V near_limit = grid_.outer_shell_squared - V::load(squares_ + own_slot);
        const auto excess_at = [&](std::size_t slot) HWY_ATTR {
            return V::all(squares_[slot]) + V::all(halo_.x[slot]) * x + V::all(halo_.y[slot]) * y +
                   V::all(halo_.z[slot]) * z;
        };
        for (std::size_t index = 0; index < candidate_count_; ++index) {
            const std::size_t slot = cluster_in(candidates_[index]) * V::width;
            V least = excess_at(slot);
            UNROLLED
            for (std::size_t lane = 1; lane < V::width; ++lane)
                least = hn::Min(least.values, excess_at(slot + lane).values);
            const uint near = bits_below(least, near_limit);
            outer_shells_[index] = candidates_[index] | (bits_below(least, limit) & ~near);
            candidates_[index] |= near;
        }
    }

    /// Appends at `next` a list word, with an empty mask, for each of the `tested` candidates that has the bit of the
    /// own atom in `lane`. Returns the end of the words.
    uint* append_words(uint* next, const uint* tested, uint lane) const {
        const WordTag d;
        const auto own_bit = hn::Set(d, 1U << lane);
        const auto cluster_bits = hn::Set(d, ~all_lanes);
        for (const uint *some = tested, *end = some + candidate_count_; some < end; some += V::width) {
            const auto candidates = hn::Load(d, some);
            next = append_chosen(d, candidates & cluster_bits, hn::TestBit(candidates, own_bit), next);
        }
        return next;
    }

    /// One atom's list: the count of its near words, the near words, and the outer shell. Valid until the next call.
    std::span<const uint> make_list(uint atom, uint own_slot) {
        const uint lane = own_slot % V::width;
        const std::uint16_t* excluded = atoms_.system_params->molecular != 0 ? excluded_.for_slot(own_slot) : nullptr;
        uint* const near = words_ + 1;
        uint* const near_end = append_words(near, candidates_, lane);
        // The atom's own cluster is always near, and comes first. Mask the atom itself and the slots before it.
        *near |= (2U << lane) - 1;
        uint* const outer_shell = hide_lanes(atom, excluded, {near, near_end});
        words_[0] = outer_shell - near;
        return {words_, hide_lanes(atom, excluded, {outer_shell, append_words(outer_shell, outer_shells_, lane)})};
    }

    /// Masks the lanes of the atom's excluded partners and of atoms on other folds. On a folded torus it also removes
    /// the words that have no lane left. Returns the end of the remaining words.
    uint* hide_lanes(uint atom, const std::uint16_t* excluded, std::span<uint> words) const {
        if (excluded != nullptr) {
            for (uint& word : words) word |= excluded[cluster_in(word)];
        }
        uint* const end = words.data() + words.size();
        if (grid_.folded == 0) return end;
        for (uint& word : words) {
            const uint* entries = entries_ + cluster_in(word) * V::width;
            for (uint lane = 0; lane < V::width; ++lane)
                word |= truly_near(grid_, atoms_.images, atom, entries[lane]) ? 0 : 1U << lane;
        }
        return std::remove_if(words.data(), end, [](uint word) { return (word & all_lanes) == all_lanes; });
    }

    const Atoms& atoms_;
    const Grid& grid_;
    const Lists& lists_;
    const Tile& tile_;
    const uint* entries_;
    StagedHalo<T> halo_;
    ExcludedLanes excluded_;
    T* squares_ = memory().squares.reserve(tile_.halo_size);  ///< by slot: x^2 + y^2 + z^2
    Boxes<T> clusters_{slot_positions(), slot_positions(), tile_.halo_size, memory().clusters};
    Boxes<T> groups_ = clusters_.grouped(memory().groups);
    uint* candidates_ = memory().candidates.reserve(clusters_.count() + V::width);
    uint* outer_shells_ = memory().fringes.reserve(clusters_.count() + V::width);
    std::size_t candidate_count_ = 0;
    uint* words_ = memory().words.reserve(clusters_.count() + V::width + 1);
};

template <class T>
void search_as(const Atoms& atoms, const Grid& grid, const Lists& lists, EXCLUSION_PARAMETERS, const uint* cell_starts,
               uint index) {
    Tile& tile = lists.tiles[index] = make_tile(atoms, grid, cell_starts, lists.tiles[index].index);
    if (tile.atom_count == 0) return;
    const std::span entries = gather_halo(atoms, grid, lists, cell_starts, tile, Lanes<T>::width);
    tile.halo_size = entries.size();
    if (tile.halo_size > grid.halo_capacity) {
        report_overflow(atoms, &atoms.control->halo_wanted, tile.halo_size);
        return;
    }
    std::ranges::copy(entries, halo_of(grid, lists, index));

    TileSearch<T> search(atoms, grid, lists, tile, entries.data(), EXCLUSION_ARGUMENTS);
    const uint chunks = hwy::DivCeil(search.list_atoms(), words_in_chunk * tile.atom_count);
    if (chunks > grid.chunk_capacity) report_overflow(atoms, &atoms.control->chunks_wanted, chunks);
}

}  // namespace

void search_tile(const Atoms& atoms, const Grid& grid, const Lists& lists, EXCLUSION_PARAMETERS,
                 const uint* cell_starts, uint index) {
    const auto search = grid.double_precision != 0 ? search_as<double> : search_as<float>;
    search(atoms, grid, lists, EXCLUSION_ARGUMENTS, cell_starts, index);
}

}  // namespace quadrel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadrel::kernels {

HWY_EXPORT(search_tile);

void list_neighbours(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, EXCLUSION_PARAMETERS, const uint* cell_starts,
                     double* anchor_positions) {
    if (control->rebuilding == 0) return;
    const Atoms atoms = at_anchors(ATOMS_AT_PARITY(0), anchor_positions);
    const Lists lists = LISTS;
#pragma omp for schedule(dynamic) nowait
    for (uint tile = 0; tile < grid.end_tile; ++tile) {
        HWY_DYNAMIC_DISPATCH(search_tile)(atoms, grid, lists, EXCLUSION_ARGUMENTS, cell_starts, tile);
    }
}

}  // namespace quadrel::kernels
#endif
