#include "device/cuda/fourier.hpp"

#include "quadrel/error.hpp"

#if __has_include(<cufft.h>)

#include <cufft.h>
#include <fmt/core.h>

#include "base/shared_library.hpp"
#include "device/cuda/toolkit.hpp"

namespace quadrel::device::cuda {
namespace {

struct Cufft {
    SharedLibrary library;
    QUADREL_IMPORT(cufftGetVersion);
    QUADREL_IMPORT(cufftPlan3d);
    QUADREL_IMPORT(cufftDestroy);
    QUADREL_IMPORT(cufftSetStream);
    QUADREL_IMPORT(cufftExecR2C);
    QUADREL_IMPORT(cufftExecC2R);
    QUADREL_IMPORT(cufftExecD2Z);
    QUADREL_IMPORT(cufftExecZ2D);
};

/// cuFFT 11 comes with CUDA 12, and cuFFT 12 with CUDA 13.
constexpr int cufft_versions_behind = 1;

/// Throws InputError if it is of a toolkit that is too new for the driver or the card.
void check_version(const Cufft& cufft, int capability) {
    int version = 0;
    if (cufft.cufftGetVersion(&version) != CUFFT_SUCCESS) throw InputError("a cuFFT does not tell its version");
    const int toolkit = version / 1000 + cufft_versions_behind;
    const std::string name = fmt::format("cuFFT {}.{}, of CUDA {},", version / 1000, version % 1000 / 100, toolkit);
    if (toolkit > driver_major()) {
        throw InputError(fmt::format("{} is newer than the driver, which runs CUDA {}", name, driver_major()));
    }
    if (toolkit > last_toolkit_for(capability).value_or(toolkit)) {
        throw InputError(
            fmt::format("{} does not serve compute capability {}.{}", name, capability / 10, capability % 10));
    }
}

/// Another cuFFT would do no better, so this is no InputError, which would be taken for an objection to this one.
struct OutOfDeviceMemory : Error {
    OutOfDeviceMemory() : Error("the PME grid is too large for the memory of the CUDA device") {}
};

void check_cufft(cufftResult result, const char* action) {
    if (result == CUFFT_SUCCESS) return;
    if (result == CUFFT_ALLOC_FAILED) throw OutOfDeviceMemory{};
    throw RunError(fmt::format("cuFFT could not {} a transform: error {}", action, static_cast<int>(result)));
}

/// It owns its work area, so running it allocates nothing, and a graph can record it.
class Plan {
public:
    Plan(Cufft cufft, const Context& context, const FourierJob& job, cufftType type)
        : cufft_(std::move(cufft)), context_(context) {
        const auto [nx, ny, nz] = job.points;
        context_.enter();
        check_cufft(
            cufft_.cufftPlan3d(&handle_, static_cast<int>(nx), static_cast<int>(ny), static_cast<int>(nz), type),
            "plan");

        // cuFFT fills its tables in the default stream, for which the others do not wait.
        check(driver().cuStreamSynchronize(nullptr), "finish its work");
    }
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() {
        driver().cuStreamSynchronize(context_.work());
        cufft_.cufftDestroy(handle_);
    }

    /// The plan, set to run in that stream.
    [[nodiscard]] cufftHandle in(CUstream stream) const {
        check_cufft(cufft_.cufftSetStream(handle_, stream), "queue");
        return handle_;
    }

private:
    Cufft cufft_;
    const Context& context_;
    cufftHandle handle_ = 0;
};

template <class From, class To>
Launch transform(const Cufft& cufft, const Context& context, const FourierJob& job, cufftType type,
                 cufftResult (*execute)(cufftHandle, From*, To*)) {
    constexpr bool is_forward = std::is_floating_point_v<From>;
    auto* const from = static_cast<From*>((is_forward ? job.grid : job.spectrum)->handle());
    auto* const to = static_cast<To*>((is_forward ? job.spectrum : job.grid)->handle());

    Launch launch;
    launch.buffers = {job.grid, job.spectrum};
    launch.enqueue = [plan = std::make_shared<Plan>(cufft, context, job, type), execute, from, to](void* stream) {
        check_cufft(execute(plan->in(static_cast<CUstream>(stream)), from, to), "launch");
    };
    return launch;
}

Fourier plan_with(const Cufft& cufft, const Context& context, const FourierJob& job) {
    if (job.is_double) {
        return {transform(cufft, context, job, CUFFT_D2Z, cufft.cufftExecD2Z),
                transform(cufft, context, job, CUFFT_Z2D, cufft.cufftExecZ2D)};
    }
    return {transform(cufft, context, job, CUFFT_R2C, cufft.cufftExecR2C),
            transform(cufft, context, job, CUFFT_C2R, cufft.cufftExecC2R)};
}

}  // namespace

Fourier plan_fourier(const Context& context, int capability, const FourierJob& job) try {
    // cuFFT has no list of the cards that it knows, so one that is too old for this card shows only by failing to plan.
    Fourier fourier;
    const auto try_to_plan = [&](const SharedLibrary& library) {
        const Cufft cufft{library};
        check_version(cufft, capability);
        try {
            fourier = plan_with(cufft, context, job);
        } catch (const RunError& error) {
            throw InputError(error.what());
        }
    };
    const SharedLibrary chosen(toolkit_library_names("libcufft.so", cufft_versions_behind),
                               "this PME mesh needs cuFFT: " + toolkit_advice("cuFFT", capability, driver_major()),
                               try_to_plan);
    return fourier;
} catch (const OutOfDeviceMemory& error) {
    throw InputError(error.what());
}

}  // namespace quadrel::device::cuda

#else

quadrel::device::Fourier quadrel::device::cuda::plan_fourier(const Context& /*context*/, int /*capability*/,
                                                             const FourierJob& /*job*/) {
    throw InputError("PME on CUDA needs cuFFT, and this build found no cufft.h; install libcufft-dev and build again");
}

#endif
