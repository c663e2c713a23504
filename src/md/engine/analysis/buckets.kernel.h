// Sorts atoms into cells for the count of pairs. Cells are hashed into one bucket per atom, so time and memory follow
// the number of atoms and not the volume. The order of the atoms is left to chance; counts do not depend on it.
#pragma once

#include "md/engine/core/lattice.kernel.h"

BEGIN_KERNELS

enum {
    OPEN_AXIS = 0,
    FARTHEST_CELL = 1 << 29,  // along an open axis, this one takes all that lies beyond it
    BUCKETS_IN_RUN = 64,
};

typedef struct {
    int x, y, z;
} HashedCell;

// Cells are at least as wide as the range of the count.
typedef struct {
    StoredVec3 to_x, to_y, to_z;  // rows that give a point's coordinates, in cells
    HashedCell period;            // how many cells there are along each axis, or OPEN_AXIS
    uint bucket_count;
} HashedGrid;

typedef struct {
    uint first;
    uint size;
} Bucket;

typedef struct {
    StoredVec3 position;
    HashedCell cell;  // tells it from the atoms of other cells in its bucket
    uint component;
} BucketAtom;

FUNCTION int hashed_cell_along(double coordinate, int period) {
    const double cell = floor(coordinate);
    if (period == OPEN_AXIS) return (int)max(-(double)FARTHEST_CELL, min(cell, (double)FARTHEST_CELL));
    return (int)(cell - period * floor((cell + 0.5) / period));
}

FUNCTION HashedCell hashed_cell_of(HashedGrid grid, Vec3 position) {
    const HashedCell cell = {hashed_cell_along(dot(unpack(grid.to_x), position), grid.period.x),
                             hashed_cell_along(dot(unpack(grid.to_y), position), grid.period.y),
                             hashed_cell_along(dot(unpack(grid.to_z), position), grid.period.z)};
    return cell;
}

// Rows of cells are scattered, but each stays together in memory.
FUNCTION uint bucket_of(HashedGrid grid, HashedCell cell) {
    const uint row = multiply_high((uint)cell.y * 0xC13FA9A9U + (uint)cell.z * 0x91E10DA5U, grid.bucket_count);
    return (row + (uint)(cell.x + FARTHEST_CELL)) % grid.bucket_count;
}

KERNEL void empty_buckets(HashedGrid grid, GLOBAL Bucket* buckets, GLOBAL uint* places_taken) {
    FOR_EACH_ITEM (bucket, grid.bucket_count) buckets[bucket].size = 0;
    if (is_first_thread()) *places_taken = 0;
}

KERNEL void size_buckets(HashedGrid grid, GLOBAL const StoredVec3* positions, uint atom_count, GLOBAL Bucket* buckets) {
    FOR_EACH_ITEM (id, atom_count) {
        atomic_add(&buckets[bucket_of(grid, hashed_cell_of(grid, unpack(positions[id])))].size, 1U);
    }
}

// Each run of buckets takes the next free places, which needs no prefix sum. It leaves `first` at the bucket's end.
KERNEL void place_buckets(HashedGrid grid, GLOBAL Bucket* buckets, GLOBAL uint* places_taken) {
    const uint run_count = (grid.bucket_count + BUCKETS_IN_RUN - 1) / BUCKETS_IN_RUN;
    FOR_EACH_ITEM (run, run_count) {
        const uint begin = run * BUCKETS_IN_RUN;
        const uint end = min(begin + (uint)BUCKETS_IN_RUN, grid.bucket_count);
        uint atoms = 0;
        for (uint bucket = begin; bucket < end; ++bucket) atoms += buckets[bucket].size;
        uint place = atomic_add(places_taken, atoms);
        for (uint bucket = begin; bucket < end; ++bucket) {
            place += buckets[bucket].size;
            buckets[bucket].first = place;
        }
    }
}

// Fills each bucket from its end, which brings `first` down to its start.
KERNEL void fill_buckets(HashedGrid grid, GLOBAL const StoredVec3* positions, GLOBAL const uint* components,
                         uint atom_count, GLOBAL Bucket* buckets, GLOBAL BucketAtom* sorted) {
    FOR_EACH_ITEM (id, atom_count) {
        const BucketAtom atom = {positions[id], hashed_cell_of(grid, unpack(positions[id])), components[id]};
        sorted[atomic_add(&buckets[bucket_of(grid, atom.cell)].first, (uint)-1) - 1] = atom;
    }
}

END_KERNELS
