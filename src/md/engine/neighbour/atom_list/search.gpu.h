// The neighbour search that makes atom lists, the usual Verlet lists on a GPU. A group of threads takes one tile, and
// each thread makes the full list of one atom at a time from the rows of cells around that atom.
// atom_list/list_writer.gpu.h describes the layout of the lists.
//
// Defines: MOST_THREADS, which is `TilePlan::most_threads`.
#pragma once

#include "md/engine/neighbour/atom_list/list_writer.gpu.h"
#include "md/engine/neighbour/atom_list/tile_order.gpu.h"

// The first of the 2 halo_depth + 1 rows (or layers) around one coordinate of a Spot. The result is clamped so that
// all those rows lie in the halo, even if round-off puts the atom just outside its tile.
FUNCTION int first_row_near(Axis axis, float coordinate) {
    return min(max((int)coordinate - axis.halo_depth, 0), axis.tile_cells - 1);
}

// A cursor over the rows of cells around one atom, and within each row over the slots that may be in the list radius.
typedef struct {
    float x, y, z;  // the atom's position, in the coordinates of a Spot
    int first_row;
    int end_layer;
    int row;
    int layer;
    uint slot;
    uint end_slot;
} Walk;

FUNCTION Walk start_walk(Atoms atoms, Grid grid, Anchor own) {
    const Spot spot = spot_in_halo(atoms, grid, own.x, own.y, own.z);
    Walk walk = {spot.x, spot.y, spot.z, 0, 0, 0, 0, 0, 0};
    walk.row = walk.first_row = first_row_near(grid.y, walk.y);
    walk.layer = first_row_near(grid.z, walk.z);
    walk.end_layer = walk.layer + 2 * grid.z.halo_depth + 1;
    return walk;
}

FUNCTION bool has_more(Walk walk) {
    return walk.slot < walk.end_slot || walk.layer < walk.end_layer;
}

// The last window of a row may reach past it, and the cursor never goes back, so no slot is tested twice.
FUNCTION void enter_next_row(Walk* walk, Grid grid, Halo halo) {
    const float half_width =
        half_width_along_x(grid, gap_to_row(walk->y, walk->y, walk->row), gap_to_row(walk->z, walk->z, walk->layer));
    const Slots slots = slots_in_row(grid, halo, walk->row, walk->layer, walk->x, walk->x, half_width);
    walk->slot = max(walk->slot, slots.first);
    walk->end_slot = slots.end;
    const bool ends_layer = walk->row == walk->first_row + 2 * grid.y.halo_depth;
    walk->row = ends_layer ? walk->first_row : walk->row + 1;
    walk->layer += ends_layer ? 1 : 0;
}

// Cuts the next slots of a walk into the windows of a batch, and returns their number. Doing this before any test
// keeps a warp's threads together, although their rows have different lengths.
FUNCTION uint choose_windows(Walk* walk, Grid grid, Halo halo, ushort* windows) {
    uint count = 0;
    while (has_more(*walk) && count < BATCH_WINDOWS) {
        if (walk->slot >= walk->end_slot) enter_next_row(walk, grid, halo);
#pragma unroll 1
        for (; walk->slot < walk->end_slot && count < BATCH_WINDOWS; walk->slot += COLUMNS)
            windows[count++] = (ushort)walk->slot;
    }
    return count;
}

// The atom whose list is being made.
typedef struct {
    uint atom;
    uint index;  // in its tile
    uint slot;
    Anchor anchor;
} Own;

// The candidate of a window that belongs in a column. A window may reach past the halo's end, and finds padding there.
FUNCTION Candidate candidate_in_column(Atoms atoms, Lists lists, Halo halo, Own own, uint window, int column) {
    if (STAGED) {
        const uint offset = offset_in_column(own.index, window, column, sizeof(Candidate));
        return *(LOCAL const Candidate*)((LOCAL const uchar*)halo.candidates + offset);
    }
    const uint slot = slot_in_column(own.index, window, column);
    return candidate_for(atoms, lists, halo.tile, slot < halo.tile.halo_size ? halo.entries[slot] : PADDING_ENTRY);
}

