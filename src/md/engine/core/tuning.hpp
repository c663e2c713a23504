#pragma once

#include <cstddef>
#include <optional>

namespace quadrel::md {

/// Overrides what the engine would choose for a device. These change speed and round-off, never which pairs count.
struct Tuning {
    std::optional<double> skin{};              ///< in mean distances between atoms
    std::optional<std::size_t> tile_atoms{};   ///< the most that a tile is planned for
    std::optional<std::size_t> local_bytes{};  ///< as if a GPU had only this much local memory
    std::optional<bool> has_cluster_lists{};   ///< whether molecules on a GPU get cluster lists or atom lists
};

}  // namespace quadrel::md
