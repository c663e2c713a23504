// Where the libraries of the CUDA toolkit are looked for, and which toolkits suit a driver and a card.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <vector>

namespace quadrel::device::cuda {

/// The names to try for a library such as "libnvrtc.so", in order: those on the system's search path, the newest
/// first, and then the places of NVIDIA's packages. The library's major version is its toolkit's less
/// `versions_behind`.
inline std::vector<std::string> toolkit_library_names(const std::string& library, int versions_behind) {
    const auto of_toolkit = [&](int major) { return fmt::format("{}.{}", library, major - versions_behind); };
    return {library,
            of_toolkit(13),
            of_toolkit(12),
            "/usr/local/cuda/lib64/" + library,
            "/usr/local/cuda-13/lib64/" + of_toolkit(13),
            "/usr/local/cuda-12/lib64/" + of_toolkit(12)};
}

/// The major version of the newest toolkit that serves cards of this compute capability, if there is a limit: CUDA 13
/// has dropped those before Turing, such as the V100.
inline std::optional<int> last_toolkit_for(int capability) {
    constexpr int turing = 75;
    return capability < turing ? std::optional(12) : std::nullopt;
}

/// What to do if no library of this `title`, such as "NVRTC", suits.
inline std::string toolkit_advice(const char* title, int capability, std::optional<int> driver_major) {
    std::optional<int> major = last_toolkit_for(capability);
    if (driver_major && (!major || *driver_major < *major)) major = driver_major;
    return fmt::format("install {}, or add the folder that holds its {} to LD_LIBRARY_PATH",
                       major ? fmt::format("the latest toolkit of CUDA {}", *major) : "the CUDA toolkit", title);
}

}  // namespace quadrel::device::cuda
