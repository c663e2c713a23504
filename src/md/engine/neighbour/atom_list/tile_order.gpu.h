// The order in which a GPU takes the tiles. It starts groups by their index, as compute units come free. Where tiles
// are uneven, as with drops in their vapour, a full one that starts late keeps its unit busy long after the others have
// run out of work. So the full tiles go first, and the light ones fill the gaps at the end.
#pragma once

#include "kernel/warps.h"
#include "md/engine/neighbour/lists.kernel.h"

// A tile with a higher priority goes earlier, and no two have the same. The atoms are counted coarsely, in quarters of
// the mean. The tiles of an even system so keep the grid's order, in which neighbours find their halos in the cache.
FUNCTION uint priority_of(Atoms atoms, Grid grid, GLOBAL const uint* cell_starts, uint tile) {
    const uint count = cell_starts[(tile + 1) * cells_in_tile(grid)] - cell_starts[tile * cells_in_tile(grid)];
    const uint quarters = (uint)(4.0F * (float)tile_count(grid) / (float)atoms.count * (float)count + 0.5F);
    return (quarters + 1) * tile_count(grid) - tile;
}

// Sets `Tile::index` before a search. A warp finds one tile's place, by counting the tiles that go before it. Local
// memory has a word for each tile.
GROUP_KERNEL(1024)
void order_tiles(ATOM_PARAMETERS, Grid grid, GLOBAL const uint* cell_starts, GLOBAL Tile* tiles WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const uint count = control->rebuilding ? tile_count(grid) : 0;
    LOCAL uint* priorities = (LOCAL uint*)local_memory;
    FOR_EACH_IN_GROUP (tile, count) priorities[tile] = priority_of(atoms, grid, cell_starts, tile);
    sync_group();

    const uint tile = (group_index() * group_size() + thread_in_group()) / WARP_SIZE;
    if (tile < count) {
        uint place = 0;
        for (uint first = 0; first < count; first += WARP_SIZE) {
            const uint other = first + lane_in_warp();
            place += count_bits(warp_ballot(other < count && priorities[other] > priorities[tile]));
        }
        if (lane_in_warp() == 0) tiles[place].index = tile;
    }
    leave_together();
}
