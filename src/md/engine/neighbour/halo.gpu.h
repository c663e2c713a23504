// The first part of both neighbour searches on a GPU (atom_list/search.gpu.h and cluster_list/search.gpu.h). A group of
// threads numbers the slots of its tile's halo, and stages the halo: copies its positions to local memory.
// neighbour/grid.kernel.h defines tiles, halos and slots.
//
// Defines, all set from the TilePlan:
// - STAGED: a halo fits in local memory. If not, positions are read from device memory at each use.
// - MOLECULAR: the system is molecular, and so may have exclusions.
// - CLUSTER_LISTS: the lists are those of cluster_list/i_clusters.kernel.h, and not atom lists.
// - HALF_LISTS: the cluster lists have each pair once.
// - FOLDED: the torus differs from the box (`Grid::folded`).
#pragma once

#include "md/engine/neighbour/cluster_list/i_clusters.kernel.h"
#include "md/engine/neighbour/exclusions.kernel.h"
#include "md/engine/neighbour/group_prefix.gpu.h"
#include "md/engine/neighbour/lists.kernel.h"

// A halo starts with slots of padding, which are beyond every cutoff: one for each column of an atom list (see
// atom_list/list_writer.gpu.h). Slot 0 is therefore never a real atom.
enum { PADDING_SLOTS = 8 };

// The search for atom lists reads several slots at a time, and so may run past a staged halo's end into this padding.
enum { TAIL_SLOTS = STAGED && !CLUSTER_LISTS ? PADDING_SLOTS : 0 };

// Words of local scratch for each thread: for the prefix sum, and with cluster lists also for `Ring::waiting`.
enum { SCRATCH_EACH = CLUSTER_LISTS ? WAITING_EACH * sizeof(ushort) / sizeof(uint) : 1 };

// A possible neighbour: a slot's position relative to the tile's centre.
typedef struct ALIGNED(16) {
    float x, y, z;
    float square;  // x^2 + y^2 + z^2, so that |a - b|^2 = a^2 + b^2 - 2 a.b takes three multiply-adds
} Candidate;

FUNCTION Candidate candidate_for(Atoms atoms, Lists lists, Tile tile, uint entry) {
    const Vec3 offset = from_centre(atoms, lists, tile, entry);
    Candidate candidate = {(float)offset.x, (float)offset.y, (float)offset.z, 0};
    candidate.square = candidate.x * candidate.x + candidate.y * candidate.y + candidate.z * candidate.z;
    return candidate;
}

// An atom's filter tag, which is what the search needs besides its position: twice its id, for the test of exclusions,
// plus one if the lists are cluster lists and the atom is Coulomb-only.
FUNCTION uint filter_tag_for(Atoms atoms, uint entry) {
    return 2 * atoms.tags[atom_in(entry)].id + (CLUSTER_LISTS ? class_of(atoms, atom_in(entry)).is_coulomb_only : 0);
}

// A tile halo as a group holds it during the search.
typedef struct {
    Tile tile;                    // its `atom_count` is zero if the halo has overflowed, so no lists are made
    GLOBAL uint* entries;         // by slot
    LOCAL Candidate* candidates;  // by slot, if STAGED
    LOCAL uint* filter_tags;      // by slot, if STAGED and MOLECULAR
    LOCAL uint* scratch;          // SCRATCH_EACH words for each thread
    LOCAL uint* first_slots;      // the first slot of each cell of the halo, and lastly the halo's size
} Halo;

FUNCTION Candidate candidate_in(Atoms atoms, Lists lists, Halo halo, uint slot) {
    return STAGED ? halo.candidates[slot] : candidate_for(atoms, lists, halo.tile, halo.entries[slot]);
}

FUNCTION uint filter_tag_in(Atoms atoms, Halo halo, uint slot) {
    return STAGED ? halo.filter_tags[slot] : filter_tag_for(atoms, halo.entries[slot]);
}

// A position in cell widths from the halo's low corner, so that its integer parts are the coordinates of its cell.
typedef struct {
    float x, y, z;
} Spot;

FUNCTION float along_halo(Axis axis, StoredVec3 to_periods, float x, float y, float z) {
    const float periods = (float)to_periods.x * x + (float)to_periods.y * y + (float)to_periods.z * z;
    return periods * (float)cells_along(axis) + 0.5F * (float)halo_width(axis);
}

// Converts a position relative to the tile's centre to a Spot.
FUNCTION Spot spot_in_halo(Atoms atoms, Grid grid, float x, float y, float z) {
    GLOBAL const Lattice* torus = &atoms.system_params->periods;
    const Spot spot = {along_halo(grid.x, torus->to_a, x, y, z), along_halo(grid.y, torus->to_b, x, y, z),
                       along_halo(grid.z, torus->to_c, x, y, z)};
    return spot;
}

