// The geometry of the neighbour search: cells, tiles and tile halos. The planner (neighbour/plan.hpp) chooses a Grid,
// and the sort, the searches and the pair kernels all share it.
//
// The grid of cells covers a periodic torus, `SystemParams::periods`. For a box that is full of atoms, the torus is the
// box itself. An open axis, or a box that is mostly empty, is folded onto a smaller torus, so that the number of cells
// follows the number of atoms and not the volume. Atoms that meet on the torus but lie on different folds of space are
// kept out of each other's neighbour lists.
//
// A tile is a block of cells, and the unit of work for a group of GPU threads or for one CPU thread. Cells are numbered
// tile by tile, so a tile's atoms are consecutive once sorted. Cells along x make a row, and rows along y a layer.
//
// A tile's halo is the block of cells within the list radius of the tile, the tile's own included; it is not the ghost
// layer of domain decomposition. The halo's cells are numbered row by row. An atom's index in the halo is its slot, and
// neighbour lists hold slots. The list radius is the cutoff plus the skin.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// Turns an integer division into a multiplication by ceil(2^31 / divisor) and a shift. The quotient is exact while the
// product of dividend and divisor is under 2^31.
typedef struct {
    uint multiplier;
} Divisor;

FUNCTION Divisor divisor(uint value) {
    const Divisor result = {(0x7FFFFFFFU + value) / value};
    return result;
}

FUNCTION int divide(int value, Divisor by) {
    return (int)multiply_high(2 * (uint)value, by.multiplier);
}

// The grid along one period of the torus.
typedef struct {
    int tiles;
    int tile_cells;  // cells along one tile
    int halo_depth;  // cells that the tile halo adds on either side of the tile
    int folds;       // periods of the torus in one period of the box; 0 if the axis is open
    Divisor by_tile_cells;
    Divisor by_halo_width;
    float cell_width;  // the perpendicular distance between a cell's two faces
    float inverse_cell_width;
} Axis;

typedef struct {
    Axis x, y, z;
    float list_radius_squared;  // the list radius (cutoff plus skin), squared
    // The squared radius at which a list's outer shell starts. Few pairs that are listed from beyond it come within the
    // cutoff, so cluster lists and the CPU's lists keep them apart, and a step tests their distances first.
    float outer_shell_squared;
    float range_squared;  // no pair interacts at this squared distance or beyond
    // Allows for triclinic cells: the squares of a distance r's components along the three face normals add up to at
    // most `slant` r^2. It is 1 for rectangular cells.
    float slant;
    int folded;            // whether the torus differs from the box, so that searches must check `truly_near`
    int double_precision;  // whether pair arithmetic is in fp64, which sets the width of a cluster on the CPU
    uint halo_capacity;    // slots allocated for each tile halo
    uint chunk_capacity;   // chunks of neighbour list allocated for each atom or i-cluster
    uint first_tile;       // a launch covers the range [first_tile, end_tile) of `Lists::tiles`
    uint end_tile;
} Grid;

// A halo entry names one periodic image of an atom. The low ATOM_BITS bits hold the atom's local index, and the top
// bits the code of a shift by (x, y, z) periods of the torus, each -1, 0 or 1: 9 (z + 1) + 3 (y + 1) + (x + 1). A
// padding entry has the code OUT_OF_RANGE, whose shift takes it beyond every atom's cutoff.
enum { ATOM_BITS = 27, UNSHIFTED = 13, OUT_OF_RANGE = 27, SHIFT_COUNT = 28 };
#define PADDING_ENTRY ((uint)OUT_OF_RANGE << ATOM_BITS)

// The number of cells that one GPU thread takes in the prefix sum of neighbour/scan.gpu.h.
enum { CELLS_IN_SHARE = 4 };

FUNCTION uint atom_in(uint entry) {
    return entry & ((1U << ATOM_BITS) - 1);
}

FUNCTION Index3 shift_in(uint entry) {
    const int code = (int)(entry >> ATOM_BITS);
    const Index3 shift = {code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1};
    return shift;
}

FUNCTION uint tile_count(Grid grid) {
    return grid.x.tiles * grid.y.tiles * grid.z.tiles;
}

FUNCTION uint cells_in_tile(Grid grid) {
    return grid.x.tile_cells * grid.y.tile_cells * grid.z.tile_cells;
}

FUNCTION int cells_along(Axis axis) {
    return axis.tiles * axis.tile_cells;
}

FUNCTION int halo_width(Axis axis) {
    return axis.tile_cells + 2 * axis.halo_depth;
}

FUNCTION uint cells_in_halo(Grid grid) {
    return halo_width(grid.x) * halo_width(grid.y) * halo_width(grid.z);
}

// The index of the cell with these coordinates, which must lie on the torus.
FUNCTION uint cell_at(Grid grid, Index3 cell) {
    const Index3 tile = {divide(cell.x, grid.x.by_tile_cells), divide(cell.y, grid.y.by_tile_cells),
                         divide(cell.z, grid.z.by_tile_cells)};
    const Index3 within = {cell.x - tile.x * grid.x.tile_cells, cell.y - tile.y * grid.y.tile_cells,
                           cell.z - tile.z * grid.z.tile_cells};
    return ((tile.z * grid.y.tiles + tile.y) * grid.x.tiles + tile.x) * cells_in_tile(grid) +
           (within.z * grid.y.tile_cells + within.y) * grid.x.tile_cells + within.x;
}

