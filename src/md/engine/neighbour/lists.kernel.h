// The Verlet lists that a rebuild leaves for the pair kernels, and the check that tells when they have gone stale.
//
// There are three kinds of neighbour list, which share these buffers:
// - atom lists, on a GPU: a full list for each atom (atom_list/list_writer.gpu.h);
// - cluster lists, for dense molecules on a GPU: a list for each i-cluster (cluster_list/i_clusters.kernel.h);
// - the CPU's half lists of SIMD clusters (neighbour/cpu_kernels.hpp).
#pragma once

#include "md/engine/core/atom_step.kernel.h"
#include "md/engine/core/reduction.kernel.h"
#include "md/engine/neighbour/anchors.kernel.h"
#include "md/engine/neighbour/grid.kernel.h"

BEGIN_KERNELS

// An atom's anchor (see neighbour/anchors.kernel.h), relative to the centre of the atom's tile.
typedef struct {
    float x, y, z;
} Anchor;

typedef struct {
    StoredVec3 centre;
    uint first_atom;
    uint atom_count;
    uint halo_size;  // slots in the tile halo, padding included
    uint index;      // the tile's number in the grid; set by the host, since a rank among several has only some tiles
} Tile;

// The atom lists of this many consecutive atoms are interleaved, so that a warp's reads are coalesced.
enum { BUNDLE_ATOMS = 32 };

// The kernel parameters that make up a Lists. The layout of `chunks` and the meaning of `lengths` depend on the kind of
// list; only the search and the pair kernel of that kind interpret them.
#define LIST_PARAMETERS                                                                              \
    GLOBAL Tile *tiles, GLOBAL uint *halos, GLOBAL const StoredVec3 *shifts, GLOBAL Anchor *anchors, \
        GLOBAL uint4 *chunks, GLOBAL ushort *lengths

typedef struct {
    GLOBAL Tile* tiles;
    GLOBAL uint* halos;               // the halo entry of each slot, `Grid::halo_capacity` for each tile
    GLOBAL const StoredVec3* shifts;  // the periodic shift vector for each code of a halo entry
    GLOBAL Anchor* anchors;
    GLOBAL uint4* chunks;  // the neighbour lists themselves
    GLOBAL ushort* lengths;
} Lists;

#define LISTS \
    { tiles, halos, shifts, anchors, chunks, lengths }

// Describes tile `index` of the grid after a sort. Its `halo_size` is left at zero, for the search to fill in.
FUNCTION Tile make_tile(Atoms atoms, Grid grid, GLOBAL const uint* cell_starts, uint index) {
    const Index3 coordinates = tile_coordinates(grid, index);
    const Vec3 s = vec3((coordinates.x + 0.5) / grid.x.tiles, (coordinates.y + 0.5) / grid.y.tiles,
                        (coordinates.z + 0.5) / grid.z.tiles);
    const uint first = cell_starts[index * cells_in_tile(grid)];
    const Tile tile = {pack(lattice_point(atoms.system_params->periods, s)), first,
                       cell_starts[(index + 1) * cells_in_tile(grid)] - first, 0, index};
    return tile;
}

// `tile` is an index into `Lists::tiles`, which on several ranks differs from `Tile::index`.
FUNCTION GLOBAL uint* halo_of(Grid grid, Lists lists, uint tile) {
    return lists.halos + (uint64)tile * grid.halo_capacity;
}

// The halo entry of an atom with no periodic shift, as a tile's own atoms have.
FUNCTION uint entry_of_own(uint atom) {
    return (uint)UNSHIFTED << ATOM_BITS | atom;
}

// The position of a halo entry, with its periodic shift, relative to the tile's centre. Relative positions are small,
// so their error in fp32 does not grow with the box.
FUNCTION Vec3 from_centre(Atoms atoms, Lists lists, Tile tile, uint entry) {
    const Vec3 offset = load(atoms.positions, atom_in(entry)) - unpack(tile.centre);
    return entry >> ATOM_BITS == UNSHIFTED ? offset : offset + unpack(lists.shifts[entry >> ATOM_BITS]);
}

// Records an atom's anchor for `check_half_skin`. `offset` is relative to the tile's centre.
FUNCTION Anchor drop_anchor(Lists lists, uint atom, Vec3 offset) {
    const Anchor anchor = {(float)offset.x, (float)offset.y, (float)offset.z};
    lists.anchors[atom] = anchor;
    return anchor;
}

// Marks the lists as stale if the atom is more than half the skin from its anchor. A pair from beyond the list radius
// can come within the cutoff only once one of its atoms has moved that far.
FUNCTION void check_half_skin(Atoms atoms, Lists lists, Tile tile, uint atom, Vec3 position) {
    const Anchor anchor = lists.anchors[atom];
    const float dx = (float)(position.x - tile.centre.x) - anchor.x;
    const float dy = (float)(position.y - tile.centre.y) - anchor.y;
    const float dz = (float)(position.z - tile.centre.z) - anchor.z;
    if (dx * dx + dy * dy + dz * dz > atoms.half_skin_squared) end_lists(atoms);
}

// Takes an atom's finished pair force. A molecular system stores the force for a later launch to add to the other
// forces. In any other system the integrator is fused into the pair kernel, and the atom takes its step here.
FUNCTION void use_pair_force(Atoms atoms, bool molecular, Lists lists, Tile tile, uint atom, Vec3 force) {
    if (molecular) {
        leave_pair_force(atoms, atom, force);
    } else {
        check_half_skin(atoms, lists, tile, atom, step_atom(atoms, atom, force));
    }
}

END_KERNELS
