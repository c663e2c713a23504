// A team is neighbouring threads of a group that run in step, and talk without local memory. On NVIDIA's GPUs that is a
// warp, whose compilers for CUDA and OpenCL both take PTX. Elsewhere it is one thread.
//
// All threads of a team must make each call. Defines: WARP_SIZE, as `Traits::warp_size`.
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
// A bit for each seat.
FUNCTION uint warp_ballot(bool vote) {
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(votes)
                 : "r"((uint)vote));
    return votes;
}
FUNCTION uint warp_shuffle(uint value, uint lane) {
    uint theirs;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(theirs) : "r"(value), "r"(lane));
    return theirs;
}
// Orders the team's use of local memory.
FUNCTION void sync_warp() {
    asm volatile("bar.warp.sync -1;" : : : "memory");
}
#endif

// For a value that the whole team has. The compiler then knows that, and keeps it instead of working it out again.
FUNCTION uint warp_broadcast(uint value) {
    return warp_shuffle(value, 0);
}

FUNCTION uint warp_in_group() {
    return warp_broadcast(thread_in_group() / WARP_SIZE);
}

#define FOR_EACH_WARP_ITEM(i, n) for (uint i = warp_in_group(); i < (n); i += group_size() / WARP_SIZE)

// The next number of a counter, for the whole team.
FUNCTION uint take_ticket(LOCAL int* counter) {
    return warp_shuffle(lane_in_warp() == 0 ? atomic_add(counter, 1) : 0, 0);
}

// Of the seats before this thread's.
FUNCTION uint votes_before(uint votes) {
    return count_bits(votes & ((1U << lane_in_warp()) - 1));
}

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

// Sums each of `count` values over the team, where `count` is a constant power of two. The totals are shared out, which
// halves the work at every level: a thread's values then start with total number count * seat / WARP_SIZE.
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
