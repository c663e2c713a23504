// A prefix sum over the threads of a group.
#pragma once

#include "kernel/dialect.h"

typedef struct {
    uint before;  // the sum over the threads before this one
    uint total;
} Prefix;

// Every thread of the group must call this. `scratch` has a word for each.
FUNCTION Prefix prefix_in_group(LOCAL uint* scratch, uint value) {
    const uint thread = thread_in_group();
    uint sum = value;  // of the last `span` threads up to this one
    for (uint span = 1; span < group_size(); span *= 2) {
        sync_group();
        scratch[thread] = sum;
        sync_group();
        sum += thread >= span ? scratch[thread - span] : 0;
    }
    sync_group();
    scratch[thread] = sum;
    sync_group();
    const Prefix prefix = {sum - value, scratch[group_size() - 1]};
    return prefix;
}
