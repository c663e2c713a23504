#include "device/cuda/fourier.hpp"

#include "quadrel/error.hpp"

#if __has_include(<cufft.h>)

#include <cufft.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/shared_library.hpp"
#include "device/cuda/toolkit.hpp"

namespace quadrel::device::cuda {
namespace {

struct Cufft {
    SharedLibrary library;
    QUADREL_IMPORT(cufftGetVersion);
    QUADREL_IMPORT(cufftPlanMany);
    QUADREL_IMPORT(cufftDestroy);
    QUADREL_IMPORT(cufftSetStream);
    QUADREL_IMPORT(cufftExecR2C);
    QUADREL_IMPORT(cufftExecC2R);
    QUADREL_IMPORT(cufftExecD2Z);
    QUADREL_IMPORT(cufftExecZ2D);
    QUADREL_IMPORT(cufftExecC2C);
    QUADREL_IMPORT(cufftExecZ2Z);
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
        context_.enter();
        check_cufft(make(job, type), "plan");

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
    cufftResult make(const FourierJob& job, cufftType type) {
        std::array<int, 3> points{};
        std::ranges::copy(job.points, points.begin());
        int* const x = points.data();
        if (job.axes == FourierJob::Axes::x) {
            const int lines = points[1] * static_cast<int>(job.spectrum_depth());
            return cufft_.cufftPlanMany(&handle_, 1, x, x, lines, 1, x, lines, 1, type, lines);
        }
        // With no layout given, the grids of a batch lie one after another.
        return job.axes == FourierJob::Axes::all
                   ? cufft_.cufftPlanMany(&handle_, 3, x, nullptr, 1, 0, nullptr, 1, 0, type, 1)
                   : cufft_.cufftPlanMany(&handle_, 2, x + 1, nullptr, 1, 0, nullptr, 1, 0, type, *x);
    }

    Cufft cufft_;
    const Context& context_;
    cufftHandle handle_ = 0;
};

/// Only a transform of complex numbers takes a `direction`.
template <class From, class To, class... Direction>
Launch transform(const Cufft& cufft, const Context& context, const FourierJob& job, cufftType type,
                 cufftResult (*execute)(cufftHandle, From*, To*, Direction...), Direction... direction) {
    const bool is_forward = std::is_floating_point_v<From> || ((direction == CUFFT_FORWARD) || ...);
    auto* const from = static_cast<From*>((is_forward ? job.grid : job.spectrum)->handle());
    auto* const to = static_cast<To*>((is_forward ? job.spectrum : job.grid)->handle());

    Launch launch;
    launch.buffers = {job.grid, job.spectrum};
    launch.enqueue = [=, plan = std::make_shared<Plan>(cufft, context, job, type)](void* stream) {
        check_cufft(execute(plan->in(static_cast<CUstream>(stream)), from, to, direction...), "launch");
    };
    return launch;
}

Fourier plan_with(const Cufft& cufft, const Context& context, const FourierJob& job) {
    const auto plan = [&](auto... how) { return transform(cufft, context, job, how...); };
    const auto both_ways = [&](cufftType type, auto execute) {
        return Fourier{plan(type, execute, CUFFT_FORWARD), plan(type, execute, CUFFT_INVERSE)};
    };
    if (job.axes == FourierJob::Axes::x)
        return job.is_double ? both_ways(CUFFT_Z2Z, cufft.cufftExecZ2Z) : both_ways(CUFFT_C2C, cufft.cufftExecC2C);
    if (job.is_double) return {plan(CUFFT_D2Z, cufft.cufftExecD2Z), plan(CUFFT_Z2D, cufft.cufftExecZ2D)};
    return {plan(CUFFT_R2C, cufft.cufftExecR2C), plan(CUFFT_C2R, cufft.cufftExecC2R)};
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
