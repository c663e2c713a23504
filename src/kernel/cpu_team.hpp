#pragma once

#include <omp.h>

#include <atomic>
#include <cstdint>

namespace quadrel::kernels {

/// What the threads that run a CPU's launches have in common. All of them must make the same calls on it.
class Team {
public:
    /// That of the calling thread.
    static Team& own() { return *joined; }

    void join() { joined = this; }

    /// A barrier whose waiting threads give their cores to other programs. OpenMP's spins for milliseconds, and so
    /// keeps the very thread that it waits for from running when the cores are shared.
    void wait_for_all();

    /// Returns the first thread's object, to all. Once in a launch at most.
    template <class T>
    T& share(T& object) {
        if (omp_get_thread_num() == 0) shared_ = &object;
        wait_for_all();
        return *static_cast<T*>(shared_);
    }

private:
    static inline thread_local Team* joined = nullptr;

    std::atomic<int> arrivals_ = 0;            ///< at the present barrier
    std::atomic<std::uint32_t> barriers_ = 0;  ///< that all threads have reached; it may wrap round
    std::atomic<int> sleepers_ = 0;
    void* shared_ = nullptr;
};

}  // namespace quadrel::kernels
