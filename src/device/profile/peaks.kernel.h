// Kernels that each use one unit of a GPU to the full. Counts of repeats are multiples of AT_ONCE.
#pragma once

#include "device/profile/rig.kernel.h"

BEGIN_KERNELS

enum { AT_ONCE = 8, LOCAL_QUADS = 1024 };

#ifdef KERNELS_ON_HOST
typedef float real;
#endif

// A group moves on by the whole launch's width, so it comes back to a line only after all others.
KERNEL void read_quads(GLOBAL const uint* words, uint last_quad, uint reads, GLOBAL uint* sums) {
    uint sum = 0;
    for (uint read = 0; read < reads; read += AT_ONCE) {
        UNROLLED
        for (uint k = 0; k < AT_ONCE; ++k) {
            sum += sum_of(((GLOBAL const uint4*)words)[(thread_index() + (read + k) * thread_count()) & last_quad]);
        }
    }
    sums[thread_index()] = sum;
}

KERNEL void copy_quads(GLOBAL const uint* from, GLOBAL uint* to) {
    ((GLOBAL uint4*)to)[thread_index()] = ((GLOBAL const uint4*)from)[thread_index()];
}

// `step` is an argument so that the compiler cannot see which reads repeat.
KERNEL void read_local_quads(uint step, uint reads, GLOBAL uint* sums WITH_LOCAL_MEMORY) {
    FOR_EACH_IN_GROUP (word, 4 * LOCAL_QUADS) ((LOCAL uint*)local_memory)[word] = pattern_at(word);
    sync_group();
    uint sum = 0;
    for (uint read = 0; read < reads; read += AT_ONCE) {
        UNROLLED
        for (uint k = 0; k < AT_ONCE; ++k) {
            sum += sum_of(((LOCAL const uint4*)local_memory)[(thread_in_group() + (read + k) * step) % LOCAL_QUADS]);
        }
    }
    sums[thread_index()] = sum;
}

// AT_ONCE chains that count upwards, by 16 multiply-adds each in a round. `one` is 1.
KERNEL void multiply_and_add(float one, uint rounds, GLOBAL uint* sums) {
    real chains[AT_ONCE];
    UNROLLED
    for (uint k = 0; k < AT_ONCE; ++k) chains[k] = (real)(thread_in_group() + k);
    for (uint round = 0; round < rounds; ++round) {
        UNROLLED
        for (uint turn = 0; turn < 16; ++turn) {
            UNROLLED
            for (uint k = 0; k < AT_ONCE; ++k) chains[k] = chains[k] * (real)one + (real)1;
        }
    }
    uint sum = 0;
    UNROLLED
    for (uint k = 0; k < AT_ONCE; ++k) sum += (uint)chains[k];
    sums[thread_index()] = sum;
}

END_KERNELS
