// A prefix sum (scan) over the threads of a GPU group, through local memory. It numbers the cells' atoms in the sort,
// and a tile halo's slots in the neighbour search.
#pragma once

#include "kernel/dialect.h"

typedef struct {
    uint before;  // the sum over the threads before this one
    uint total;
} Prefix;

// Every thread of the group must call this, since it has barriers. `scratch` needs a word for each thread.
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
