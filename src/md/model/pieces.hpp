// Per-atom arrays that are read a piece at a time, so that the reader need not have room for all atoms. Such an array
// may lie in this process, in a file, or in shares on several ranks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/assertion.hpp"
#include "base/vec3.hpp"

namespace quadrel::md {

/// The atoms with the ids from `first` up to, but not including, `end`.
struct IdRange {
    std::size_t first = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - first; }
};

/// A piece's positions take 400 kB: little beside a rank's own atoms, and enough to be worth a message.
inline constexpr std::size_t atoms_in_piece = 1 << 14;

inline std::vector<IdRange> pieces_of(std::size_t atoms) {
    std::vector<IdRange> pieces;
    for (std::size_t first = 0; first < atoms; first += atoms_in_piece)
        pieces.push_back({first, std::min(first + atoms_in_piece, atoms)});
    return pieces;
}

/// Those of `ids`, which rise, that lie in a range.
inline std::span<const std::uint32_t> ids_within(IdRange range, const std::vector<std::uint32_t>& ids) {
    return {std::ranges::lower_bound(ids, range.first), std::ranges::lower_bound(ids, range.end)};
}

/// Gives the positions of some atoms.
using PositionSource = std::function<std::vector<Vec3>(IdRange)>;

inline std::vector<Vec3> piece_of(const std::vector<Vec3>& positions, IdRange ids) {
    return {positions.data() + ids.first, positions.data() + ids.end};
}

/// An array with the same number of bytes for each atom, of a type that its reader must know.
struct PiecewiseArray {
    std::size_t atoms = 0;
    std::size_t bytes_per_atom = 0;
    std::function<void(IdRange, void* into)> copy;

    template <class Item>
    [[nodiscard]] std::vector<Item> read(IdRange ids) const {
        QUADREL_ASSERT(ids.end <= atoms && bytes_per_atom % sizeof(Item) == 0);
        std::vector<Item> items(ids.size() * bytes_per_atom / sizeof(Item));
        copy(ids, items.data());
        return items;
    }

    template <class Item>
    [[nodiscard]] std::vector<Item> whole() const {
        return read<Item>({0, atoms});
    }

    template <class Item>
    [[nodiscard]] bool all_of(const auto& holds) const {
        return std::ranges::all_of(pieces_of(atoms),
                                   [&](IdRange ids) { return std::ranges::all_of(read<Item>(ids), holds); });
    }
};

}  // namespace quadrel::md
