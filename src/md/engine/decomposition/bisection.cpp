#include "md/engine/decomposition/bisection.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <tuple>

namespace quadrel::md {
namespace {

struct WeighedTile {
    std::array<int, 3> coordinates;
    std::uint32_t index;
    std::int64_t weight;
};

/// The axis along which the tiles extend furthest. Empty tiles do not count.
int longest_axis(const kernels::Grid& grid, std::span<const WeighedTile> tiles) {
    const auto extent = [&](int axis) {
        const kernels::Axis& cut = axis == 0 ? grid.x : axis == 1 ? grid.y : grid.z;
        int low = cut.tiles;
        int high = 0;
        for (const WeighedTile& tile : tiles) {
            if (tile.weight == 0) continue;
            low = std::min(low, tile.coordinates[axis]);
            high = std::max(high, tile.coordinates[axis]);
        }
        return high > low ? static_cast<float>((high - low + 1) * cut.tile_cells) * cut.cell_width : 0;
    };
    return std::ranges::max(std::array{2, 1, 0}, {}, extent);
}

void bisect(const kernels::Grid& grid, std::span<WeighedTile> tiles, int first_rank, int ranks,
            std::vector<int>& owners) {
    if (ranks == 1) {
        for (const WeighedTile& tile : tiles) owners[tile.index] = first_rank;
        return;
    }
    const int axis = longest_axis(grid, tiles);
    std::ranges::sort(tiles, {},
                      [=](const WeighedTile& tile) { return std::tuple(tile.coordinates[axis], tile.index); });

    const int lower_ranks = ranks / 2;
    const std::int64_t total = std::transform_reduce(tiles.begin(), tiles.end(), std::int64_t{0}, std::plus(),
                                                     std::mem_fn(&WeighedTile::weight));
    // A tile goes to the lower ranks if the middle of its weight lies within their share of the total.
    std::size_t lower = 0;
    for (std::int64_t below = 0;
         lower < tiles.size() && (2 * below + tiles[lower].weight) * ranks < 2 * total * lower_ranks; ++lower) {
        below += tiles[lower].weight;
    }
    bisect(grid, tiles.first(lower), first_rank, lower_ranks, owners);
    bisect(grid, tiles.subspan(lower), first_rank + lower_ranks, ranks - lower_ranks, owners);
}

}  // namespace

std::vector<int> bisect_tiles(const kernels::Grid& grid, const std::vector<std::int64_t>& weights, int ranks) {
    std::vector<WeighedTile> tiles;
    tiles.reserve(weights.size());
    for (std::uint32_t index = 0; index < weights.size(); ++index) {
        const auto [x, y, z] = kernels::tile_coordinates(grid, index);
        tiles.push_back({{x, y, z}, index, weights[index]});
    }
    std::vector<int> owners(tiles.size());
    bisect(grid, tiles, 0, ranks, owners);
    return owners;
}

}  // namespace quadrel::md
