// The contact lists: for each atom, the spheres that it could touch before the next rebuild. They are full Verlet lists
// of the hard cores, with the same cells, anchors and skin as the neighbour lists of the pair forces.
#pragma once

#include "md/engine/collisions/paths.kernel.h"
#include "md/engine/neighbour/anchors.kernel.h"
#include "md/engine/neighbour/cell_walk.kernel.h"

BEGIN_KERNELS

// Bit k is set if the hull of `first_atom + k` overlaps `own`, for k under both `count` and 32. This reads up to
// HULLS_AT_ONCE - 1 hulls past the run, for which the buffer has room.
FUNCTION uint overlaps_in_run(Hull own, GLOBAL const Hull* hulls, uint first_atom, uint count) {
    const uint last = min(count, 32U) - 1;
    uint found = 0;
    for (uint done = 0; done <= last; done += HULLS_AT_ONCE) {
        Quad others[HULLS_AT_ONCE];
        UNROLLED
        for (uint k = 0; k < HULLS_AT_ONCE; ++k) others[k] = quad_of(hulls + first_atom + done + k);
        found |= (overlaps(own, others) & spheres_among(others)) << done;
    }
    return found & ((2U << last) - 1);
}

// Pushes an entry into the end of a chunk. Its indices are constants, so the chunk can stay in a GPU's registers.
FUNCTION ContactChunk with_entry(ContactChunk chunk, uint entry) {
    UNROLLED
    for (uint k = 1; k < HULLS_AT_ONCE; ++k) chunk.entries[k - 1] = chunk.entries[k];
    chunk.entries[HULLS_AT_ONCE - 1] = entry;
    return chunk;
}

// Gives each atom a hull that holds its sphere anywhere within the half skin of its anchor. `skin` also has the room
// for any wells. This runs after the sort, and borrows the flight's hulls, so the next window must outline its flights
// anew.
KERNEL void outline_skins(ATOM_PARAMETERS, GLOBAL double* anchors, GLOBAL Window* window, GLOBAL Hull* hulls,
                          double skin) {
    if (!control->rebuilding) return;
    if (is_first_thread()) window->outlined_length = NOT_OUTLINED;
    const Atoms atoms = at_anchors(ATOMS_AT_PARITY(0), anchors);
    FOR_EACH_ITEM (atom, atoms.count)
        hulls[atom] = hull_around(load(atoms.positions, atom), class_of(atoms, atom).radius, skin / 2);
}

// Lists the atoms whose hulls overlap each atom's own, and resets its Progress. If a list needs more than `capacity`
// entries, the steps wait until the host has enlarged the lists.
KERNEL void list_contacts(ATOM_PARAMETERS, GLOBAL double* anchors, Grid grid, GLOBAL const uint* cell_starts,
                          GLOBAL const StoredVec3* shifts, GLOBAL const Hull* hulls, GLOBAL Progress* progress,
                          GLOBAL ContactChunk* contacts, GLOBAL uint* contact_counts, uint capacity,
                          double largest_radius, double skin) {
    if (!control->rebuilding) return;
    const Atoms atoms = at_anchors(ATOMS_AT_PARITY(0), anchors);

    FOR_EACH_ITEM (atom, atoms.count) {
        const Hull hull = hulls[atom];
        const Vec3 position = load(atoms.positions, atom);
        const double radius = class_of(atoms, atom).radius;
        const double search_radius = radius + largest_radius + skin;
        const Vec3 s = lattice_coordinates(system_params->periods, position);
        const CellRange along_x = cells_within(grid.x, s.x, search_radius);
        const CellRange along_y = cells_within(grid.y, s.y, search_radius);
        const CellRange along_z = cells_within(grid.z, s.z, search_radius);

        uint count = 0;
        ContactChunk chunk = ALL_ZERO;
        for (int z = along_z.first; radius > 0 && z <= along_z.last; ++z) {
            for (int y = along_y.first; y <= along_y.last; ++y) {
                for (Index3 cell = {along_x.first, y, z}; cell.x <= along_x.last;) {
                    const CellEntries run = next_run(grid, cell_starts, &cell, along_x.last);
                    const Vec3 shift = unpack(shifts[run.first_entry >> ATOM_BITS]);
                    const Hull here = {hull.x - (float)shift.x, hull.y - (float)shift.y, hull.z - (float)shift.z,
                                       hull.radius};
                    for (uint done = 0; done < run.count; done += 32) {
                        uint found = overlaps_in_run(here, hulls, atom_in(run.first_entry) + done, run.count - done);
                        for (; found != 0; found ^= 1U << highest_bit(found)) {
                            const uint entry = run.first_entry + done + highest_bit(found);
                            if (atom_in(entry) == atom || (grid.folded && !truly_near(grid, images, atom, entry)))
                                continue;
                            chunk = with_entry(chunk, entry);
                            ++count;
                            if (count % HULLS_AT_ONCE == 0 && count <= capacity)
                                contacts[chunk_place(atoms, capacity, atom, count - 1)] = chunk;
                        }
                    }
                }
            }
        }

        if (count % HULLS_AT_ONCE != 0 || count == 0) {
            for (uint padded = count % HULLS_AT_ONCE; padded < HULLS_AT_ONCE; ++padded)
                chunk = with_entry(chunk, (uint)UNSHIFTED << ATOM_BITS | atom);
            if (count < capacity) contacts[chunk_place(atoms, capacity, atom, count)] = chunk;
        }
        contact_counts[atom] = min(count, capacity);

        const Progress fresh = {{{0, 0}, {0, 0}}, NO_MARK};
        progress[atom] = fresh;
        if (count > capacity) report_overflow(atoms, &control->contacts_wanted, count);
    }
}

END_KERNELS
