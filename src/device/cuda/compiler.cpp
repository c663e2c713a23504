#include "device/cuda/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "base/shared_library.hpp"
#include "device/cuda/exit_delay.hpp"
#include "device/cuda/toolkit.hpp"
#include "device/kernel_cache.hpp"
#include "quadrel/error.hpp"

namespace quadrel::device::cuda {
namespace {

struct Nvrtc {
    SharedLibrary library;
    QUADREL_IMPORT(nvrtcVersion);
    QUADREL_IMPORT(nvrtcGetNumSupportedArchs);
    QUADREL_IMPORT(nvrtcGetSupportedArchs);
    QUADREL_IMPORT(nvrtcGetErrorString);
    QUADREL_IMPORT(nvrtcCreateProgram);
    QUADREL_IMPORT(nvrtcDestroyProgram);
    QUADREL_IMPORT(nvrtcCompileProgram);
    QUADREL_IMPORT(nvrtcGetProgramLogSize);
    QUADREL_IMPORT(nvrtcGetProgramLog);
    QUADREL_IMPORT(nvrtcGetCUBINSize);
    QUADREL_IMPORT(nvrtcGetCUBIN);

    void check(nvrtcResult result) const {
        if (result != NVRTC_SUCCESS) throw RunError(fmt::format("NVRTC failed: {}", nvrtcGetErrorString(result)));
    }

    /// Major and minor. They are those of its toolkit.
    [[nodiscard]] std::pair<int, int> version() const {
        std::pair<int, int> numbers;
        check(nvrtcVersion(&numbers.first, &numbers.second));
        return numbers;
    }

    [[nodiscard]] bool knows(int capability) const {
        int count = 0;
        check(nvrtcGetNumSupportedArchs(&count));
        std::vector<int> known(count);
        check(nvrtcGetSupportedArchs(known.data()));
        return std::ranges::count(known, capability) > 0;
    }
};

/// A library that is loaded already is found again at once, so nothing is kept between calls.
Nvrtc find_nvrtc(int capability, std::optional<int> driver_major) {
    const auto require_fit = [&](const SharedLibrary& library) {
        const Nvrtc candidate{library};
        const auto [major, minor] = candidate.version();
        if (driver_major && major > *driver_major) {
            throw InputError(
                fmt::format("NVRTC {}.{} is newer than the driver, which runs CUDA {}", major, minor, *driver_major));
        }
        if (!candidate.knows(capability)) {
            throw InputError(fmt::format("NVRTC {}.{} cannot compile for compute capability {}.{}", major, minor,
                                         capability / 10, capability % 10));
        }
    };
    Nvrtc nvrtc{SharedLibrary(toolkit_library_names("libnvrtc.so", 0),
                              toolkit_advice("NVRTC", capability, driver_major), require_fit)};

    // NVRTC does not look for its other half in its own folder, which is where pip puts it.
    const auto [major, minor] = nvrtc.version();
    nvrtc.library.load_neighbour(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
    return nvrtc;
}

int version_number(const Nvrtc& nvrtc) {
    const auto [major, minor] = nvrtc.version();
    return 1000 * major + 10 * minor;
}

std::string compile(const Nvrtc& nvrtc, const std::string& text, const std::vector<std::string>& options) {
    const auto delay = delay_exit();
    nvrtcProgram program = nullptr;
    nvrtc.check(nvrtc.nvrtcCreateProgram(&program, text.c_str(), "kernels", 0, nullptr, nullptr));
    const std::shared_ptr<void> cleanup(nullptr, [&](void*) { nvrtc.nvrtcDestroyProgram(&program); });

    const auto fetch = [&](auto get_size, auto get_text) {
        std::size_t size = 0;
        nvrtc.check(get_size(program, &size));
        std::string result(size, '\0');
        nvrtc.check(get_text(program, result.data()));
        return result;
    };
    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), &std::string::c_str);
    if (nvrtc.nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data()) != NVRTC_SUCCESS) {
        throw RunError("NVRTC could not compile a kernel:\n" +
                       fetch(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog));
    }
    return fetch(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
}

}  // namespace

int compiler_version_for(int capability, std::optional<int> driver_major) {
    return version_number(find_nvrtc(capability, driver_major));
}

Compiler compiler_for(int capability, std::optional<int> driver_major) {
    const Nvrtc nvrtc = find_nvrtc(capability, driver_major);
    const std::filesystem::path folder = kernel_cache_folder();
    const std::vector<std::string> options{fmt::format("--gpu-architecture=sm_{}", capability), "--generate-line-info"};
    const std::string heading = fmt::format("{} {}\n", version_number(nvrtc), fmt::join(options, " "));
    return {[=](const std::string& text) {
                return cached(folder, heading + text, [&] { return compile(nvrtc, text, options); });
            },
            [=](const std::string& text) { return is_cached(folder, heading + text); }};
}

}  // namespace quadrel::device::cuda