// The coordinates of a tile, counted in tiles.
FUNCTION Index3 tile_coordinates(Grid grid, uint tile) {
    const int row = (int)tile / grid.x.tiles;
    const Index3 coordinates = {(int)tile - row * grid.x.tiles, row % grid.y.tiles, row / grid.y.tiles};
    return coordinates;
}

// The coordinates of the cell with this index: the inverse of `cell_at`.
FUNCTION Index3 cell_coordinates(Grid grid, uint cell) {
    const Index3 tile = tile_coordinates(grid, cell / cells_in_tile(grid));
    const int within = (int)(cell % cells_in_tile(grid));
    const int row = within / grid.x.tile_cells;
    const Index3 coordinates = {tile.x * grid.x.tile_cells + within % grid.x.tile_cells,
                                tile.y * grid.y.tile_cells + row % grid.y.tile_cells,
                                tile.z * grid.z.tile_cells + row / grid.y.tile_cells};
    return coordinates;
}

// How far along x a search must look to find every atom within the list radius, in a row of cells that lies the given
// gaps away in y and z. The result is in cell widths and includes a small margin. It is negative if the whole row is
// beyond the list radius.
FUNCTION float half_width_along_x(Grid grid, float y_gap_cells, float z_gap_cells) {
    const float y_gap = y_gap_cells * grid.y.cell_width;
    const float z_gap = z_gap_cells * grid.z.cell_width;
    const float left = grid.slant * grid.list_radius_squared - y_gap * y_gap - z_gap * z_gap;
    return left < 0 ? -1.0F : approx_sqrt(min(left, grid.list_radius_squared)) * grid.x.inverse_cell_width + 0.01F;
}

// The halo entries of one cell. They are consecutive numbers, since the cell's atoms are consecutive and share a shift.
typedef struct {
    uint first_entry;
    uint count;
} CellEntries;

FUNCTION int periods_beyond(Axis axis, int cell) {
    return cell < 0 ? -1 : cell >= cells_along(axis) ? 1 : 0;
}

// `cell` may lie up to one period off the torus. The entries then name the wrapped cell's atoms, with a periodic shift.
FUNCTION CellEntries entries_of_cell(Grid grid, GLOBAL const uint* cell_starts, Index3 cell) {
    const Index3 shift = {periods_beyond(grid.x, cell.x), periods_beyond(grid.y, cell.y),
                          periods_beyond(grid.z, cell.z)};
    const Index3 coordinates = {cell.x - shift.x * cells_along(grid.x), cell.y - shift.y * cells_along(grid.y),
                                cell.z - shift.z * cells_along(grid.z)};
    const uint index = cell_at(grid, coordinates);
    const uint code = UNSHIFTED + 9 * shift.z + 3 * shift.y + shift.x;
    const CellEntries entries = {code << ATOM_BITS | cell_starts[index], cell_starts[index + 1] - cell_starts[index]};
    return entries;
}

// The number of whole cells between a tile and `cell`, a coordinate that is counted from the tile's first cell.
FUNCTION float gap_to_tile(Axis axis, int cell) {
    return (float)max(0, max(-cell - 1, cell - axis.tile_cells));
}

// The entries of cell `index` of a tile's halo. A cell in a corner of the halo that is wholly beyond the list radius
// has no entries.
FUNCTION CellEntries halo_cell(Grid grid, GLOBAL const uint* cell_starts, Index3 tile, uint index) {
    const int row = divide((int)index, grid.x.by_halo_width);
    const int layer = divide(row, grid.y.by_halo_width);
    const int x = (int)index - row * halo_width(grid.x) - grid.x.halo_depth;
    const int y = row - layer * halo_width(grid.y) - grid.y.halo_depth;
    const int z = layer - grid.z.halo_depth;

    const Index3 cell = {tile.x * grid.x.tile_cells + x, tile.y * grid.y.tile_cells + y,
                         tile.z * grid.z.tile_cells + z};
    CellEntries entries = entries_of_cell(grid, cell_starts, cell);
    if (gap_to_tile(grid.x, x) > half_width_along_x(grid, gap_to_tile(grid.y, y), gap_to_tile(grid.z, z)))
        entries.count = 0;
    return entries;
}

// Whether so many periods of the torus are a whole number of periods of the box. On an open axis only zero is.
FUNCTION bool on_one_fold(Axis axis, int tori_apart) {
    return axis.folds == 0 ? tori_apart == 0 : tori_apart % axis.folds == 0;
}

// Whether an atom and a halo entry that are close on a folded torus are also close in real space.
FUNCTION bool truly_near(Grid grid, GLOBAL const Index3* images, uint atom, uint entry) {
    const Index3 own = images[atom];
    const Index3 other = images[atom_in(entry)];
    const Index3 shift = shift_in(entry);
    return on_one_fold(grid.x, other.x - shift.x - own.x) && on_one_fold(grid.y, other.y - shift.y - own.y) &&
           on_one_fold(grid.z, other.z - shift.z - own.z);
}

END_KERNELS
