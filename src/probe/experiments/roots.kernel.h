// Each thread adds up `count` inverse roots, of numbers that lie one apart.
#pragma once

#include "device/profile/rig.kernel.h"

BEGIN_KERNELS

#ifdef KERNELS_ON_HOST
typedef float real;
#endif

enum { BY_DIVISION, BY_RSQRT, BY_INSTRUCTION };

// From 1 to 5, and exact in a float.
FUNCTION float first_radicand(uint thread) {
    return 1 + (float)(thread % 4096) / 1024;
}

FUNCTION void add_roots(int way, uint count, GLOBAL double* sums) {
    real x = first_radicand(thread_index());
    real sum = 0;
    for (uint root = 0; root < count; ++root, x += 1) {
        sum += way == BY_DIVISION ? 1 / sqrt(x) : way == BY_RSQRT ? (real)rsqrt(x) : inverse_sqrt(x);
    }
    sums[thread_index()] = sum;
}

KERNEL void add_roots_by_division(uint count, GLOBAL double* sums) {
    add_roots(BY_DIVISION, count, sums);
}

KERNEL void add_roots_by_rsqrt(uint count, GLOBAL double* sums) {
    add_roots(BY_RSQRT, count, sums);
}

KERNEL void add_roots_by_instruction(uint count, GLOBAL double* sums) {
    add_roots(BY_INSTRUCTION, count, sums);
}

END_KERNELS
