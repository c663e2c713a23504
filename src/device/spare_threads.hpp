#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace quadrel::device {

/// One run of a compiler. It is done once, by the first thread that comes to it.
class Compilation {
public:
    explicit Compilation(std::packaged_task<std::string()> task) : task_(std::move(task)) {}

    /// Returns at once if another thread has come first. A failure is kept for `result`.
    void run_unless_taken() {
        if (!is_taken_.test_and_set()) task_();
    }

    /// The machine code. The caller compiles it if no thread has begun, and so never waits behind a queue.
    const std::string& result() {
        run_unless_taken();
        return result_.get();
    }

private:
    std::packaged_task<std::string()> task_;
    std::shared_future<std::string> result_ = task_.get_future();
    std::atomic_flag is_taken_;
};

/// Threads that run compilations ahead of need, in the order of their coming. There may be none.
class SpareThreads {
public:
    explicit SpareThreads(int count);

    /// Waits for the compilations that have begun, and leaves the others.
    ~SpareThreads();

    /// A compilation that its owner has dropped by its turn is passed over.
    void offer(std::weak_ptr<Compilation> compilation);

private:
    void serve(const std::stop_token& stop);

    std::mutex mutex_;
    std::condition_variable_any has_work_;
    std::deque<std::weak_ptr<Compilation>> queue_;
    std::vector<std::jthread> threads_;  ///< last, so that they end before the rest goes
};

}  // namespace quadrel::device
