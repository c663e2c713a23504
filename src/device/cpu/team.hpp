#pragma once

#include <omp.h>

#include <atomic>
#include <cstddef>
#include <thread>

namespace quadrel::kernels {

/// What the threads that run a CPU's launches have in common. All of them must make the same calls on it.
class Team {
public:
    /// That of the calling thread.
    static Team& own() { return *joined; }

    void join() {
        joined = this;
        meetings = 0;
    }

    /// OpenMP's barrier spins for a millisecond, which is ruinous when other programs want the same cores.
    void wait_for_all() {
        ++arrivals_;
        const std::size_t expected = ++meetings * omp_get_num_threads();
        while (arrivals_ < expected) std::this_thread::yield();
    }

    /// Returns the first thread's object, to all. Once in a launch at most.
    template <class T>
    T& share(T& object) {
        if (omp_get_thread_num() == 0) shared_ = &object;
        wait_for_all();
        return *static_cast<T*>(shared_);
    }

private:
    static inline thread_local Team* joined = nullptr;
    static inline thread_local std::size_t meetings = 0;

    std::atomic<std::size_t> arrivals_ = 0;
    void* shared_ = nullptr;
};

}  // namespace quadrel::kernels
