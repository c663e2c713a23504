#include "kernel/cpu_team.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <thread>

namespace quadrel::kernels {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A thread waits at a barrier in one of two ways.
//
// Polling, with a yield between looks, ends the wait at once, and lets the threads of another run that polls share the
// core. But a program that never waits keeps the core for a whole time slice after each yield, and a step has many
// barriers.
//
// Sleeping costs some tens of microseconds to wake from. But the scheduler prefers a thread that wakes to one that has
// been running all along, so the sleeper gets its core back soon.
//
// So a thread polls until it loses its core for about a time slice, and then sleeps at every barrier for a while.

/// A thread that has polled for this long goes to sleep. Beside such a wait, the cost of waking is small.
constexpr Clock::duration longest_poll = 2ms;

/// A yield that takes longer than this has lost the core to a busy program. Linux's time slices are longer than this,
/// and a thread that only writes a row of output holds the core for less.
constexpr Clock::duration shortest_time_slice = 500us;

/// After losing its core, a thread sleeps at barriers for this many times the time that it lost, up to
/// `longest_sleepy_time`. That bounds the share of time that goes into trying to poll again.
constexpr int sleepy_time_per_lost_time = 20;
constexpr Clock::duration longest_sleepy_time = 1s;

/// Until this time, the thread sleeps at barriers without polling first.
thread_local Clock::time_point sleepy_until;

/// Polls until `word` differs from `old`, and returns true. Returns false if the thread should sleep instead.
bool poll_for_change(const std::atomic<std::uint32_t>& word, std::uint32_t old) {
    const Clock::time_point start = Clock::now();
    for (Clock::time_point before = start; before >= sleepy_until && before - start < longest_poll;) {
        if (word != old) return true;
        std::this_thread::yield();
        const Clock::time_point after = Clock::now();
        if (after - before > shortest_time_slice) {
            sleepy_until = after + std::min(sleepy_time_per_lost_time * (after - before), longest_sleepy_time);
        }
        before = after;
    }
    return false;
}

/// Sleeps on `word`, or wakes those that do, by the system call itself. std::atomic's own `wait` yields several times
/// before it sleeps, and those yields are what sleeping is meant to avoid here.
void futex(std::atomic<std::uint32_t>& word, int operation, std::uint32_t value) {
    syscall(SYS_futex, &word, operation, value, nullptr, nullptr, 0);
}

}  // namespace

void Team::wait_for_all() {
    const std::uint32_t before = barriers_;
    if (++arrivals_ == omp_get_num_threads()) {
        arrivals_ = 0;
        ++barriers_;
        if (sleepers_ > 0) futex(barriers_, FUTEX_WAKE_PRIVATE, INT_MAX);
    } else if (!poll_for_change(barriers_, before)) {
        ++sleepers_;
        while (barriers_ == before) futex(barriers_, FUTEX_WAIT_PRIVATE, before);
        --sleepers_;
    }
}

}  // namespace quadrel::kernels
