// What a kernel needs to send something to the ranks of a split system.
#pragma once

#include "md/engine/neighbour/grid.kernel.h"

BEGIN_KERNELS

// A posting kernel runs twice. Each time it takes a place for each letter from the cursor of the rank that is to get
// it. The first time that only counts them. Letters are in no fixed order, so nothing may depend on it.
#define PACK_PARAMETERS(Record) GLOBAL uint *cursors, GLOBAL Record *records, int is_filling

typedef struct {
    Grid grid;
    Index3 reach;  // a rank has ghosts of the atoms within so many cells of its tiles
    int rank;
} DomainLayout;

// `owners` has a rank for each tile. `is_private` is by cell, and 1 once it is known that only this rank reads it.
#define LAYOUT_PARAMETERS DomainLayout layout, GLOBAL const int *owners, GLOBAL char *is_private

// Between a ghost and its atom.
typedef struct ALIGNED(16) {
    uint cell;
    uint in_cell;
    uint ghost;  // its place
    int rank;    // that has the ghost
} GhostLink;

FUNCTION uint original_of(GhostLink link, GLOBAL const uint* cell_starts) {
    return cell_starts[link.cell] + link.in_cell;
}

FUNCTION int owner_of(DomainLayout layout, GLOBAL const int* owners, uint cell) {
    return owners[cell / cells_in_tile(layout.grid)];
}

// Some tiles along one axis. They may run on past its end, and start again.
typedef struct {
    int first;
    int end;
} TileRun;

FUNCTION TileRun tiles_near(Axis axis, int first_cell, int last_cell, int reach) {
    const int lap = first_cell < reach ? cells_along(axis) : 0;
    const int first = (first_cell - min(reach, cells_along(axis)) + lap) / axis.tile_cells;
    const int last = (last_cell + reach + lap) / axis.tile_cells;
    const TileRun run = {first, min(last + 1, first + axis.tiles)};
    return run;
}

FUNCTION int wrap_tile(Axis axis, int tile) {
    return tile < axis.tiles ? tile : tile - axis.tiles;
}

enum { NO_RANK = 0x7FFFFFFF };

typedef struct {
    int next;  // NO_RANK if there is none
    int last;
} NeighbourRanks;

// Of the ranks above `after` that own a tile within reach of a block of cells.
FUNCTION NeighbourRanks ranks_near_block(DomainLayout layout, GLOBAL const int* owners, Index3 low, Index3 high,
                                         int after) {
    const Grid grid = layout.grid;
    const TileRun along_x = tiles_near(grid.x, low.x, high.x, layout.reach.x);
    const TileRun along_y = tiles_near(grid.y, low.y, high.y, layout.reach.y);
    const TileRun along_z = tiles_near(grid.z, low.z, high.z, layout.reach.z);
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
    const Index3 place = cell_place(layout.grid, cell);
    *neighbour_ranks = ranks_near_block(layout, owners, place, place, neighbour_ranks->next);
    if (is_first && neighbour_ranks->next == layout.rank && neighbour_ranks->last == layout.rank) is_private[cell] = 1;
    return neighbour_ranks->next;
}

// Visits the owner of a cell, and each rank that has ghosts of its atoms. Needs LAYOUT_PARAMETERS.
#define FOR_EACH_NEIGHBOUR_RANK(neighbour_rank, cell)                                                  \
    NeighbourRanks neighbour_ranks = {-1, NO_RANK};                                                    \
    for (int neighbour_rank = next_neighbour_rank(layout, owners, is_private, cell, &neighbour_ranks); \
         neighbour_rank != NO_RANK;                                                                    \
         neighbour_rank = next_neighbour_rank(layout, owners, is_private, cell, &neighbour_ranks))

END_KERNELS
