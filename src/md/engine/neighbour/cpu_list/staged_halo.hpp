// What the CPU's neighbour search and its pair kernel share: a tile halo's positions in arrays for SIMD loads, and the
// functions that read the lists of neighbour/cpu_kernels.hpp.
#pragma once

#include <hwy/aligned_allocator.h>
#include <hwy/base.h>

#include <array>
#include <span>

#include "md/engine/neighbour/lists.kernel.h"

namespace quadrel::kernels {

/// A thread's scratch array, aligned for SIMD. It only grows, and growing loses its content.
template <class T>
class Column {
public:
    T* reserve(std::size_t size) {
        if (size > capacity_) {
            data_ = hwy::AllocateAligned<T>(size);
            capacity_ = size;
        }
        return data_.get();
    }

private:
    hwy::AlignedFreeUniquePtr<T[]> data_;  // NOLINT(*-c-arrays)
    std::size_t capacity_ = 0;
};

/// The slots of a halo are padded to whole clusters of this many, the widest there are.
inline constexpr uint widest_cluster = 16;

/// A tile halo as one array for each coordinate, relative to the tile's centre: the CPU's counterpart of a GPU's halo
/// buffer in local memory. The arrays are thread-local, and valid until the same thread stages another halo.
template <class T>
struct StagedHalo {
    using Type = hwy::MakeSigned<T>;

    T* x;
    T* y;
    T* z;
    T* charges;   ///< filled only if `with_atom_classes`
    Type* types;  ///< filled only if `with_atom_classes`

    StagedHalo(const Atoms& atoms, const Lists& lists, const Tile& tile, const uint* entries, bool with_atom_classes) {
        thread_local Column<T> reals;
        thread_local Column<Type> integers;
        const std::size_t size = tile.halo_size;
        x = reals.reserve(4 * size);
        y = x + size;
        z = y + size;
        charges = z + size;
        types = integers.reserve(size);

        for (std::size_t slot = 0; slot < size; ++slot) {
            const Vec3 offset = from_centre(atoms, lists, tile, entries[slot]);
            x[slot] = static_cast<T>(offset.x);
            y[slot] = static_cast<T>(offset.y);
            z[slot] = static_cast<T>(offset.z);
        }
        for (std::size_t slot = 0; with_atom_classes && slot < size; ++slot) {
            const AtomClass atom_class = class_of(atoms, atom_in(entries[slot]));
            charges[slot] = static_cast<T>(atom_class.charge);
            types[slot] = static_cast<Type>(atom_class.type);
        }
    }
};

/// The first word of a tile's lists, which lie end to end.
inline uint* list_words(const Grid& grid, const Lists& lists, const Tile& tile) {
    return reinterpret_cast<uint*>(lists.chunks + std::size_t{tile.first_atom} * grid.chunk_capacity);
}

/// Splits an atom's list into its near words and its outer shell.
inline std::array<std::span<const uint>, 2> parts_of(std::span<const uint> list) {
    return {list.subspan(1, list.front()), list.subspan(1 + list.front())};
}

inline uint cluster_in(uint word) {
    return word >> 16;
}

}  // namespace quadrel::kernels
