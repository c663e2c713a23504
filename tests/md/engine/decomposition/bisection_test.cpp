#include "md/engine/decomposition/bisection.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace quadrel::md {
namespace {

kernels::Grid grid_of_tiles(int x, int y, int z) {
    const auto axis = [](int tiles) {
        kernels::Axis cut{};
        cut.tiles = tiles;
        cut.tile_cells = 1;
        cut.cell_width = 1;
        return cut;
    };
    kernels::Grid grid{};
    grid.x = axis(x);
    grid.y = axis(y);
    grid.z = axis(z);
    return grid;
}

TEST(Bisection, EightRanksGetTheCornersOfACube) {
    const kernels::Grid grid = grid_of_tiles(6, 6, 6);
    const std::vector<int> owners = bisect_tiles(grid, std::vector<std::int64_t>(216, 100), 8);
    for (std::uint32_t tile = 0; tile < owners.size(); ++tile) {
        const auto [x, y, z] = kernels::tile_coordinates(grid, tile);
        EXPECT_EQ(owners[tile], x / 3 + 2 * (y / 3) + 4 * (z / 3));
    }
}

TEST(Bisection, AnyRanksShareAnUnevenSystemToWithinATileOrTwo) {
    const kernels::Grid grid = grid_of_tiles(11, 7, 9);
    std::mt19937 dice(1);
    std::vector<std::int64_t> weights(kernels::tile_count(grid));
    for (std::uint32_t tile = 0; tile < weights.size(); ++tile)
        weights[tile] = static_cast<std::int64_t>(dice() % (kernels::tile_coordinates(grid, tile).x < 4 ? 100 : 3));
    const std::int64_t total = std::reduce(weights.begin(), weights.end());

    for (int ranks = 1; ranks <= 17; ++ranks) {
        std::vector<std::int64_t> loads(ranks);
        for (std::size_t tile = 0; const int owner : bisect_tiles(grid, weights, ranks))
            loads.at(owner) += weights[tile++];
        EXPECT_LE(std::ranges::max(loads), total / ranks + 100) << ranks;
    }
}

}  // namespace
}  // namespace quadrel::md
