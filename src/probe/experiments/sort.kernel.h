// Each group sorts KEYS_IN_GROUP keys by a bitonic network: in shared memory if IN_SHARED, or else where they end up.
#pragma once

#include "device/profile/rig.kernel.h"

BEGIN_KERNELS

enum { KEYS_IN_GROUP = 2048 };

KERNEL void sort_in_groups(GLOBAL const uint* unsorted, GLOBAL uint* sorted WITH_LOCAL_MEMORY) {
    const uint first = group_index() * KEYS_IN_GROUP;
#if IN_SHARED
    LOCAL uint* keys = (LOCAL uint*)local_memory;
#else
    GLOBAL uint* keys = sorted + first;
#endif
    FOR_EACH_IN_GROUP (key, KEYS_IN_GROUP) keys[key] = unsorted[first + key];
    sync_group();
    for (uint run = 2; run <= KEYS_IN_GROUP; run *= 2) {
        for (uint distance = run / 2; distance > 0; distance /= 2) {
            FOR_EACH_IN_GROUP (pair, KEYS_IN_GROUP / 2) {
                const uint low = 2 * pair - (pair & (distance - 1));
                const uint a = keys[low];
                const uint b = keys[low + distance];
                const bool rises = (low & run) == 0;
                keys[low] = rises ? min(a, b) : max(a, b);
                keys[low + distance] = rises ? max(a, b) : min(a, b);
            }
            sync_group();
        }
    }
#if IN_SHARED
    FOR_EACH_IN_GROUP (key, KEYS_IN_GROUP) sorted[first + key] = keys[key];
#endif
}

END_KERNELS
