// What a rebuild leaves for the force kernels.
#pragma once

#include "md/engine/core/atom_step.kernel.h"
#include "md/engine/neighbour/anchors.kernel.h"
#include "md/engine/neighbour/grid.kernel.h"

BEGIN_KERNELS

// An atom's anchor, from its tile's centre.
typedef struct {
    float x, y, z;
} Anchor;

typedef struct {
    StoredVec3 centre;
    uint first_atom;
    uint atom_count;
    uint halo_size;
    uint index;  // in the grid. The host sets this, since a rank among several has only some of the tiles.
} Tile;

// A GPU adds up a tile's Sums in local memory, this many terms at a time.
enum { SUMS_AT_ONCE = 4 };

// See atom_list/list_writer.gpu.h.
enum { BUNDLE_ATOMS = 32 };

// The layout of `chunks` and the unit of `lengths` are between a device's search and its force kernel.
#define LIST_PARAMETERS                                                                              \
    GLOBAL Tile *tiles, GLOBAL uint *halos, GLOBAL const StoredVec3 *shifts, GLOBAL Anchor *anchors, \
        GLOBAL uint4 *chunks, GLOBAL ushort *lengths

typedef struct {
    GLOBAL Tile* tiles;
    GLOBAL uint* halos;
    GLOBAL const StoredVec3* shifts;
    GLOBAL Anchor* anchors;
    GLOBAL uint4* chunks;
    GLOBAL ushort* lengths;
} Lists;

#define LISTS \
    { tiles, halos, shifts, anchors, chunks, lengths }

// With an empty halo.
FUNCTION Tile make_tile(Atoms atoms, Grid grid, GLOBAL const uint* cell_starts, uint index) {
    const Index3 place = tile_place(grid, index);
    const Vec3 s = vec3((place.x + 0.5) / grid.x.tiles, (place.y + 0.5) / grid.y.tiles, (place.z + 0.5) / grid.z.tiles);
    const uint first = cell_starts[index * cells_in_tile(grid)];
    const Tile tile = {pack(lattice_point(atoms.system_params->periods, s)), first,
                       cell_starts[(index + 1) * cells_in_tile(grid)] - first, 0, index};
    return tile;
}

FUNCTION GLOBAL uint* halo_of(Grid grid, Lists lists, uint tile) {
    return lists.halos + (uint64)tile * grid.halo_capacity;
}

FUNCTION uint entry_of_own(uint atom) {
    return (uint)UNSHIFTED << ATOM_BITS | atom;
}

// Positions are taken from the tile's centre, so that their error in fp32 does not grow with the box.
FUNCTION Vec3 from_centre(Atoms atoms, Lists lists, Tile tile, uint entry) {
    const Vec3 offset = load(atoms.positions, atom_in(entry)) - unpack(tile.centre);
    return entry >> ATOM_BITS == UNSHIFTED ? offset : offset + unpack(lists.shifts[entry >> ATOM_BITS]);
}

FUNCTION Anchor drop_anchor(Lists lists, uint atom, Vec3 offset) {
    const Anchor anchor = {(float)offset.x, (float)offset.y, (float)offset.z};
    lists.anchors[atom] = anchor;
    return anchor;
}

// A pair from beyond the lists' reach can come within the cutoff only if one atom has left its leash.
FUNCTION void check_half_skin(Atoms atoms, Lists lists, Tile tile, uint atom, Vec3 position) {
    const Anchor anchor = lists.anchors[atom];
    const float dx = (float)(position.x - tile.centre.x) - anchor.x;
    const float dy = (float)(position.y - tile.centre.y) - anchor.y;
    const float dz = (float)(position.z - tile.centre.z) - anchor.z;
    if (dx * dx + dy * dy + dz * dz > atoms.half_skin_squared) end_lists(atoms);
}

FUNCTION void use_pair_force(Atoms atoms, bool molecular, Lists lists, Tile tile, IntegratorParams integrator,
                             uint atom, Vec3 force) {
    if (molecular) {
        leave_pair_force(atoms, atom, force);
    } else {
        check_half_skin(atoms, lists, tile, atom, step_atom(atoms, integrator, atom, force));
    }
}

END_KERNELS
