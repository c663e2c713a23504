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
#define FIELD_PARAMETERS \
    GLOBAL uint64 *field, uint width, int is_by_id, GLOBAL uint64 *message, uint stride, uint column

// Where the field's record of the message's atom number `index` starts.
#define IN_MESSAGE(index) (message + (uint64)(index)*stride + column)

// The decomposition as the kernels of one rank see it.
typedef struct {
    Grid grid;
    Index3 ghost_depth;  // a rank has ghosts of the atoms within this many cells of its tiles
    int rank;
} DomainLayout;

// `owners` has the owning rank of each tile. `is_private` is a cache with a flag for each cell, which is set once it is
// known that no other rank needs the cell's atoms.
#define LAYOUT_PARAMETERS DomainLayout layout, GLOBAL const int *owners, GLOBAL char *is_private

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

enum { NO_RANK = 0x7FFFFFFF };

// The state of a walk over ranks in rising order: the rank to visit next, and the highest of all.
typedef struct {
    int next;  // NO_RANK if there is none
    int last;
} NeighbourRanks;

// Looks at the ranks that own a tile within `layout.ghost_depth` of the block of cells from `low` to `high`. Returns
// the lowest of them above `after`, and the highest.
FUNCTION NeighbourRanks ranks_near_block(DomainLayout layout, GLOBAL const int* owners, Index3 low, Index3 high,
                                         int after) {
    const Grid grid = layout.grid;
    const TileRun along_x = tiles_near(grid.x, low.x, high.x, layout.ghost_depth.x);
    const TileRun along_y = tiles_near(grid.y, low.y, high.y, layout.ghost_depth.y);
    const TileRun along_z = tiles_near(grid.z, low.z, high.z, layout.ghost_depth.z);
    NeighbourRanks neighbour_ranks = {NO_RANK, -1};
    for (int z = along_z.first; z < along_z.end; ++z) {
        for (int y = along_y.first; y < along_y.end; ++y) {
            GLOBAL const int* row =
                owners + (wrap_tile(grid.z, z) * grid.y.tiles + wrap_tile(grid.y, y)) * grid.x.tiles;
            for (int x = along_x.first; x < along_x.end; ++x) {
                const int owner = row[wrap_tile(grid.x, x)];
                if (owner > after) neighbour_ranks.next = min(neighbour_ranks.next, owner);
                neighbour_ranks.last = max(neighbour_ranks.last, owner);
            }
        }
    }
    return neighbour_ranks;
}

FUNCTION int next_neighbour_rank(LAYOUT_PARAMETERS, uint cell, NeighbourRanks* neighbour_ranks) {
    if (neighbour_ranks->next == neighbour_ranks->last) return NO_RANK;
    if (is_private[cell]) {
        neighbour_ranks->next = neighbour_ranks->last = layout.rank;
        return layout.rank;
    }
    const bool is_first = neighbour_ranks->next < 0;
    const Index3 coordinates = cell_coordinates(layout.grid, cell);
    *neighbour_ranks = ranks_near_block(layout, owners, coordinates, coordinates, neighbour_ranks->next);
    if (is_first && neighbour_ranks->next == layout.rank && neighbour_ranks->last == layout.rank) is_private[cell] = 1;
    return neighbour_ranks->next;
}

// Visits the owner of a cell and each rank that has ghosts of its atoms, in rising order. This rank may be among them.
// The kernel must have LAYOUT_PARAMETERS.
#define FOR_EACH_NEIGHBOUR_RANK(neighbour_rank, cell)                                                  \
    NeighbourRanks neighbour_ranks = {-1, NO_RANK};                                                    \
    for (int neighbour_rank = next_neighbour_rank(layout, owners, is_private, cell, &neighbour_ranks); \
         neighbour_rank != NO_RANK;                                                                    \
         neighbour_rank = next_neighbour_rank(layout, owners, is_private, cell, &neighbour_ranks))

END_KERNELS
