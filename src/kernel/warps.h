// Warp operations for GPU kernels. A warp is neighbouring threads of a group, its lanes, that run in step and exchange
// values without local memory. On NVIDIA's GPUs it is the hardware's warp, and the operations are inline PTX, which the
// compilers for CUDA and OpenCL both accept. On other devices a warp is one thread.
//
// All lanes of a warp must make each call together. Defines: WARP_SIZE, which is `Traits::warp_size`.
#pragma once

#include "kernel/dialect.h"

FUNCTION uint lane_in_warp() {
    return thread_in_group() % WARP_SIZE;
}

#if WARP_SIZE == 1
FUNCTION uint warp_ballot(bool vote) {
    return vote;
}
FUNCTION uint warp_shuffle(uint value, uint lane) {
    return value;
}
FUNCTION void sync_warp() {}
#else
// Returns a mask with a bit for each lane, which is set if that lane's `vote` is true.
FUNCTION uint warp_ballot(bool vote) {
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(votes)
                 : "r"((uint)vote));
    return votes;
}
// Returns the `value` that the given lane passes.
FUNCTION uint warp_shuffle(uint value, uint lane) {
    uint theirs;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(theirs) : "r"(value), "r"(lane));
    return theirs;
}
// A barrier for the warp, which orders its lanes' reads and writes of local memory.
FUNCTION void sync_warp() {
    asm volatile("bar.warp.sync -1;" : : : "memory");
}
#endif

// Returns lane 0's `value`. This is meant for a value that all lanes already have: the compiler then knows that it is
// uniform, and keeps it instead of working it out again.
FUNCTION uint warp_broadcast(uint value) {
    return warp_shuffle(value, 0);
}

FUNCTION uint warp_in_group() {
    return warp_broadcast(thread_in_group() / WARP_SIZE);
}

// Shares 0 <= i < n among the warps of a group. All lanes of a warp have the same i.
#define FOR_EACH_WARP_ITEM(i, n) for (uint i = warp_in_group(); i < (n); i += group_size() / WARP_SIZE)

// Increments `counter` once for the whole warp, and returns its old value to every lane.
FUNCTION uint take_ticket(LOCAL int* counter) {
    return warp_shuffle(lane_in_warp() == 0 ? atomic_add(counter, 1) : 0, 0);
}

// Counts the bits of a ballot that belong to the lanes before this one.
FUNCTION uint votes_before(uint votes) {
    return count_bits(votes & ((1U << lane_in_warp()) - 1));
}

// An inclusive prefix sum: the total of `value` over this lane and those before it.
FUNCTION uint sum_through_lane(uint value) {
    UNROLLED
    for (uint distance = 1; distance < WARP_SIZE; distance *= 2) {
        const uint earlier = warp_shuffle(value, lane_in_warp() - distance);
        if (lane_in_warp() >= distance) value += earlier;
    }
    return value;
}

// A butterfly shuffle: returns the `value` of the lane whose number is this lane's XOR `distance`.
FUNCTION real from_across(real value, uint distance) {
    union {
        real number;
        uint words[sizeof(real) / sizeof(uint)];
    } theirs = {value};
    UNROLLED
    for (int k = 0; k < sizeof(real) / sizeof(uint); ++k)
        theirs.words[k] = warp_shuffle(theirs.words[k], lane_in_warp() ^ distance);
    return theirs.number;
}

// Sums each of `count` values over the warp, where `count` is a constant power of two. This is a reduce-scatter: each
// lane ends with only its share of the totals, which halves the work at every level. A lane's `values` then start with
// total number count * lane / WARP_SIZE.
FUNCTION void share_out_sums(real* values, int count) {
    UNROLLED
    for (uint distance = WARP_SIZE / 2; distance > 0; distance /= 2) {
        const bool is_upper = (lane_in_warp() & distance) != 0;
        const int kept = count * distance / WARP_SIZE;
        if (kept == 0) values[0] += from_across(values[0], distance);
        UNROLLED
        for (int k = 0; k < count / 2; ++k) {
            if (k >= kept) continue;
            const real lower = values[k];
            const real upper = values[k + kept];
            values[k] = (is_upper ? upper : lower) + from_across(is_upper ? lower : upper, distance);
        }
    }
}