// Shifts a bit into each of the `columns`, which says whether its slot in the window is within the list radius.
//
// The test |own - other|^2 < r_list^2 is rearranged as other^2 - 2 own.other < r_list^2 - own^2, whose right side is
// the same for every candidate. The bit is the sign of the difference.
FUNCTION void test_window(Atoms atoms, Grid grid, Lists lists, Halo halo, Own own, uint window, uint* columns) {
    const Anchor at = own.anchor;
    const float limit = grid.list_radius_squared - (at.x * at.x + at.y * at.y + at.z * at.z);
#pragma unroll
    for (int column = 0; column < COLUMNS; ++column) {
        const Candidate other = candidate_in_column(atoms, lists, halo, own, window, column);
        union {
            float number;
            uint bits;
        } excess = {other.square + -2 * at.x * other.x + -2 * at.y * other.y + -2 * at.z * other.z - limit};
        if (FOLDED && excess.bits >> 31 &&
            !truly_near(grid, atoms.images, own.atom, halo.entries[slot_in_column(own.index, window, column)]))
            excess.bits = 0;
        columns[column] = columns[column] << 1 | excess.bits >> 31;
    }
}

// Tests the windows from `first` up to `end`, which are 32 at most, and gives each a bit in the `columns`.
FUNCTION void test_windows(Atoms atoms, Grid grid, Lists lists, Halo halo, Own own, const ushort* windows, int first,
                           int end, uint* columns) {
    uint own_bit = 0;
    uint next = end > first ? windows[end - 1] : 0;
#pragma unroll 1
    for (int k = end - 1; k >= first; --k) {
        const uint window = next;
        if (k > first) next = windows[k - 1];  // a turn ahead, since a GPU has this array in device memory
        own_bit = own_bit << 1 | (own.slot - window < COLUMNS);
        test_window(atoms, grid, lists, halo, own, window, columns);
    }
    // An atom is not its own neighbour.
#pragma unroll
    for (int column = 0; column < COLUMNS; ++column) {
        if (slot_in_column(own.index, 0, column) == own.slot % COLUMNS) columns[column] &= ~own_bit;
    }
}

// The two halves of the columns are made one after the other, since a word of 32 bits takes one instruction to shift.
FUNCTION Batch find_neighbours(Atoms atoms, Grid grid, Lists lists, Halo halo, Own own, const ushort* windows,
                               int count) {
    uint lower[COLUMNS] = {0};
    uint upper[COLUMNS] = {0};
    test_windows(atoms, grid, lists, halo, own, windows, 0, min(count, 32), lower);
    test_windows(atoms, grid, lists, halo, own, windows, 32, count, upper);
    Batch batch = {{0}, own.index};
#pragma unroll
    for (int column = 0; column < COLUMNS; ++column)
        batch.columns[column] = (uint64)upper[column] << 32 | lower[column];
    return batch;
}

// Records the anchor of the tile's atom number `index`, and makes its list.
FUNCTION void list_atom(Atoms atoms, Grid grid, Lists lists, Halo halo, EXCLUSION_PARAMETERS, uint index) {
    const uint atom = halo.tile.first_atom + index;
    const Vec3 offset = from_centre(atoms, lists, halo.tile, entry_of_own(atom));
    const Own own = {atom, index, lists.lengths[atom], drop_anchor(lists, atom, offset)};
    const Excluded excluded = excluded_by(EXCLUSION_ARGUMENTS, MOLECULAR, atoms.tags[atom].id);
    const ExclusionFilter filter = {atoms, halo, excluded};

    Walk walk = start_walk(atoms, grid, own.anchor);
    uint length = 0;
    ushort windows[BATCH_WINDOWS + 1];
    windows[BATCH_WINDOWS] = 0;
    ushort surplus[MOST_SURPLUS];
    uint surplus_count = 0;
    while (has_more(walk)) {
        const uint count = choose_windows(&walk, grid, halo, windows);
        const Batch batch = find_neighbours(atoms, grid, lists, halo, own, windows, count);
        length =
            write_batch(batch, windows, surplus, &surplus_count, !has_more(walk), filter, grid, lists, atom, length);
    }

    lists.lengths[atom] = (ushort)length;
    if (length > grid.chunk_capacity) report_overflow(atoms, &atoms.control->chunks_wanted, length);
}

BOUNDED_KERNEL(MOST_THREADS, 1)
void list_neighbours(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, EXCLUSION_PARAMETERS, GLOBAL const uint* cell_starts,
                     GLOBAL double* anchor_positions WITH_LOCAL_MEMORY) {
    const Atoms atoms = at_anchors(ATOMS_AT_PARITY(0), anchor_positions);
    if (!control->rebuilding) return;
    const Lists lists = LISTS;
    const Halo halo = gather_halo(atoms, grid, lists, cell_starts, local_memory);
    FOR_EACH_IN_GROUP (index, halo.tile.atom_count) list_atom(atoms, grid, lists, halo, EXCLUSION_ARGUMENTS, index);
}
