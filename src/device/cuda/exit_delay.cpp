#include "device/cuda/exit_delay.hpp"

#include <unistd.h>

#include <atomic>
#include <mutex>

#include "quadrel/error.hpp"

namespace quadrel::device::cuda {
namespace {

std::atomic<bool> is_exiting = false;
std::shared_mutex delays;

/// `exit` destroys its thread's own objects before all else. A handler of `atexit` would come too late: those that
/// NVRTC adds as it works would run before it.
struct WaitAtExit {
    pid_t process = getpid();

    ~WaitAtExit() {
        // The end of another thread is no exit, and the child of a fork has no threads to wait for.
        if (gettid() != process) return;
        is_exiting = true;
        const std::scoped_lock wait(delays);
    }
};

thread_local const WaitAtExit wait_at_exit;

/// A thread gets its object by using it. This is the thread that loads the library.
[[maybe_unused]] const pid_t loading_process = wait_at_exit.process;

}  // namespace

std::shared_lock<std::shared_mutex> delay_exit() {
    std::shared_lock delay(delays);
    if (is_exiting) throw RunError("no kernel is compiled while the program exits");
    return delay;
}

}  // namespace quadrel::device::cuda
