// The kernels of the domain decomposition. These weigh the tiles and migrate the atoms, at a rebuild. domain.hpp
// describes the scheme.
#pragma once

#include "md/engine/decomposition/packing.kernel.h"
#include "md/engine/neighbour/sort.kernel.h"

BEGIN_KERNELS

// An atom on its way to its owner, or to a rank that wants a ghost of it.
typedef struct {
    StoredVec3 position;
    StoredVec3 velocity;
    Index3 image;
    uint id;
    uint atom_class;  // encoded like Tag::atom_class, with the GHOST flag
    uint old_index;   // its local index on the rank that sends it
} MigratingAtom;

// Counts this rank's own atoms in each tile, for the first partition. This follows count_cells, which finds the atoms'
// cells.
KERNEL void count_atoms_in_tiles(ATOM_PARAMETERS, Grid grid, GLOBAL const CellSlot* cell_slots, GLOBAL uint* weights) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        if (!is_ghost(atoms, atom)) atomic_add(&weights[cell_slots[atom].cell / cells_in_tile(grid)], 1);
    }
}

// Adds the work of its atoms' steps to each tile that this rank owns. This follows the sort.
KERNEL void weigh_atoms(ATOM_PARAMETERS, Grid grid, GLOBAL const uint* cell_starts, uint atom_work,
                        GLOBAL uint* tile_work) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (tile, tile_count(grid)) {
        const uint first = cell_starts[tile * cells_in_tile(grid)];
        const uint count = cell_starts[(tile + 1) * cells_in_tile(grid)] - first;
        if (count > 0 && !is_ghost(atoms, first)) tile_work[tile] += atom_work * count;
    }
}

// Packs each of this rank's own atoms for its new owner and for every rank that needs a ghost of it, this rank
// included. The old ghosts are dropped. This follows count_cells, which has left the wrapped atoms in its copies.
// It also clears the cells' counts for the sort that comes next.
KERNEL void pack_atoms(ATOM_PARAMETERS, LAYOUT_PARAMETERS, GLOBAL uint* cell_counts, GLOBAL const CellSlot* cell_slots,
                       GLOBAL const Index3* spare_images, PACK_PARAMETERS(MigratingAtom)) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        const uint cell = cell_slots[atom].cell;
        if (is_filling) cell_counts[cell] = 0;
        if (is_ghost(atoms, atom)) continue;
        uint left = ranks_near_cell(layout, owners, bits_of_ranks, rank_sets, cell);
        const bool is_private = left == bits_of_ranks[layout.rank];
        for (int neighbour_rank = next_neighbour_rank(layout, owners, peers, cell, &left, -1);
             neighbour_rank != NO_RANK;
             neighbour_rank = next_neighbour_rank(layout, owners, peers, cell, &left, neighbour_rank)) {
            const uint record_index = neighbour_rank == layout.rank
                                          ? atomic_add(cursors + layout.rank, 1)  // a warp merges these into one atomic
                                          : atomic_add(cursors + neighbour_rank, 1);
            if (!is_filling) continue;
            const Tag tag = atoms.tags[atom];
            const bool owns = is_private || neighbour_rank == owner_of(layout, owners, cell);
            const MigratingAtom migrant = {pack(load(unsorted_positions(atoms), atom)),
                                           pack(load(unsorted_velocities(atoms), atom)),
                                           spare_images[atom],
                                           tag.id,
                                           tag.atom_class + (owns ? 0 : GHOST),
                                           atom};
            records[record_index] = migrant;
        }
    }
}

KERNEL void unpack_migrants(ATOM_PARAMETERS, GLOBAL const MigratingAtom* migrants, uint first_migrant, uint count,
                            uint first_atom) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (index, count) {
        const MigratingAtom migrant = migrants[first_migrant + index];
        const Tag tag = {migrant.id, migrant.atom_class};
        store(atoms.positions, first_atom + index, unpack(migrant.position));
        store(atoms.velocities, first_atom + index, unpack(migrant.velocity));
        atoms.images[first_atom + index] = migrant.image;
        atoms.tags[first_atom + index] = tag;
    }
}

// Sets `has_stranger` if this rank owns an atom that is not among its residents; see Domain::renew_residents.
KERNEL void look_for_strangers(ATOM_PARAMETERS, GLOBAL const char* is_resident, GLOBAL uint* has_stranger) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        if (!is_ghost(atoms, atom) && !is_resident[atoms.tags[atom].id]) *has_stranger = 1;
    }
}

// Flags the ids of the atoms that lie within the `layout`'s ghost depth of this rank's tiles. This follows count_cells,
// and clears the cells' counts again.
KERNEL void flag_residents(ATOM_PARAMETERS, DomainLayout layout, GLOBAL const int* owners, GLOBAL uint* cell_counts,
                           GLOBAL const CellSlot* cell_slots, GLOBAL char* is_resident) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        const uint cell = cell_slots[atom].cell;
        cell_counts[cell] = 0;
        if (next_rank_near(layout, owners, cell, layout.rank - 1) == layout.rank) is_resident[atoms.tags[atom].id] = 1;
    }
}

// The fields travel in a message of their own, in the order of the MigratingAtoms.
KERNEL void pack_field_of_migrants(GLOBAL const MigratingAtom* migrants, uint count, FIELD_PARAMETERS) {
    FOR_EACH_ITEM (index, count) copy_record(field, migrants[index].old_index, IN_MESSAGE(index), 0, width);
}

// This follows unpack_migrants, and takes the same range of the message.
KERNEL void unpack_field_of_migrants(uint first_migrant, uint count, uint first_atom, FIELD_PARAMETERS) {
    FOR_EACH_ITEM (index, count) copy_record(IN_MESSAGE(first_migrant + index), 0, field, first_atom + index, width);
}

END_KERNELS
