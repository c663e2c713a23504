#pragma once

#include <functional>
#include <optional>
#include <string>

namespace quadrel::device::cuda {

/// NVRTC behind the kernel cache. Any number of threads may use it at once.
struct Compiler {
    std::function<std::string(const std::string& text)> compile;  ///< gives machine code
    std::function<bool(const std::string& text)> has_cached;
};

// A machine may have the NVRTC of several toolkits. These take the first that knows the card's compute capability (90
// is 9.0), and whose code the driver runs: that of a toolkit up to the major version `driver_major`, if it is given.
// They need no GPU, and throw InputError if there is no such NVRTC.

Compiler compiler_for(int capability, std::optional<int> driver_major = {});

/// NVRTC's version, as 1000 major + 10 minor.
int compiler_version_for(int capability, std::optional<int> driver_major = {});

}  // namespace quadrel::device::cuda
