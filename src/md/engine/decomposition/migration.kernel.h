// Between the domains of a split system, for one rank. domain.hpp has the scheme.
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
    uint kind;  // as in a Tag
} Parcel;

// These two follow count_cells, which has wrapped the atoms and found their cells.
KERNEL void weigh_tiles(ATOM_PARAMETERS, Grid grid, GLOBAL const Arrival* arrivals, GLOBAL uint* weights) {
    const Atoms atoms = ATOMS_ON_TURN(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        if (!is_ghost(atoms, atom)) atomic_add(&weights[arrivals[atom].cell / cells_in_tile(grid)], 1);
    }
}

// Also clears the counts for the sort.
KERNEL void post_atoms(ATOM_PARAMETERS, CHART_PARAMETERS, GLOBAL uint* cell_counts, GLOBAL const Arrival* arrivals,
                       GLOBAL const Index3* spare_images, POST_PARAMETERS(Parcel)) {
    const Atoms atoms = ATOMS_ON_TURN(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        const uint cell = arrivals[atom].cell;
        if (is_filling) cell_counts[cell] = 0;
        if (is_ghost(atoms, atom)) continue;
        FOR_EACH_READER(reader, cell) {
            const uint place = reader == chart.rank ? atomic_add(cursors + chart.rank, 1)  // which a warp does as one
                                                    : atomic_add(cursors + reader, 1);
            if (!is_filling) continue;
            const Tag tag = atoms.tags[atom];
            const bool owns = is_private[cell] || reader == owner_of(chart, owners, cell);
            const Parcel parcel = {pack(load(atoms.spare_positions, atom)), pack(load(atoms.spare_velocities, atom)),
                                   spare_images[atom], tag.id, tag.kind + (owns ? 0 : GHOST)};
            letters[place] = parcel;
        }
    }
}

KERNEL void take_parcels(ATOM_PARAMETERS, GLOBAL const Parcel* parcels, uint first_parcel, uint count,
                         uint first_atom) {
    const Atoms atoms = ATOMS_ON_TURN(0);
    FOR_EACH_ITEM (index, count) {
        const Parcel parcel = parcels[first_parcel + index];
        const Tag tag = {parcel.id, parcel.kind};
        store(atoms.positions, first_atom + index, unpack(parcel.position));
        store(atoms.velocities, first_atom + index, unpack(parcel.velocity));
        atoms.images[first_atom + index] = parcel.image;
        atoms.tags[first_atom + index] = tag;
    }
}

// After the sort. A cell has the same atoms in the same order on every rank that has it.
KERNEL void post_links(ATOM_PARAMETERS, Chart chart, GLOBAL const int* owners, GLOBAL const uint* cell_starts,
                       GLOBAL const Arrival* arrivals, GLOBAL const Seat* seats, POST_PARAMETERS(Link)) {
    const Atoms atoms = ATOMS_ON_TURN(0);
    FOR_EACH_ITEM (atom, atoms.count) {
        if (!is_ghost(atoms, atom)) continue;
        const uint cell = arrivals[seats[atom].old_place].cell;
        const uint place = atomic_add(cursors + owner_of(chart, owners, cell), 1);
        const Link link = {cell, atom - cell_starts[cell], atom, chart.rank};
        if (is_filling) letters[place] = link;
    }
}

// A message has `width` vectors for each link, and these two see to the one at `column`.
KERNEL void pack_ghosts(ATOM_PARAMETERS, GLOBAL double* numbers, GLOBAL const uint* cell_starts,
                        GLOBAL const Link* links, uint link_count, GLOBAL StoredVec3* message, uint width,
                        uint column) {
    const Vectors vectors = {numbers, ATOMS_ON_TURN(0).count};
    FOR_EACH_ITEM (index, link_count)
        message[index * width + column] = pack(load(vectors, original_of(links[index], cell_starts)));
}

KERNEL void unpack_ghosts(ATOM_PARAMETERS, GLOBAL double* numbers, GLOBAL const Link* links, uint link_count,
                          GLOBAL const StoredVec3* message, uint width, uint column) {
    const Vectors vectors = {numbers, ATOMS_ON_TURN(0).count};
    FOR_EACH_ITEM (index, link_count) store(vectors, links[index].ghost, unpack(message[index * width + column]));
}

END_KERNELS
