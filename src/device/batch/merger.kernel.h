// The two kernels of Merger's own. Both take addresses from a table, so they are not for OpenCL.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

typedef struct {
    const uint* from;
    uint* to;
    uint64 count;
} WordCopy;

// Does many small copies in one launch, each with a group of threads.
KERNEL void copy_words(const WordCopy* copies, uint count) {
    for (uint index = group_index(); index < count; index += group_count()) {
        const WordCopy copy = copies[index];
        FOR_EACH_IN_GROUP (word, copy.count) copy.to[word] = copy.from[word];
    }
}

// Ends an iteration of a merged loop, with one group of threads. A member takes part in the next one if its own flag is
// set, and there is a next one if any is.
KERNEL void latch_flags(const uint* const* flags, uint count, uint* gates, uint* any) {
    FOR_EACH_IN_GROUP (k, 1) *any = 0;
    sync_group();
    FOR_EACH_IN_GROUP (member, count) {
        gates[member] = *flags[member];
        if (gates[member] != 0) atomic_max(any, 1U);
    }
}

END_KERNELS
