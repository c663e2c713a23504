// A transform is a pass along each axis. A pass is cut into slices, which the device's own team shares out, so FFTW
// starts no threads. Every pass is out of place: FFTW's untimed plans for that are up to three times as fast.

#include "device/cpu/fourier.hpp"

#include <fftw3.h>

#include <mutex>

#include "quadrel/error.hpp"

namespace quadrel::device::cpu {
namespace {

struct Singles {
    using Real = float;
    using Complex = fftwf_complex;
    using Plan = fftwf_plan;
    static constexpr auto plan_to_complex = fftwf_plan_many_dft_r2c;
    static constexpr auto plan_to_real = fftwf_plan_many_dft_c2r;
    static constexpr auto plan_complex = fftwf_plan_many_dft;
    static constexpr auto execute = fftwf_execute;
    static constexpr auto destroy = fftwf_destroy_plan;
};

struct Doubles {
    using Real = double;
    using Complex = fftw_complex;
    using Plan = fftw_plan;
    static constexpr auto plan_to_complex = fftw_plan_many_dft_r2c;
    static constexpr auto plan_to_real = fftw_plan_many_dft_c2r;
    static constexpr auto plan_complex = fftw_plan_many_dft;
    static constexpr auto execute = fftw_execute;
    static constexpr auto destroy = fftw_destroy_plan;
};

/// Of FFTW's functions, only those that execute a plan are safe from several threads.
std::mutex planner;

/// Each slice has a plan of its own, since a plan holds for one alignment only.
template <class Fftw>
class Slices {
public:
    Slices() = default;
    Slices(const Slices&) = delete;
    Slices& operator=(const Slices&) = delete;
    ~Slices() {
        const std::scoped_lock lock(planner);
        for (const auto plan : plans_) Fftw::destroy(plan);
    }

    template <class Planner>
    void add(Planner make_plan, std::size_t slice) {
        const std::scoped_lock lock(planner);
        const typename Fftw::Plan plan = make_plan(slice);
        if (plan == nullptr) throw RunError("FFTW could not plan a transform");
        plans_.push_back(plan);
    }

    void transform_in_warp() const {
#pragma omp for schedule(static) nowait
        for (const auto plan : plans_) Fftw::execute(plan);
    }

private:
    std::vector<typename Fftw::Plan> plans_;
};

template <class Fftw, class Planner>
Launch pass_over(const FourierJob& job, const std::shared_ptr<Memory>& spare, std::size_t count, Planner make_plan) {
    const auto slices = std::make_shared<Slices<Fftw>>();
    for (std::size_t slice = 0; slice < count; ++slice) slices->add(make_plan, slice);

    Launch launch;
    launch.shape.groups = count;
    launch.buffers = {job.grid, job.spectrum, spare};
    launch.on_host = [slices, gate = job.gate.memory()] {
        if (!gate || *static_cast<const std::uint32_t*>(gate->handle()) != 0) slices->transform_in_warp();
    };
    return launch;
}

/// FFTW_ESTIMATE times nothing, so it makes the same plan every time.
template <class Fftw>
Fourier plan_with(Device& device, const FourierJob& job) {
    using Complex = typename Fftw::Complex;
    const auto nx = static_cast<int>(job.points[0]);
    const auto ny = static_cast<int>(job.points[1]);
    const auto nz = static_cast<int>(job.points[2]);
    const auto depth = static_cast<int>(job.spectrum_depth());
    auto* const grid = static_cast<typename Fftw::Real*>(job.grid->handle());
    auto* const spectrum = static_cast<Complex*>(job.spectrum->handle());
    const bool is_along_x = job.axes == FourierJob::Axes::x;
    const auto spare_memory = device.allocate<typename Fftw::Real>(is_along_x ? 0 : 2 * job.spectrum_size()).memory();
    auto* const spare = static_cast<Complex*>(spare_memory->handle());

    const auto z_to_complex = [&](Complex* to) {
        return pass_over<Fftw>(job, spare_memory, nx, [&](std::size_t x) {
            return Fftw::plan_to_complex(1, &nz, ny, grid + x * ny * nz, nullptr, 1, nz, to + x * ny * depth, nullptr,
                                         1, depth, FFTW_ESTIMATE);
        });
    };
    const auto z_to_real = [&](Complex* from) {
        return pass_over<Fftw>(job, spare_memory, nx, [&](std::size_t x) {
            return Fftw::plan_to_real(1, &nz, ny, from + x * ny * depth, nullptr, 1, depth, grid + x * ny * nz, nullptr,
                                      1, nz, FFTW_ESTIMATE);
        });
    };

    struct Axis {
        int length;
        int stride;
    };
    const auto pass = [&](Axis along, Axis across, Complex* from, Complex* to, int sign) {
        return pass_over<Fftw>(job, spare_memory, across.length, [&](std::size_t slice) {
            const std::size_t first = slice * across.stride;
            return Fftw::plan_complex(1, &along.length, depth, from + first, nullptr, along.stride, 1, to + first,
                                      nullptr, along.stride, 1, sign, FFTW_ESTIMATE);
        });
    };
    const Axis x{nx, ny * depth};
    const Axis y{ny, depth};
    if (is_along_x) {
        auto* const lines = static_cast<Complex*>(job.grid->handle());
        return {pass(x, y, lines, spectrum, FFTW_FORWARD), pass(x, y, spectrum, lines, FFTW_BACKWARD)};
    }
    if (job.axes == FourierJob::Axes::y_and_z) {
        return {in_sequence({z_to_complex(spare), pass(y, x, spare, spectrum, FFTW_FORWARD)}),
                in_sequence({pass(y, x, spectrum, spare, FFTW_BACKWARD), z_to_real(spare)})};
    }
    return {in_sequence({z_to_complex(spectrum), pass(y, x, spectrum, spare, FFTW_FORWARD),
                         pass(x, y, spare, spectrum, FFTW_FORWARD)}),
            in_sequence({pass(x, y, spectrum, spare, FFTW_BACKWARD), pass(y, x, spare, spectrum, FFTW_BACKWARD),
                         z_to_real(spectrum)})};
}

}  // namespace

Fourier plan_fourier(Device& device, const FourierJob& job) {
    return job.is_double ? plan_with<Doubles>(device, job) : plan_with<Singles>(device, job);
}

}  // namespace quadrel::device::cpu
