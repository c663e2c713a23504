// The histogram of pair distances behind g(r), over the cell list of buckets.kernel.h. It holds integers, so the order
// of the atomic additions does not change the result.
#pragma once

#include "md/engine/analysis/buckets.kernel.h"

BEGIN_KERNELS

// A counter of 64 bits, made from the 32-bit atomics that every device has.
typedef struct {
    uint low, high;
} WideCounter;

// The layout of the counters. Each range of `atoms_per_copy` sorted atoms has its own copy of the histogram, so that
// few threads contend for a counter. merge_copies adds the copies up.
typedef struct {
    double shells_per_length;
    uint shell_count;
    uint size;  // of one copy: the shells of every pair of components
    uint copies;
    uint atoms_per_copy;
} Histogram;

FUNCTION void count_one(GLOBAL WideCounter* counter) {
    if (atomic_add(&counter->low, 1U) == 0xFFFFFFFFU) atomic_add(&counter->high, 1U);
}

// Numbers the pairs of components 00, 01, 11, 02, 12, 22 and so on. This must match Components::pair_of on the host.
FUNCTION uint pair_of_components(uint a, uint b) {
    return max(a, b) * (max(a, b) + 1) / 2 + min(a, b);
}

// How many cells to search along an axis: three, or fewer on a periodic axis of one or two cells, so that none is
// visited twice.
FUNCTION int neighbour_cells_along(int period) {
    return period == OPEN_AXIS ? 3 : min(period, 3);
}

// The k-th cell to search along an axis, for an atom in `cell`.
FUNCTION int neighbour_cell(int cell, int k, int period) {
    return period == OPEN_AXIS ? cell + k - 1 : (cell + k - 1 + period) % period;
}

FUNCTION double nearest_distance(Lattice periods, Vec3 separation) {
    const Vec3 s = lattice_coordinates(periods, separation);
    const Vec3 nearest = separation - lattice_point(periods, vec3(rint(s.x), rint(s.y), rint(s.z)));
    return sqrt(dot(nearest, nearest));
}

// Counts the pairs of the atom at `sorted_index` in `sorted` with the atoms of `cell`, which lie in `bucket`. Only
// atoms at later indices are taken, so that each pair counts once.
FUNCTION void count_pairs_with_cell(GLOBAL const BucketAtom* sorted, uint sorted_index, HashedCell cell, Bucket bucket,
                                    Lattice periods, Histogram histogram, GLOBAL WideCounter* copy) {
    const BucketAtom atom = sorted[sorted_index];
    for (uint later = max(bucket.first, sorted_index + 1); later < bucket.first + bucket.size; ++later) {
        const BucketAtom other = sorted[later];
        if (other.cell.x != cell.x || other.cell.y != cell.y || other.cell.z != cell.z) continue;
        const double distance = nearest_distance(periods, unpack(atom.position) - unpack(other.position));
        const double shell = histogram.shells_per_length * distance;
        if (shell < histogram.shell_count) {
            count_one(copy + pair_of_components(atom.component, other.component) * histogram.shell_count + (uint)shell);
        }
    }
}

KERNEL void clear_histogram(Histogram histogram, GLOBAL WideCounter* counters) {
    const WideCounter zero = {0, 0};
    const uint counter_count = histogram.copies * histogram.size;
    FOR_EACH_ITEM (counter, counter_count) counters[counter] = zero;
}

KERNEL void count_near_pairs(HashedGrid grid, GLOBAL const Bucket* buckets, GLOBAL const BucketAtom* sorted,
                             uint atom_count, Lattice periods, Histogram histogram, GLOBAL WideCounter* counters) {
    FOR_EACH_ITEM (sorted_index, atom_count) {
        GLOBAL WideCounter* copy = counters + sorted_index / histogram.atoms_per_copy * histogram.size;
        const HashedCell home = sorted[sorted_index].cell;
        for (int z = 0; z < neighbour_cells_along(grid.period.z); ++z) {
            for (int y = 0; y < neighbour_cells_along(grid.period.y); ++y) {
                for (int x = 0; x < neighbour_cells_along(grid.period.x); ++x) {
                    const HashedCell cell = {neighbour_cell(home.x, x, grid.period.x),
                                             neighbour_cell(home.y, y, grid.period.y),
                                             neighbour_cell(home.z, z, grid.period.z)};
                    count_pairs_with_cell(sorted, sorted_index, cell, buckets[bucket_of(grid, cell)], periods,
                                          histogram, copy);
                }
            }
        }
    }
}

KERNEL void merge_copies(Histogram histogram, GLOBAL const WideCounter* counters, GLOBAL uint64* totals) {
    FOR_EACH_ITEM (index, histogram.size) {
        uint64 total = 0;
        for (uint copy = 0; copy < histogram.copies; ++copy) {
            const WideCounter counter = counters[copy * histogram.size + index];
            total += (uint64)counter.high << 32 | counter.low;
        }
        totals[index] = total;
    }
}

END_KERNELS
