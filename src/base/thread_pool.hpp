#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace quadrel {

/// Threads for jobs that may block, and may use OpenMP themselves.
class ThreadPool {
public:
    /// Throws InputError if the system gives no more threads.
    explicit ThreadPool(std::size_t threads);

    /// Calls `job` with each index below `count`, and returns when all calls have. Meanwhile this thread calls `watch`,
    /// if there is one, ten times a second. Of the exceptions, that of `watch` or else of the lowest index is thrown
    /// again at the end.
    void for_each(std::size_t count, const std::function<void(std::size_t)>& job, const std::function<void()>& watch);

private:
    void work(const std::stop_token& stop);

    std::mutex mutex_;
    std::condition_variable_any has_work_;
    std::condition_variable is_done_;
    const std::function<void(std::size_t)>* job_ = nullptr;
    std::vector<std::exception_ptr> failures_;  ///< by index
    std::size_t next_ = 0;
    std::size_t unfinished_ = 0;
    std::vector<std::jthread> threads_;  ///< last, so that they end before the rest
};

}  // namespace quadrel
