#include "md/engine/forces/pme/bricks.hpp"

#include <array>
#include <cmath>

namespace quadrel::md {
namespace {

/// A range along a periodic axis.
struct Stretch {
    int first = 0;
    int count = 0;
};

/// The shortest stretch that has all that `is_taken`: everything but the longest gap.
Stretch covering(const std::vector<bool>& is_taken) {
    const auto size = static_cast<int>(is_taken.size());
    Stretch best{0, size};
    for (int index = 0, gap = 0; index < 2 * size; ++index) {
        gap = is_taken[index % size] ? 0 : std::min(gap + 1, size);
        if (size - gap < best.count) best = {(index + 1) % size, size - gap};
    }
    return best;
}

/// The grid points that the atoms of these tiles reach. An atom is within half the skin of its anchor, which lies in
/// its tile, and its stencil runs upwards from the point below it.
Stretch points_reached(Stretch tiles, const kernels::Axis& axis, double half_skin, int points, int order) {
    constexpr double round_off = 1e-3;  // in grid spacings
    const double margin = half_skin / (axis.cell_width * kernels::cells_along(axis)) * points + round_off;
    const double per_tile = static_cast<double>(points) / axis.tiles;
    const auto first = static_cast<int>(std::floor(tiles.first * per_tile - margin));
    const auto last = static_cast<int>(std::floor((tiles.first + tiles.count) * per_tile + margin));

    // The CPU's SIMD vectors need a row of MOST_ORDER points.
    const int count = std::max<int>(last - first + order, kernels::MOST_ORDER);
    return count < points ? Stretch{(first + points) % points, count} : Stretch{0, points};
}

}  // namespace

std::vector<Brick> find_bricks(const kernels::Mesh& mesh, const Cells* cells, const Decomposition& decomposition) {
    std::vector<Brick> bricks(decomposition.ranks, {{}, mesh.points});
    if (cells == nullptr || cells->grid().folded != 0) return bricks;

    const kernels::Grid& grid = cells->grid();
    using Layers = std::vector<bool>;
    std::vector has_tiles(bricks.size(), std::array{Layers(grid.x.tiles), Layers(grid.y.tiles), Layers(grid.z.tiles)});
    for (std::uint32_t tile = 0; const int owner : decomposition.owners) {
        const auto [x, y, z] = kernels::tile_coordinates(grid, tile++);
        has_tiles[owner][0][x] = has_tiles[owner][1][y] = has_tiles[owner][2][z] = true;
    }
    for (std::size_t rank = 0; rank < bricks.size(); ++rank) {
        const auto along = [&](std::size_t index, const kernels::Axis& axis, int points) {
            return points_reached(covering(has_tiles[rank][index]), axis, cells->half_skin(), points, mesh.order);
        };
        const Stretch x = along(0, grid.x, mesh.points.x);
        const Stretch y = along(1, grid.y, mesh.points.y);
        const Stretch z = along(2, grid.z, mesh.points.z);
        bricks[rank] = {{x.first, y.first, z.first}, {x.count, y.count, z.count}};
    }
    return bricks;
}

}  // namespace quadrel::md
