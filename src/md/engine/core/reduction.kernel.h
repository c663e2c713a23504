// Sums over many items that end on the device, in a fixed order, so that they have the same bits every time.
//
// The items are cut into parts, whose number follows from the number of items alone. A group of threads adds up one
// part at a time, and the kernel `add_up_partial_sums` then adds up the parts. On the CPU a group is one thread, so
// there the bits do not depend on the number of threads either. PartialSums, in partial_sums.hpp, is the host's side.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// A summing kernel has SUM_GROUP threads in a group, and local memory for SUMS_AT_ONCE doubles for each of them.
enum { SUM_GROUP = 128, SUMS_AT_ONCE = 4 };

#define NUMBERS_IN(type) ((int)(sizeof(type) / sizeof(double)))

// Shares the parts among the groups. All threads of a group have the same `part`.
#define FOR_EACH_PART(part, part_count) for (uint part = group_index(); part < (part_count); part += group_count())

// Shares among the threads of a group those of the items 0 <= i < n that belong to `part`.
#define FOR_EACH_IN_PART(i, part, part_count, n)                          \
    for (uint i = start_of_part(part, part_count, n) + thread_in_group(); \
         i < start_of_part((part) + 1, part_count, n); i += group_size())

FUNCTION uint start_of_part(uint part, uint part_count, uint items) {
    return (uint)((uint64)part * items / part_count);
}

// Adds up `count` numbers, at most SUMS_AT_ONCE, over the threads of the group, which must all call this. Afterwards
// total k is `shares[k * group_size()]`, for every thread to read. Each total is first summed in STRANDS strands side
// by side, and then over the strands.
FUNCTION void add_up_in_group(const double* numbers, int count, LOCAL double* shares) {
    enum { STRANDS = 16 };
    const uint threads = group_size();
    const uint strands = min((uint)STRANDS, threads);
    sync_group();
    UNROLLED
    for (int k = 0; k < SUMS_AT_ONCE; ++k) shares[k * threads + thread_in_group()] = k < count ? numbers[k] : 0;
    sync_group();
    FOR_EACH_IN_GROUP (item, SUMS_AT_ONCE * strands) {
        LOCAL double* row = shares + item / strands * threads;
        double sum = 0;
        for (uint thread = item % strands; thread < threads; thread += strands) sum += row[thread];
        row[item % strands] = sum;
    }
    sync_group();
    FOR_EACH_IN_GROUP (k, SUMS_AT_ONCE) {
        double sum = 0;
        for (uint strand = 0; strand < strands; ++strand) sum += shares[k * threads + strand];
        shares[k * threads] = sum;
    }
    sync_group();
}

// Adds up any number of numbers over the threads of the group, which must all call this, and stores the totals.
// `shares` may be local memory that the group has just used for something else.
FUNCTION void store_group_sums(const double* numbers, int count, LOCAL double* shares, GLOBAL double* totals) {
    UNROLLED
    for (int first = 0; first < count; first += SUMS_AT_ONCE) {
        add_up_in_group(numbers + first, count - first, shares);

        // The loop keeps its full length, since PoCL 3.1 drops the store of one that only the first thread enters.
        FOR_EACH_IN_GROUP (k, SUMS_AT_ONCE) {
            if (first + (int)k < count) totals[first + k] = shares[k * group_size()];
        }
    }
    leave_together();
}

// The same for a struct of nothing but doubles, in a kernel WITH_LOCAL_MEMORY. `total` points to a struct of that type.
#define STORE_GROUP_SUMS(sums, total) \
    store_group_sums((const double*)&(sums), NUMBERS_IN(sums), (LOCAL double*)local_memory, (GLOBAL double*)(total))

END_KERNELS
