#pragma once

#include <omp.h>

#include <atomic>
#include <cstdint>

namespace quadrel::kernels {

/// The OpenMP threads that run the CPU's launches together. A kernel uses its team for a barrier over all threads, and
/// to share an object among them. All threads of the team must make the same calls on it, in the same order.
class Team {
public:
    /// The team that the calling thread has joined.
    static Team& own() { return *joined; }

    /// Makes this the calling thread's team. Each thread does so before it runs a kernel.
    void join() { joined = this; }

    /// A barrier whose waiting threads give their cores to other programs. OpenMP's own barrier spins for milliseconds,
    /// so when cores are shared it keeps the very thread that it waits for from running.
    void wait_for_all();

    /// Returns the first thread's `object` to every thread, after a barrier. Call this at most once in a launch: a
    /// second call could overwrite the pointer before a slow thread has read it.
    template <class T>
    T& share(T& object) {
        if (omp_get_thread_num() == 0) shared_ = &object;
        wait_for_all();
        return *static_cast<T*>(shared_);
    }

private:
    static inline thread_local Team* joined = nullptr;

    std::atomic<int> arrivals_ = 0;            ///< the threads that have reached the present barrier
    std::atomic<std::uint32_t> barriers_ = 0;  ///< the barriers completed so far; the count may wrap round
    std::atomic<int> sleepers_ = 0;
    void* shared_ = nullptr;
};

}  // namespace quadrel::kernels
