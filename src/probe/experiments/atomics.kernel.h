// A histogram of 2^bits items in a shuffled order, which leaves the same count in each of a power of two of counters.
#pragma once

#include "device/profile/rig.kernel.h"

BEGIN_KERNELS

KERNEL void count_in_32_bits(uint bits, uint last_counter, GLOBAL uint* counters) {
    FOR_EACH_ITEM (item, 1U << bits) atomic_add(counters + (shuffled(item, bits) & last_counter), 1U);
}

KERNEL void count_in_64_bits(uint bits, uint last_counter, GLOBAL uint* counters) {
    FOR_EACH_ITEM (item, 1U << bits)
        atomic_add_64((GLOBAL uint64*)counters + (shuffled(item, bits) & last_counter), (uint64)1);
}

KERNEL void count_in_shared_first(uint bits, uint last_counter, GLOBAL uint* counters WITH_LOCAL_MEMORY) {
    LOCAL uint* of_group = (LOCAL uint*)local_memory;
    FOR_EACH_IN_GROUP (counter, last_counter + 1) of_group[counter] = 0;
    sync_group();
    FOR_EACH_ITEM (item, 1U << bits) atomic_add(of_group + (shuffled(item, bits) & last_counter), 1U);
    sync_group();
    FOR_EACH_IN_GROUP (counter, last_counter + 1) atomic_add(counters + counter, of_group[counter]);
}

END_KERNELS
