// The neighbour search that makes atom lists, the usual Verlet lists on a GPU. A group of threads takes one tile, and
// each thread makes the full list of one atom at a time from the rows of cells around that atom.
// atom_list/list_writer.gpu.h describes the layout of the lists.
#pragma once

#include "md/engine/neighbour/atom_list/list_writer.gpu.h"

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

FUNCTION void enter_next_row(Walk* walk, Grid grid, Halo halo) {
    const float half_width =
        half_width_along_x(grid, gap_to_row(walk->y, walk->y, walk->row), gap_to_row(walk->z, walk->z, walk->layer));
    const Slots slots = slots_in_row(grid, halo, walk->row, walk->layer, walk->x, walk->x, half_width);
    walk->slot = slots.first;
    walk->end_slot = slots.end;
    const bool ends_layer = walk->row == walk->first_row + 2 * grid.y.halo_depth;
    walk->row = ends_layer ? walk->first_row : walk->row + 1;
    walk->layer += ends_layer ? 1 : 0;
}

// Records one atom's anchor and makes its list. The test |own - other|^2 < r_list^2 is rearranged as other^2 - 2
// own.other < r_list^2 - own^2, whose right side, `limit`, is the same for every candidate.
FUNCTION void list_atom(Atoms atoms, Grid grid, Lists lists, Halo halo, EXCLUSION_PARAMETERS, uint atom) {
    const Anchor own = drop_anchor(lists, atom, from_centre(atoms, lists, halo.tile, entry_of_own(atom)));
    const uint own_slot = lists.lengths[atom];
    const float limit = grid.list_radius_squared - (own.x * own.x + own.y * own.y + own.z * own.z);
    const Excluded excluded = excluded_by(EXCLUSION_ARGUMENTS, MOLECULAR, atoms.tags[atom].id);
    const ExclusionFilter filter = {atoms, halo, excluded};

    Walk walk = start_walk(atoms, grid, own);
    uint length = 0;
    ushort surplus[MOST_SURPLUS];
    uint surplus_count = 0;
    while (has_more(walk)) {
        Batch batch = {{0}, 0};
        ushort windows[BATCH_WINDOWS];
        while (has_more(walk) && batch.windows < BATCH_WINDOWS) {
            if (walk.slot >= walk.end_slot) enter_next_row(&walk, grid, halo);
            bool found_any = false;
#pragma unroll
            for (int column = 0; column < COLUMNS; ++column) {
                const uint slot = slot_in_column(walk.slot, column);
                // A slot past the row's end is read all the same: local memory holds something harmless there.
                const bool in_row = slot < walk.end_slot;
                const Candidate other =
                    STAGED ? halo.candidates[slot]
                           : candidate_for(atoms, lists, halo.tile, in_row ? halo.entries[slot] : PADDING_ENTRY);
                const float excess = other.square + -2 * own.x * other.x + -2 * own.y * other.y + -2 * own.z * other.z;
                bool found = in_row & (excess < limit) & (slot != own_slot);
                if (FOLDED && found) found = truly_near(grid, atoms.images, atom, halo.entries[slot]);
                if (found) batch.columns[column] |= 1U << batch.windows;
                found_any |= found;
            }
            if (found_any) windows[batch.windows++] = (ushort)walk.slot;
            walk.slot += COLUMNS;
        }
        length =
            write_batch(batch, windows, surplus, &surplus_count, !has_more(walk), filter, grid, lists, atom, length);
    }

    lists.lengths[atom] = (ushort)length;
    if (length > grid.chunk_capacity) report_overflow(atoms, &atoms.control->chunks_wanted, length);
}

GROUP_KERNEL(1024)
void list_neighbours(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, EXCLUSION_PARAMETERS, GLOBAL const uint* cell_starts,
                     GLOBAL double* anchor_positions WITH_LOCAL_MEMORY) {
    const Atoms atoms = at_anchors(ATOMS_AT_PARITY(0), anchor_positions);
    if (!control->rebuilding) return;
    const Lists lists = LISTS;
    const Halo halo = gather_halo(atoms, grid, lists, cell_starts, local_memory);
    FOR_EACH_IN_GROUP (own, halo.tile.atom_count)
        list_atom(atoms, grid, lists, halo, EXCLUSION_ARGUMENTS, halo.tile.first_atom + own);
}
