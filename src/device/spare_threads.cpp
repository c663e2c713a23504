#include "device/spare_threads.hpp"

#include <system_error>

namespace quadrel::device {

SpareThreads::SpareThreads(int count) {
    try {
        while (std::ssize(threads_) < count)
            threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    } catch (const std::system_error&) {
        // The system allows no more threads. They only save time, so fewer will do.
    }
}

SpareThreads::~SpareThreads() {
    // All are told before any is waited for, or the later ones would begin new work meanwhile.
    for (std::jthread& thread : threads_) thread.request_stop();
}

void SpareThreads::offer(std::weak_ptr<Compilation> compilation) {
    if (threads_.empty()) return;
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(compilation));
    has_work_.notify_one();
}

void SpareThreads::serve(const std::stop_token& stop) {
    while (true) {
        std::unique_lock lock(mutex_);
        has_work_.wait(lock, stop, [&] { return !queue_.empty(); });
        if (stop.stop_requested()) return;
        const std::shared_ptr<Compilation> next = queue_.front().lock();
        queue_.pop_front();
        lock.unlock();
        if (next) next->run_unless_taken();
    }
}

}  // namespace quadrel::device