// The gap along y or z, in cell widths, between a row of cells and the coordinates from `low` to `high`.
FUNCTION float gap_to_row(float low, float high, int row) {
    return max(0.0F, max((float)row - high, low - (float)(row + 1)));
}

typedef struct {
    uint first;
    uint end;
} Slots;

FUNCTION int first_cell_of_row(Grid grid, int row, int layer) {
    return (layer * halo_width(grid.y) + row) * halo_width(grid.x);
}

// The slots of a row of cells that may be within `half_width` cell widths of the x coordinates from `low` to `high`.
FUNCTION Slots slots_in_row(Grid grid, Halo halo, int row, int layer, float low, float high, float half_width) {
    const int first_cell = first_cell_of_row(grid, row, layer);
    const Slots slots = {halo.first_slots[first_cell + max((int)(low - half_width), 0)],
                         halo.first_slots[first_cell + min((int)(high + half_width) + 1, halo_width(grid.x))]};
    return slots;
}

// The entries that one cell adds to the halo. Half lists need none from the layers below the tile.
FUNCTION CellEntries wanted_of_cell(Grid grid, GLOBAL const uint* cell_starts, Index3 tile, uint cell) {
    const CellEntries none = {0, 0};
    const bool is_below = HALF_LISTS && cell < first_cell_of_row(grid, 0, grid.z.halo_depth);
    return is_below ? none : halo_cell(grid, cell_starts, tile, cell);
}

// Makes the Tile and the halo entries of this group's tile, and stages the halo. Every thread of the group must call
// this. `memory` holds the candidates, then their filter tags, then the scratch, then `first_slots`;
// `TilePlan::search_bytes` must agree with that layout.
FUNCTION Halo gather_halo(Atoms atoms, Grid grid, Lists lists, GLOBAL const uint* cell_starts, LOCAL uint4* memory) {
    Tile tile = make_tile(atoms, grid, cell_starts, lists.tiles[group_index()].index);
    LOCAL uint* filter_tags = (LOCAL uint*)(memory + (STAGED ? grid.halo_capacity : 0));
    LOCAL uint* scratch = filter_tags + (STAGED && MOLECULAR ? grid.halo_capacity : 0);
    Halo halo = {tile,    halo_of(grid, lists, group_index()),  (LOCAL Candidate*)memory, filter_tags,
                 scratch, scratch + SCRATCH_EACH * group_size()};

    // Each thread counts a run of the halo's cells, and a prefix sum gives their slots.
    const Index3 coordinates = tile_coordinates(grid, tile.index);
    const uint cells = tile.atom_count > 0 ? cells_in_halo(grid) : 0;
    const uint cells_each = (cells + group_size() - 1) / group_size();
    const uint first_cell = min(thread_in_group() * cells_each, cells);
    const uint end_cell = min(first_cell + cells_each, cells);
    uint count = 0;
    for (uint cell = first_cell; cell < end_cell; ++cell)
        count += wanted_of_cell(grid, cell_starts, coordinates, cell).count;
    const Prefix prefix = prefix_in_group(scratch, count);
    halo.tile.halo_size = tile.halo_size = PADDING_SLOTS + prefix.total;
    const bool fits = tile.halo_size + TAIL_SLOTS <= grid.halo_capacity;

    if (thread_in_group() == 0) {
        lists.tiles[group_index()] = tile;
        halo.first_slots[cells] = tile.halo_size;
        if (!fits) report_overflow(atoms, &atoms.control->halo_wanted, tile.halo_size + TAIL_SLOTS);
    }
    FOR_EACH_IN_GROUP (padding, PADDING_SLOTS) halo.entries[padding] = PADDING_ENTRY;
    uint slot = PADDING_SLOTS + prefix.before;
    for (uint cell = first_cell; fits && cell < end_cell; ++cell) {
        const CellEntries found = wanted_of_cell(grid, cell_starts, coordinates, cell);
        halo.first_slots[cell] = slot;
        for (uint entry = found.first_entry; entry < found.first_entry + found.count; ++entry) {
            halo.entries[slot++] = entry;
        }
    }
    sync_group();

    FOR_EACH_IN_GROUP (staged, fits ? tile.halo_size + TAIL_SLOTS : 0) {
        const uint entry = staged < tile.halo_size ? halo.entries[staged] : PADDING_ENTRY;
        if (STAGED) halo.candidates[staged] = candidate_for(atoms, lists, tile, entry);
        if (STAGED && MOLECULAR) halo.filter_tags[staged] = filter_tag_for(atoms, entry);
        // Until an atom's list is made, `lengths` holds the atom's own slot, which `list_atom` must leave out.
        if (!CLUSTER_LISTS && entry - entry_of_own(tile.first_atom) < tile.atom_count)
            lists.lengths[atom_in(entry)] = (ushort)staged;
    }
    sync_group();
    if (!fits) halo.tile.atom_count = 0;
    return halo;
}
