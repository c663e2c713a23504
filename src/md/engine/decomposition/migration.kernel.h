// The kernels of the domain decomposition. At a rebuild they weigh the tiles, migrate the atoms and link the ghosts to
// their originals. In a step they pack and unpack the ghosts' values. domain.hpp describes the scheme.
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

// Counts this rank's own atoms in each tile, for load balancing. This follows count_cells, which finds the atoms'
// cells.
KERNEL void weigh_tiles(ATOM_PARAMETERS, Grid grid, GLOBAL const CellSlot* cell_slots, GLOBAL uint* weights) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        if (!is_ghost(atoms, atom)) atomic_add(&weights[cell_slots[atom].cell / cells_in_tile(grid)], 1);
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
        FOR_EACH_NEIGHBOUR_RANK(neighbour_rank, cell) {
            const uint record_index = neighbour_rank == layout.rank
                                          ? atomic_add(cursors + layout.rank, 1)  // a warp merges these into one atomic
                                          : atomic_add(cursors + neighbour_rank, 1);
            if (!is_filling) continue;
            const Tag tag = atoms.tags[atom];
            const bool owns = is_private[cell] || neighbour_rank == owner_of(layout, owners, cell);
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

// A per-atom field (core/atom_fields.hpp), and its place in a message. A message has `stride` words for each atom, of
// which this field's `width` start at `column`.
#define FIELD_PARAMETERS \
    GLOBAL uint64 *field, uint width, int is_by_id, GLOBAL uint64 *message, uint stride, uint column

// Where the field's record of the message's atom number `index` starts.
#define IN_MESSAGE(index) (message + (uint64)(index)*stride + column)

// The fields travel in a message of their own, in the order of the MigratingAtoms.
KERNEL void pack_field_of_migrants(GLOBAL const MigratingAtom* migrants, uint count, FIELD_PARAMETERS) {
    FOR_EACH_ITEM (index, count)
        copy_record(field, is_by_id ? migrants[index].id : migrants[index].old_index, IN_MESSAGE(index), 0, width);
}

// This follows unpack_migrants, and takes the same range of the message.
KERNEL void unpack_field_of_migrants(ATOM_PARAMETERS, uint first_migrant, uint count, uint first_atom,
                                     FIELD_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (index, count) {
        const uint atom = first_atom + index;
        copy_record(IN_MESSAGE(first_migrant + index), 0, field, is_by_id ? atoms.tags[atom].id : atom, width);
    }
}

// Packs a link for each ghost, for the owner of its atom. This follows the sort. A cell has the same atoms in the same
// order on every rank that has it, so the cell and an index within it identify the original.
KERNEL void pack_links(ATOM_PARAMETERS, DomainLayout layout, GLOBAL const int* owners, GLOBAL const uint* cell_starts,
                       GLOBAL const CellSlot* cell_slots, GLOBAL const SortEntry* sort_entries,
                       PACK_PARAMETERS(GhostLink)) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        if (!is_ghost(atoms, atom)) continue;
        const uint cell = cell_slots[sort_entries[atom].old_index].cell;
        const uint record_index = atomic_add(cursors + owner_of(layout, owners, cell), 1);
        const GhostLink link = {cell, atom - cell_starts[cell], atom, layout.rank};
        if (is_filling) records[record_index] = link;
    }
}

// A message has `width` vectors for each link, one from each array that is shared. pack_ghosts and unpack_ghosts handle
// one of those arrays, `numbers`, whose vector is the one at `column`.
KERNEL void pack_ghosts(ATOM_PARAMETERS, GLOBAL double* numbers, GLOBAL const uint* cell_starts,
                        GLOBAL const GhostLink* links, uint link_count, GLOBAL StoredVec3* message, uint width,
                        uint column) {
    const Vectors vectors = {numbers, ATOMS_AT_PARITY(0).count};
    FOR_EACH_ITEM (index, link_count)
        message[index * width + column] = pack(load(vectors, original_of(links[index], cell_starts)));
}

KERNEL void unpack_ghosts(ATOM_PARAMETERS, GLOBAL double* numbers, GLOBAL const GhostLink* links, uint link_count,
                          GLOBAL const StoredVec3* message, uint width, uint column) {
    const Vectors vectors = {numbers, ATOMS_AT_PARITY(0).count};
    FOR_EACH_ITEM (index, link_count) store(vectors, links[index].ghost, unpack(message[index * width + column]));
}

// The same for a per-atom field.
KERNEL void pack_field_of_ghosts(ATOM_PARAMETERS, GLOBAL const uint* cell_starts, GLOBAL const GhostLink* links,
                                 uint link_count, FIELD_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (index, link_count) {
        const uint atom = original_of(links[index], cell_starts);
        copy_record(field, is_by_id ? atoms.tags[atom].id : atom, IN_MESSAGE(index), 0, width);
    }
}

KERNEL void unpack_field_of_ghosts(ATOM_PARAMETERS, GLOBAL const GhostLink* links, uint link_count, FIELD_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (index, link_count) {
        const uint atom = links[index].ghost;
        copy_record(IN_MESSAGE(index), 0, field, is_by_id ? atoms.tags[atom].id : atom, width);
    }
}

END_KERNELS
