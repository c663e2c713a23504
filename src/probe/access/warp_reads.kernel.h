// Every warp makes the same read over and over. A lane takes `pieces` loads, from the byte `offsets[lane]` on.
#pragma once

#include "probe/piece.kernel.h"

BEGIN_KERNELS

// A read that is moved by whole rows meets the same banks, and as many sectors.
enum { ROW_BYTES = 128, READS_IN_ROUND = 8 };

// `zero` is an argument so that the compiler cannot see that the rounds are alike.
KERNEL void read_shared_by_warps(GLOBAL const uint* offsets, uint lanes, uint pieces, uint words, uint rounds,
                                 uint zero, GLOBAL uint* sums WITH_LOCAL_MEMORY) {
    FOR_EACH_IN_GROUP (word, words) ((LOCAL uint*)local_memory)[word] = pattern_at(word);
    sync_group();
    LOCAL const Piece* element =
        (LOCAL const Piece*)((LOCAL const Byte*)local_memory + offsets[thread_in_group() % lanes]);
    uint sum = 0;
    for (uint piece = 0; piece < pieces; ++piece) {
        for (uint round = 0; round < rounds; ++round, element += zero) {
            UNROLLED
            for (uint row = 0; row < READS_IN_ROUND; ++row)
                sum += sum_of_words(element[piece + row * (ROW_BYTES / PIECE_BYTES)]);
        }
    }
    sums[thread_index()] = sum;
}

// Each read has a slot of its own, far from any that a cache still holds.
FUNCTION uint slot_of_read(uint warp, uint warps, uint read, uint last_slot) {
    return (warp + read * warps) & last_slot;
}

KERNEL void read_global_by_warps(GLOBAL const uint* offsets, uint lanes, uint pieces, GLOBAL const uint* words,
                                 uint slot_bytes, uint last_slot, uint rounds, GLOBAL uint* sums) {
    GLOBAL const Byte* element = (GLOBAL const Byte*)words + offsets[thread_in_group() % lanes];
    const uint warp = thread_index() / lanes;
    const uint warps = thread_count() / lanes;
    uint sum = 0;
    for (uint round = 0; round < rounds; ++round) {
        for (uint piece = 0; piece < pieces; ++piece) {
            UNROLLED
            for (uint read = 0; read < READS_IN_ROUND; ++read) {
                const uint slot = slot_of_read(warp, warps, round * READS_IN_ROUND + read, last_slot);
                sum += sum_of_words(((GLOBAL const Piece*)(element + slot * slot_bytes))[piece]);
            }
        }
    }
    sums[thread_index()] = sum;
}

END_KERNELS
