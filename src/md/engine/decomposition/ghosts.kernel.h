// The kernels behind Ghosts (ghosts.hpp). At a rebuild they link the ghosts to their originals. In a step they pack and
// unpack what goes out to the ghosts, and the sums that return from them.
#pragma once

#include "md/engine/decomposition/packing.kernel.h"
#include "md/engine/neighbour/lists.kernel.h"
#include "md/engine/neighbour/sort.kernel.h"

BEGIN_KERNELS

// Flags the ghosts in the halos of a launch's tiles as being in use. This follows the neighbour search.
KERNEL void flag_ghosts_in_halos(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS) {
    if (has_overflowed(control)) return;
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const Lists lists = LISTS;
    for (uint tile = grid.first_tile + group_index(); tile < grid.end_tile; tile += group_count()) {
        GLOBAL const uint* entries = halo_of(grid, lists, tile);
        const uint slots = tiles[tile].atom_count > 0 ? tiles[tile].halo_size : 0;
        FOR_EACH_IN_GROUP (slot, slots) flag_ghost(atoms, atom_in(entries[slot]), GHOST_IN_USE);
    }
}

// Packs a link for each ghost that has `flag`, for the owner of its atom. This follows the sort. A cell has the same
// atoms in the same order on every rank that has it, so the cell and an index within it identify the original.
KERNEL void pack_links(ATOM_PARAMETERS, DomainLayout layout, GLOBAL const int* owners, GLOBAL const uint* cell_starts,
                       GLOBAL const CellSlot* cell_slots, GLOBAL const SortEntry* sort_entries, uint flag,
                       PACK_PARAMETERS(GhostLink)) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        if ((atoms.tags[atom].atom_class & flag) == 0) continue;
        const uint cell = cell_slots[sort_entries[atom].old_index].cell;
        const uint record_index = atomic_add(cursors + owner_of(layout, owners, cell), 1);
        const GhostLink link = {cell, atom - cell_starts[cell], atom, layout.rank};
        if (is_filling) records[record_index] = link;
    }
}

// Lists the local index at this rank's end of each link: that of the original, or that of the ghost.
KERNEL void list_link_ends(GLOBAL const uint* cell_starts, GLOBAL const GhostLink* links, uint link_count,
                           int are_outward, GLOBAL uint* ends) {
    FOR_EACH_ITEM (index, link_count)
        ends[index] = are_outward ? original_of(links[index], cell_starts) : links[index].ghost;
}

// `numbers` is `planes` arrays end to end, each with a number for every atom, as in `Vectors`. A message has `stride`
// numbers for each link, of which these start at `column`. A launch covers the links from `first` up to `end`.
#define LINKED_NUMBERS_PARAMETERS                                                                        \
    GLOBAL double *numbers, uint atom_count, uint planes, GLOBAL const uint *ends, uint first, uint end, \
        GLOBAL double *message, uint stride, uint column

#define FOR_EACH_LINKED_NUMBER(statement)                                                   \
    FOR_EACH_ITEM (index, end - first) {                                                    \
        GLOBAL double* own = numbers + ends[first + index];                                 \
        GLOBAL double* sent = message + (uint64)(first + index) * stride + column;          \
        for (uint plane = 0; plane < planes; ++plane, own += atom_count, ++sent) statement; \
    }

KERNEL void pack_ghosts(LINKED_NUMBERS_PARAMETERS){FOR_EACH_LINKED_NUMBER(*sent = *own)}

KERNEL void unpack_ghosts(LINKED_NUMBERS_PARAMETERS){FOR_EACH_LINKED_NUMBER(*own = *sent)}

// The links of one launch must be those of one rank, so that no atom is among them twice.
KERNEL void add_returned_sums(LINKED_NUMBERS_PARAMETERS){FOR_EACH_LINKED_NUMBER(*own += *sent)}

KERNEL void clear_ghost_forces(ATOM_PARAMETERS, GLOBAL const uint* ghosts, uint ghost_count) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (index, ghost_count) store(atoms.forces, ghosts[index], vec3(0, 0, 0));
}

// Copies a per-atom field of the atoms at the links' ends into a message, or with `is_unpacking` out of it.
KERNEL void copy_field_of_ghosts(GLOBAL const uint* ends, uint link_count, int is_unpacking, FIELD_PARAMETERS) {
    FOR_EACH_ITEM (index, link_count) {
        if (is_unpacking) {
            copy_record(IN_MESSAGE(index), 0, field, ends[index], width);
        } else {
            copy_record(field, ends[index], IN_MESSAGE(index), 0, width);
        }
    }
}

END_KERNELS
