// What a kernel needs to pack records for other ranks of a domain decomposition: the protocol of Exchanger::exchange,
// the links between atoms and their ghosts, and a loop over the ranks that need the atoms of a cell.
#pragma once

#include "md/engine/neighbour/grid.kernel.h"

BEGIN_KERNELS

// The last parameters of a packing kernel, which runs twice. Both times it takes an index for each record from the
// cursor of the rank that is to get the record. The first pass only counts them; the second, with `is_filling`, writes
// them too. Records are in no fixed order, so nothing may depend on their order.
#define PACK_PARAMETERS(Record) GLOBAL uint *cursors, GLOBAL Record *records, int is_filling

// A per-atom field (core/atom_fields.hpp), and its place in a message. A message has `stride` words for each atom, of
// which this field's `width` start at `column`.
#define FIELD_PARAMETERS GLOBAL uint64 *field, uint width, GLOBAL uint64 *message, uint stride, uint column

// Where the field's record of the message's atom number `index` starts.
#define IN_MESSAGE(index) (message + (uint64)(index)*stride + column)

// The decomposition as the kernels of one rank see it.
typedef struct {
    Grid grid;
    Index3 ghost_depth;  // a rank has ghosts of the atoms within this many cells of its tiles
    int rank;
} DomainLayout;

// A rank's *peers* are itself and the other ranks nearest to it, at most MOST_PEERS. A set of ranks is a word with a
// bit for each peer, and the bit OTHER_RANKS for all that are none.
enum { MOST_PEERS = 31 };
#define OTHER_RANKS 0x80000000U

// `owners` has the owning rank of each tile, `peers` the rank of each bit, and `bits_of_ranks` the reverse. `rank_sets`
// is a cache with the set of ranks that need each cell's atoms, or zero until that is first asked for.
#define LAYOUT_PARAMETERS                                                                                     \
    DomainLayout layout, GLOBAL const int *owners, GLOBAL const int *peers, GLOBAL const uint *bits_of_ranks, \
        GLOBAL uint *rank_sets

// Ties a ghost to its original, which is atom number `in_cell` of `cell` on the owner's rank.
typedef struct ALIGNED(16) {
    uint cell;
    uint in_cell;
    uint ghost;  // the ghost's local index
    int rank;    // the rank that has the ghost
} GhostLink;

FUNCTION uint original_of(GhostLink link, GLOBAL const uint* cell_starts) {
    return cell_starts[link.cell] + link.in_cell;
}

FUNCTION int owner_of(DomainLayout layout, GLOBAL const int* owners, uint cell) {
    return owners[cell / cells_in_tile(layout.grid)];
}

// A range of tiles along one axis. It may run on past the axis's end, and wrap_tile then brings it back to the start.
typedef struct {
    int first;
    int end;
} TileRun;

FUNCTION TileRun tiles_near(Axis axis, int first_cell, int last_cell, int ghost_depth) {
    const int lap = first_cell < ghost_depth ? cells_along(axis) : 0;
    const int first = (first_cell - min(ghost_depth, cells_along(axis)) + lap) / axis.tile_cells;
    const int last = (last_cell + ghost_depth + lap) / axis.tile_cells;
    const TileRun run = {first, min(last + 1, first + axis.tiles)};
    return run;
}

FUNCTION int wrap_tile(Axis axis, int tile) {
    return tile < axis.tiles ? tile : tile - axis.tiles;
}

typedef struct {
    TileRun x, y, z;
} TileBlock;

// The tiles within `layout.ghost_depth` of the block of cells from `low` to `high`.
FUNCTION TileBlock tiles_near_cells(DomainLayout layout, Index3 low, Index3 high) {
    const TileBlock block = {tiles_near(layout.grid.x, low.x, high.x, layout.ghost_depth.x),
                             tiles_near(layout.grid.y, low.y, high.y, layout.ghost_depth.y),
                             tiles_near(layout.grid.z, low.z, high.z, layout.ghost_depth.z)};
    return block;
}

FUNCTION int tiles_in(TileBlock block) {
    return (block.x.end - block.x.first) * (block.y.end - block.y.first) * (block.z.end - block.z.first);
}

// The owner of the block's tile number `k`.
FUNCTION int owner_in_block(Grid grid, GLOBAL const int* owners, TileBlock block, int k) {
    const int row = k / (block.x.end - block.x.first);
    const int x = wrap_tile(grid.x, block.x.first + k % (block.x.end - block.x.first));
    const int y = wrap_tile(grid.y, block.y.first + row % (block.y.end - block.y.first));
    const int z = wrap_tile(grid.z, block.z.first + row / (block.y.end - block.y.first));
    return owners[(z * grid.y.tiles + y) * grid.x.tiles + x];
}

enum { NO_RANK = 0x7FFFFFFF };

// The lowest rank above `after` that needs the atoms of a cell, or NO_RANK.
FUNCTION int next_rank_near(DomainLayout layout, GLOBAL const int* owners, uint cell, int after) {
    const Index3 coordinates = cell_coordinates(layout.grid, cell);
    int next = NO_RANK;
    const TileBlock block = tiles_near_cells(layout, coordinates, coordinates);
    for (int k = 0; k < tiles_in(block); ++k) {
        const int owner = owner_in_block(layout.grid, owners, block, k);
        if (owner > after) next = min(next, owner);
    }
    return next;
}

FUNCTION uint ranks_near_cell(DomainLayout layout, GLOBAL const int* owners, GLOBAL const uint* bits_of_ranks,
                              GLOBAL uint* rank_sets, uint cell) {
    if (rank_sets[cell] != 0) return rank_sets[cell];
    const Index3 coordinates = cell_coordinates(layout.grid, cell);
    uint ranks = 0;
    const TileBlock block = tiles_near_cells(layout, coordinates, coordinates);
    for (int k = 0; k < tiles_in(block); ++k) ranks |= bits_of_ranks[owner_in_block(layout.grid, owners, block, k)];
    return rank_sets[cell] = ranks;
}

// Steps through the owner of a cell and the ranks that have ghosts of its atoms, and returns NO_RANK after the last.
// `left` starts as the cell's `ranks_near_cell`, and `last` as -1. A set that is all peers gives up its bits one by
// one. Any other is searched for anew each time, which is far slower.
FUNCTION int next_neighbour_rank(DomainLayout layout, GLOBAL const int* owners, GLOBAL const int* peers, uint cell,
                                 uint* left, int last) {
    if ((*left & OTHER_RANKS) != 0) return next_rank_near(layout, owners, cell, last);
    if (*left == 0) return NO_RANK;
    const int bit = highest_bit(*left);
    *left -= 1U << bit;
    return peers[bit];
}

END_KERNELS
