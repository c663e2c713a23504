// Three ways to copy an array, an element to a thread. Counts are multiples of the group's size.
#pragma once

#include "probe/piece.kernel.h"

BEGIN_KERNELS

enum { HALF_BYTES = 8192, TURN_BYTES = 128 };

KERNEL void copy_directly(GLOBAL const uint* from, GLOBAL uint* to, uint count) {
    FOR_EACH_ITEM (item, count) ((GLOBAL Piece*)to)[item] = ((GLOBAL const Piece*)from)[item];
}

// A thread stores what its neighbour loaded, or else the compiler would keep the element in a register.
KERNEL void copy_through_shared(GLOBAL const uint* from, GLOBAL uint* to, uint count WITH_LOCAL_MEMORY) {
    LOCAL Piece* staged = (LOCAL Piece*)local_memory;
    const uint neighbour = thread_in_group() ^ 1;
    for (uint first = group_index() * group_size(); first < count; first += thread_count()) {
        staged[thread_in_group()] = ((GLOBAL const Piece*)from)[first + thread_in_group()];
        sync_group();
        ((GLOBAL Piece*)to)[first + neighbour] = staged[neighbour];
        sync_group();
    }
}

// From one half of shared memory to the other and back. Each copy turns the data by TURN_BYTES, so the result counts
// them.
KERNEL void copy_within_shared(uint copies, GLOBAL uint* first_words WITH_LOCAL_MEMORY) {
    const uint count = HALF_BYTES / PIECE_BYTES;
    FOR_EACH_IN_GROUP (word, HALF_BYTES / 4) ((LOCAL uint*)local_memory)[word] = pattern_at(word);
    sync_group();
    for (uint copy = 0; copy < copies; ++copy) {
        LOCAL const Piece* from = (LOCAL const Piece*)local_memory + copy % 2 * count;
        LOCAL Piece* to = (LOCAL Piece*)local_memory + (copy + 1) % 2 * count;
        FOR_EACH_IN_GROUP (item, count) to[item] = from[(item + TURN_BYTES / PIECE_BYTES) % count];
        sync_group();
    }
    first_words[thread_index()] = ((LOCAL const uint*)local_memory)[copies % 2 * (HALF_BYTES / 4) + thread_in_group()];
}

END_KERNELS
