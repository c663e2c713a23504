// The walk over the cells around one atom, for the modules that keep short lists of their own.
#pragma once

#include "md/engine/neighbour/grid.kernel.h"

BEGIN_KERNELS

typedef struct {
    int first;
    int last;
} CellRange;

FUNCTION CellRange cells_within(Axis axis, double fraction, double search_radius) {
    const double middle = fraction * cells_along(axis);
    const double half_width = search_radius * axis.inverse_cell_width;
    const CellRange range = {(int)floor(middle - half_width), (int)floor(middle + half_width)};
    return range;
}

// The entries of a row of cells, from `cell` up to `last_x` or the tile's edge, whichever comes first. The atoms of
// such a run are consecutive in memory. Moves `cell` past the run.
FUNCTION CellEntries next_run(Grid grid, GLOBAL const uint* cell_starts, Index3* cell, int last_x) {
    const CellEntries first = entries_of_cell(grid, cell_starts, *cell);
    const int x = cell->x - periods_beyond(grid.x, cell->x) * cells_along(grid.x);
    cell->x = min(last_x, cell->x - x + (divide(x, grid.x.by_tile_cells) + 1) * grid.x.tile_cells - 1);
    const CellEntries last = entries_of_cell(grid, cell_starts, *cell);
    cell->x += 1;
    const CellEntries run = {first.first_entry, last.first_entry + last.count - first.first_entry};
    return run;
}

END_KERNELS
