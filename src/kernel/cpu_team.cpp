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

// A thread waits in one of two ways.
//
// Polling, with a yield between looks, ends the wait at once and lets the threads of another such run take turns. But a
// program that never waits keeps the core for a whole time slice after each yield, and a step has many barriers.
//
// Sleeping costs some tens of microseconds to wake from. But the system prefers a thread that wakes to one that has
// been running all along, so it gets its core back soon.
//
// So a thread polls until it loses its core for about a time slice, and then sleeps at every barrier for a while.

/// Beside a longer wait, the cost of waking is small.
constexpr Clock::duration longest_poll = 2ms;

/// Linux's time slices are longer than this, and the turns of a thread that writes a row are shorter.
constexpr Clock::duration shortest_time_slice = 500us;

/// The while is so many times the time that was lost, which bounds the share of time that goes into trying again.
constexpr int sleepy_time_per_lost_time = 20;
constexpr Clock::duration longest_sleepy_time = 1s;

thread_local Clock::time_point sleepy_until;

/// Returns false if it has given up.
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

/// std::atomic's own `wait` yields several times before it sleeps, which is what sleeping is meant to avoid here.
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
