#include "device/cuda/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>

#include "base/shared_library.hpp"
#include "device/kernel_cache.hpp"
#include "quadrel/error.hpp"

namespace quadrel::device::cuda {
namespace {

struct Nvrtc {
    SharedLibrary library{{"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so"},
                          "install the CUDA toolkit, or add the folder that holds NVRTC to LD_LIBRARY_PATH"};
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

    /// NVRTC does not look for its other half in its own folder, which is where pip puts it.
    Nvrtc() {
        int major = 0;
        int minor = 0;
        nvrtcVersion(&major, &minor);
        SharedLibrary::preload(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
    }
};

const Nvrtc& nvrtc() {
    static const Nvrtc loaded;
    return loaded;
}

void check(nvrtcResult result) {
    if (result != NVRTC_SUCCESS) throw RunError(fmt::format("NVRTC failed: {}", nvrtc().nvrtcGetErrorString(result)));
}

std::string compile(const std::string& text, const std::array<const char*, 2>& options) {
    nvrtcProgram program = nullptr;
    check(nvrtc().nvrtcCreateProgram(&program, text.c_str(), "kernels", 0, nullptr, nullptr));
    const std::shared_ptr<void> cleanup(nullptr, [&](void*) { nvrtc().nvrtcDestroyProgram(&program); });

    const auto fetch = [&](auto get_size, auto get_text) {
        std::size_t size = 0;
        check(get_size(program, &size));
        std::string result(size, '\0');
        check(get_text(program, result.data()));
        return result;
    };
    if (nvrtc().nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) != NVRTC_SUCCESS) {
        throw RunError("NVRTC could not compile a kernel:\n" +
                       fetch(nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog));
    }
    return fetch(nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN);
}

}  // namespace

int compiler_version_for(int capability) {
    int major = 0;
    int minor = 0;
    int count = 0;
    check(nvrtc().nvrtcVersion(&major, &minor));
    check(nvrtc().nvrtcGetNumSupportedArchs(&count));
    std::vector<int> known(count);
    check(nvrtc().nvrtcGetSupportedArchs(known.data()));
    if (std::ranges::count(known, capability) == 0) {
        throw InputError(fmt::format("NVRTC {}.{} cannot compile for compute capability {}.{}; install {} CUDA toolkit",
                                     major, minor, capability / 10, capability % 10,
                                     capability < known.front() ? "an older" : "a newer"));
    }
    return 1000 * major + 10 * minor;
}

std::string compile_to_cubin(const Source& source, int capability) {
    const std::string text = source.flattened();
    const std::string architecture = fmt::format("--gpu-architecture=sm_{}", capability);
    const std::array options{architecture.c_str(), "--generate-line-info"};
    const std::string recipe =
        fmt::format("{} {}\n{}", compiler_version_for(capability), fmt::join(options, " "), text);
    return cached(kernel_cache_folder(), recipe, [&] { return compile(text, options); });
}

}  // namespace quadrel::device::cuda
