// A team is neighbouring threads of a group that run in step, and talk without local memory. On NVIDIA's GPUs that is a
// warp, whose compilers for CUDA and OpenCL both take PTX. Elsewhere it is one thread.
//
// All threads of a team must make each call. Defines: TEAM_SIZE, as `Traits::team_size`.
#pragma once

#include "kernel/dialect.h"

FUNCTION uint seat_in_team() {
    return thread_in_group() % TEAM_SIZE;
}

#if TEAM_SIZE == 1
FUNCTION uint team_votes(bool vote) {
    return vote;
}
FUNCTION uint from_seat(uint value, uint seat) {
    return value;
}
FUNCTION void sync_team() {}
#else
// A bit for each seat.
FUNCTION uint team_votes(bool vote) {
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(votes)
                 : "r"((uint)vote));
    return votes;
}
FUNCTION uint from_seat(uint value, uint seat) {
    uint theirs;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(theirs) : "r"(value), "r"(seat));
    return theirs;
}
// Orders the team's use of local memory.
FUNCTION void sync_team() {
    asm volatile("bar.warp.sync -1;" : : : "memory");
}
#endif

// For a value that the whole team has. The compiler then knows that, and keeps it instead of working it out again.
FUNCTION uint agreed(uint value) {
    return from_seat(value, 0);
}

FUNCTION uint team_in_group() {
    return agreed(thread_in_group() / TEAM_SIZE);
}

#define FOR_EACH_TEAM_ITEM(i, n) for (uint i = team_in_group(); i < (n); i += group_size() / TEAM_SIZE)

// The next number of a counter, for the whole team.
FUNCTION uint take_ticket(LOCAL int* counter) {
    return from_seat(seat_in_team() == 0 ? atomic_add(counter, 1) : 0, 0);
}

// Of the seats before this thread's.
FUNCTION uint votes_before(uint votes) {
    return count_bits(votes & ((1U << seat_in_team()) - 1));
}

FUNCTION real from_across(real value, uint distance) {
    union {
        real number;
        uint words[sizeof(real) / sizeof(uint)];
    } theirs = {value};
    UNROLLED
    for (int k = 0; k < sizeof(real) / sizeof(uint); ++k)
        theirs.words[k] = from_seat(theirs.words[k], seat_in_team() ^ distance);
    return theirs.number;
}

// Sums each of `count` values over the team, where `count` is a constant power of two. The totals are shared out, which
// halves the work at every level: a thread's values then start with total number count * seat / TEAM_SIZE.
FUNCTION void share_out_sums(real* values, int count) {
    UNROLLED
    for (uint distance = TEAM_SIZE / 2; distance > 0; distance /= 2) {
        const bool is_upper = (seat_in_team() & distance) != 0;
        const int kept = count * distance / TEAM_SIZE;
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
