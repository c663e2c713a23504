#include "base/thread_pool.hpp"

#include <fmt/core.h>

#include <chrono>

#include "quadrel/error.hpp"

namespace quadrel {

ThreadPool::ThreadPool(std::size_t threads) {
    try {
        while (threads_.size() < threads) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    } catch (const std::system_error& error) {
        throw InputError(
            fmt::format("only {} of {} threads could be started: {}", threads_.size(), threads, error.what()));
    }
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& job,
                          const std::function<void()>& watch) {
    constexpr std::chrono::milliseconds patience{100};
    std::unique_lock lock(mutex_);
    job_ = &job;
    failures_.assign(count, nullptr);
    next_ = 0;
    unfinished_ = count;
    has_work_.notify_all();

    std::exception_ptr of_watch;
    while (!is_done_.wait_for(lock, patience, [this] { return unfinished_ == 0; })) {
        lock.unlock();
        try {
            if (watch && !of_watch) watch();
        } catch (...) {
            of_watch = std::current_exception();
        }
        lock.lock();
    }
    if (of_watch) std::rethrow_exception(of_watch);
    for (const std::exception_ptr& failure : failures_) {
        if (failure) std::rethrow_exception(failure);
    }
}

void ThreadPool::work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [this] { return next_ < failures_.size(); })) {
        const std::size_t index = next_++;
        lock.unlock();
        try {
            (*job_)(index);
        } catch (...) {
            failures_[index] = std::current_exception();
        }
        lock.lock();
        if (--unfinished_ == 0) is_done_.notify_one();
    }
}

}  // namespace quadrel
