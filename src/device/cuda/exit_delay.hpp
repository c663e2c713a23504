#pragma once

#include <shared_mutex>

namespace quadrel::device::cuda {

/// While any thread holds the result, an `exit` of the main thread waits. A program may exit with a device still open,
/// and NVRTC's static objects would then be destroyed under the threads that compile. Throws a RunError if the exit has
/// begun.
[[nodiscard]] std::shared_lock<std::shared_mutex> delay_exit();

}  // namespace quadrel::device::cuda
