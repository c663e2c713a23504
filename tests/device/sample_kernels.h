// Kernels for the tests of the device layer.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

typedef struct {
    StoredVec3 offset;
    double scale;
} Affine;

KERNEL void transform(GLOBAL StoredVec3* points, uint count, Affine map) {
    FOR_EACH_ITEM (i, count) points[i] = pack(map.scale * unpack(points[i]) + unpack(map.offset));
}

// `totals` holds a sum, a minimum and a maximum.
KERNEL void gather_totals(GLOBAL const uint* values, uint count, GLOBAL uint* totals) {
    FOR_EACH_ITEM (i, count) {
        atomic_add(&totals[0], values[i]);
        atomic_min(&totals[1], values[i]);
        atomic_max(&totals[2], values[i]);
    }
}

KERNEL void add_wide(GLOBAL const int64* values, uint count, GLOBAL int64* total, GLOBAL uint64* unsigned_total) {
    FOR_EACH_ITEM (i, count) {
        atomic_add_64(total, values[i]);
        atomic_add_64(unsigned_total, (uint64)values[i]);
    }
}

KERNEL void count_down(GLOBAL uint* counter) {
    if (is_first_thread()) *counter -= 1;
}

END_KERNELS
