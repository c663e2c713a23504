// How pair forces on the CPU get from the slots of tile halos to their atoms, without atomics. An evaluator's other
// outputs, such as a density, go the same way.
//
// The CPU's half lists put forces on atoms of neighbouring tiles too. So each tile first sums its forces in arrays of
// its own, by slot. After a barrier, each tile collects the forces on its atoms from all tiles whose halos hold them.
// It adds these in the order of the tiles, so the bits do not depend on which thread worked on which tile.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "kernel/cpu_team.hpp"
#include "md/engine/neighbour/cpu_kernels.hpp"
#include "md/engine/neighbour/cpu_list/staged_halo.hpp"

namespace quadrel::kernels {

/// The forces that one tile's lists put on the slots of its halo.
template <class T>
class HaloForces {
public:
    std::array<T*, 3> by_axis{};  ///< the x, y and z components, each indexed by slot

    /// Zeroes the forces for a tile halo with these `entries`, which must stay valid for `for_each_force`.
    void start(std::span<const uint> entries) {
        T* room = memory_.reserve(3 * entries.size());
        std::fill_n(room, 3 * entries.size(), T{0});
        by_axis = {room, room + entries.size(), room + 2 * entries.size()};

        entries_ = entries.data();
        parts_.clear();
        for (std::size_t first = 0; first < entries.size(); first += part_slots) {
            HaloPart part{first, min(first + part_slots, entries.size()), NO_ATOM, 0};
            for (std::size_t slot = first; slot < part.end; ++slot) {
                part.lowest_atom = min(part.lowest_atom, atom_in(entries[slot]));
                part.highest_atom = max(part.highest_atom, atom_in(entries[slot]));
            }
            parts_.push_back(part);
        }
    }

    /// Calls `add(atom - first_atom, force)` with this tile's contributions to `count` atoms from `first_atom` on.
    void for_each_force(uint first_atom, uint count, const auto& add) const {
        const auto [x, y, z] = by_axis;
        for (const HaloPart& part : parts_) {
            if (part.highest_atom < first_atom || part.lowest_atom >= first_atom + count) continue;
            for (std::size_t slot = part.first; slot < part.end; ++slot) {
                const uint own = atom_in(entries_[slot]) - first_atom;
                if (own < count) add(own, Vec3{x[slot], y[slot], z[slot]});
            }
        }
    }

private:
    static constexpr std::size_t part_slots = 64;

    /// A range of slots, with the bounds of their atoms' local indices. Consecutive slots mostly hold atoms of one
    /// tile, so `for_each_force` can skip the whole range when it collects for any other tile.
    struct HaloPart {
        std::size_t first;
        std::size_t end;
        uint lowest_atom;
        uint highest_atom;
    };

    Column<T> memory_;
    const uint* entries_ = nullptr;
    std::vector<HaloPart> parts_;
};

/// The HaloForces of at least this many tiles, which all threads of the team share. They must all call this.
template <class T>
std::span<HaloForces<T>> halo_forces_of_team(std::size_t tiles) {
    thread_local std::vector<HaloForces<T>> memory;
    if (is_first_thread()) memory.resize(max(memory.size(), tiles));
    return Team::own().share(memory);
}

/// The tiles whose half halos may hold atoms of `tile`, which is one of them, in rising order. A half halo has no cells
/// below its tile in z, so no tile from a higher layer is needed.
inline std::vector<uint> tiles_reaching(const Grid& grid, uint tile) {
    const auto depth = [](Axis axis) { return hwy::DivCeil(axis.halo_depth, axis.tile_cells); };
    const auto wrap = [](Axis axis, int coordinates) { return (coordinates % axis.tiles + axis.tiles) % axis.tiles; };
    const Index3 coordinates = tile_coordinates(grid, tile);
    std::vector<uint> tiles;
    for (int z = coordinates.z - depth(grid.z); z <= coordinates.z; ++z) {
        for (int y = coordinates.y - depth(grid.y); y <= coordinates.y + depth(grid.y); ++y) {
            for (int x = coordinates.x - depth(grid.x); x <= coordinates.x + depth(grid.x); ++x)
                tiles.push_back((wrap(grid.z, z) * grid.y.tiles + wrap(grid.y, y)) * grid.x.tiles + wrap(grid.x, x));
        }
    }
    std::ranges::sort(tiles);
    tiles.erase(std::unique(tiles.begin(), tiles.end()), tiles.end());
    return tiles;
}

/// Returns the total pair forces on the atoms of `lists.tiles[index]`, in the order of their local indices. All tiles
/// must have finished their lists. The result is valid until the same thread's next call.
template <class T>
std::span<const Vec3> collect_forces(const Grid& grid, const Lists& lists, std::span<const HaloForces<T>> by_tile,
                                     uint index) {
    thread_local std::vector<Vec3> forces;
    const Tile& tile = lists.tiles[index];
    forces.assign(tile.atom_count, Vec3{});
    if (forces.empty()) return {};
    const auto add = [sums = forces.data()](uint own, Vec3 force) { sums[own] += force; };
    for (const uint source : tiles_reaching(grid, index))
        by_tile[source].for_each_force(tile.first_atom, tile.atom_count, add);
    return forces;
}

/// One to three arrays with a number for each atom, which lie end to end like those of `Vectors`.
struct OutputArrays {
    double* numbers;
    std::size_t count;
};

/// Adds the outputs of a launch's tiles to `outputs`, which the launch that has the first tile zeroes first. Every
/// thread of the team calls this, and takes a range of the atoms.
template <class T>
void add_up_halos(const Atoms& atoms, const Grid& grid, std::span<const HaloForces<T>> by_tile, OutputArrays outputs) {
    const uint first = start_of_part(group_index(), group_count(), atoms.count);
    const uint count = start_of_part(group_index() + 1, group_count(), atoms.count) - first;
    double* const numbers = outputs.numbers + first;
    const std::size_t stride = atoms.count;
    for (std::size_t k = 0; grid.first_tile == 0 && k < outputs.count; ++k) std::fill_n(numbers + k * stride, count, 0);
    for (uint index = grid.first_tile; index < grid.end_tile; ++index) {
        by_tile[index].for_each_force(first, count, [=](uint own, Vec3 force) {
            numbers[own] += force.x;
            if (outputs.count > 1) numbers[stride + own] += force.y;
            if (outputs.count > 2) numbers[2 * stride + own] += force.z;
        });
    }
}

}  // namespace quadrel::kernels
