// Five arrays of 2^bits words, one after another, are read through an index. A thread has one item.
#pragma once

#include "device/profile/rig.kernel.h"

BEGIN_KERNELS

enum { GATHERED_ARRAYS = 5 };
enum { SEQUENTIAL_ORDER, ALTERNATE_ORDER, RANDOM_ORDER };

// The alternate order takes the even items, and then the odd ones.
FUNCTION uint index_in_order(uint item, uint bits, int order) {
    if (order == RANDOM_ORDER) return shuffled(item, bits);
    return order == SEQUENTIAL_ORDER ? item : (2 * item + (item >> (bits - 1))) % (1U << bits);
}

KERNEL void fill_index(GLOBAL uint* index, uint bits, int order) {
    index[thread_index()] = index_in_order(thread_index(), bits, order);
}

KERNEL void gather_and_add(GLOBAL const uint* arrays, GLOBAL const uint* index, uint bits, GLOBAL uint* sums) {
    const uint source = index[thread_index()];
    uint sum = 0;
    UNROLLED
    for (uint array = 0; array < GATHERED_ARRAYS; ++array) sum += arrays[(array << bits) + source];
    sums[thread_index()] = sum;
}

// After this, the sequential index reads what `index` read before.
KERNEL void reorder_arrays(GLOBAL const uint* arrays, GLOBAL const uint* index, uint bits, GLOBAL uint* reordered) {
    const uint source = index[thread_index()];
    uint words[GATHERED_ARRAYS];
    UNROLLED
    for (uint array = 0; array < GATHERED_ARRAYS; ++array) words[array] = arrays[(array << bits) + source];
    UNROLLED
    for (uint array = 0; array < GATHERED_ARRAYS; ++array) reordered[(array << bits) + thread_index()] = words[array];
}

END_KERNELS
