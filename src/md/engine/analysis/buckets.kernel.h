// The cell list for g(r), which is separate from the engine's so that its range is free of the cutoff. Cells are hashed
// into as many buckets as there are atoms, so time and memory follow the number of atoms and not the volume. The order
// of the sorted atoms is left to chance; the pair counts do not depend on it.
#pragma once

#include "md/physics/lattice.kernel.h"

BEGIN_KERNELS

enum {
    OPEN_AXIS = 0,
    FARTHEST_CELL = 1 << 29,  // along an open axis, this cell takes all atoms that lie beyond it
    BUCKETS_IN_RUN = 64,
};

typedef struct {
    int x, y, z;
} HashedCell;

// The grid of cells, each at least as wide as the range of g(r), so that a pair lies in the same or in adjacent cells.
typedef struct {
    StoredVec3 to_x, to_y, to_z;  // rows that give a point's coordinates, in cells
    HashedCell period;            // how many cells there are along each axis, or OPEN_AXIS
    uint bucket_count;
} HashedGrid;

// A bucket's range of the sorted atoms.
typedef struct {
    uint first;
    uint size;
} Bucket;

typedef struct {
    StoredVec3 position;
    HashedCell cell;  // tells the atom from those of other cells in the same bucket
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

// The hash scatters the rows of cells, but keeps the cells of one row along x together in memory.
FUNCTION uint bucket_of(HashedGrid grid, HashedCell cell) {
    const uint row = multiply_high((uint)cell.y * 0xC13FA9A9U + (uint)cell.z * 0x91E10DA5U, grid.bucket_count);
    return (row + (uint)(cell.x + FARTHEST_CELL)) % grid.bucket_count;
}

KERNEL void empty_buckets(HashedGrid grid, GLOBAL Bucket* buckets, GLOBAL uint* entries_taken) {
    FOR_EACH_ITEM (bucket, grid.bucket_count) buckets[bucket].size = 0;
    if (is_first_thread()) *entries_taken = 0;
}

KERNEL void size_buckets(HashedGrid grid, GLOBAL const StoredVec3* positions, uint atom_count, GLOBAL Bucket* buckets) {
    FOR_EACH_ITEM (id, atom_count) {
        atomic_add(&buckets[bucket_of(grid, hashed_cell_of(grid, unpack(positions[id])))].size, 1U);
    }
}

// Gives each bucket its range of the sorted atoms. A run of BUCKETS_IN_RUN buckets takes the next free indices with one
// atomic addition, so no prefix sum is needed. This leaves `first` at the bucket's end, for fill_buckets.
KERNEL void place_buckets(HashedGrid grid, GLOBAL Bucket* buckets, GLOBAL uint* entries_taken) {
    const uint run_count = (grid.bucket_count + BUCKETS_IN_RUN - 1) / BUCKETS_IN_RUN;
    FOR_EACH_ITEM (run, run_count) {
        const uint begin = run * BUCKETS_IN_RUN;
        const uint end = min(begin + (uint)BUCKETS_IN_RUN, grid.bucket_count);
        uint atoms = 0;
        for (uint bucket = begin; bucket < end; ++bucket) atoms += buckets[bucket].size;
        uint next_entry = atomic_add(entries_taken, atoms);
        for (uint bucket = begin; bucket < end; ++bucket) {
            next_entry += buckets[bucket].size;
            buckets[bucket].first = next_entry;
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
