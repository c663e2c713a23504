#include "device/opencl/fourier.hpp"

#include <clocale>

// VkFFT calls OpenCL by name, and here that is loaded at run time.
#define QUADREL_LOADED(name) ::quadrel::device::opencl::cl().name
#define clBuildProgram QUADREL_LOADED(clBuildProgram)
#define clCreateBuffer QUADREL_LOADED(clCreateBuffer)
#define clCreateCommandQueue QUADREL_LOADED(clCreateCommandQueue)
#define clCreateKernel QUADREL_LOADED(clCreateKernel)
#define clCreateProgramWithBinary QUADREL_LOADED(clCreateProgramWithBinary)
#define clCreateProgramWithSource QUADREL_LOADED(clCreateProgramWithSource)
#define clEnqueueNDRangeKernel QUADREL_LOADED(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer QUADREL_LOADED(clEnqueueReadBuffer)
#define clEnqueueWriteBuffer QUADREL_LOADED(clEnqueueWriteBuffer)
#define clFinish QUADREL_LOADED(clFinish)
#define clGetDeviceInfo QUADREL_LOADED(clGetDeviceInfo)
#define clGetProgramBuildInfo QUADREL_LOADED(clGetProgramBuildInfo)
#define clGetProgramInfo QUADREL_LOADED(clGetProgramInfo)
#define clReleaseCommandQueue QUADREL_LOADED(clReleaseCommandQueue)
#define clReleaseKernel QUADREL_LOADED(clReleaseKernel)
#define clReleaseMemObject QUADREL_LOADED(clReleaseMemObject)
#define clReleaseProgram QUADREL_LOADED(clReleaseProgram)
#define clSetKernelArg QUADREL_LOADED(clSetKernelArg)

// It would also change the whole program's locale, and restore it from freed memory. PlainLocale does that job.
#define setlocale(category, name) setlocale(category, nullptr)

#define VKFFT_BACKEND 3  // OpenCL
#include <vkFFT.h>

namespace quadrel::device::opencl {
namespace {

/// While it lives, this thread prints numbers with a decimal point, as the source of a kernel needs them.
class PlainLocale {
public:
    PlainLocale() = default;
    PlainLocale(const PlainLocale&) = delete;
    PlainLocale& operator=(const PlainLocale&) = delete;
    ~PlainLocale() {
        uselocale(before_);
        freelocale(plain_);
    }

private:
    locale_t plain_ = newlocale(LC_ALL_MASK, "C", nullptr);
    locale_t before_ = uselocale(plain_);
};

void check_vkfft(VkFFTResult result, const char* action) {
    if (result == VKFFT_SUCCESS) return;
    throw RunError(fmt::format("VkFFT could not {} a transform: error {}", action, static_cast<int>(result)));
}

/// VkFFT keeps pointers to the members.
class Plan {
public:
    Plan(const FourierJob& job, cl_device_id device, cl_context context)
        : device_(device),
          context_(context),
          grid_(static_cast<cl_mem>(job.grid->handle())),
          spectrum_(static_cast<cl_mem>(job.spectrum->handle())),
          grid_bytes_(job.grid_size() * (job.is_double ? sizeof(double) : sizeof(float))),
          spectrum_bytes_(2 * job.spectrum_size() * (job.is_double ? sizeof(double) : sizeof(float))) {
        VkFFTConfiguration settings{};
        settings.device = &device_;
        settings.context = &context_;
        settings.doublePrecision = job.is_double ? 1 : 0;
        settings.useLUT = 1;  // a device's own fp32 sines are too rough

        settings.isInputFormatted = 1;
        settings.inverseReturnToInputBuffer = 1;
        settings.inputBuffer = &grid_;
        settings.inputBufferSize = &grid_bytes_;
        settings.buffer = &spectrum_;
        settings.bufferSize = &spectrum_bytes_;

        // Its first axis is the fastest.
        const auto [nx, ny, nz] = job.points;
        const auto add_axis = [&](std::uint64_t points, std::uint64_t grid_stride, std::uint64_t spectrum_stride) {
            settings.size[settings.FFTdim] = points;
            settings.inputBufferStride[settings.FFTdim] = grid_stride;
            settings.bufferStride[settings.FFTdim++] = spectrum_stride;
        };
        const std::uint64_t waves_in_plane = std::uint64_t{ny} * job.spectrum_depth();
        if (job.axes == FourierJob::Axes::x) {
            grid_bytes_ = spectrum_bytes_;
            add_axis(waves_in_plane, waves_in_plane, waves_in_plane);
            add_axis(nx, job.spectrum_size(), job.spectrum_size());
            settings.omitDimension[0] = 1;
        } else {
            settings.performR2C = 1;
            add_axis(nz, nz, job.spectrum_depth());
            add_axis(ny, std::uint64_t{ny} * nz, waves_in_plane);
            add_axis(nx, job.grid_size(), job.spectrum_size());
            settings.omitDimension[2] = job.axes == FourierJob::Axes::all ? 0 : 1;
        }
        const PlainLocale plain;
        check_vkfft(initializeVkFFT(&application_, settings), "plan");
    }
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() { deleteVkFFT(&application_); }

    /// `sign` is that of the exponent.
    void enqueue(int sign, cl_command_queue queue) {
        VkFFTLaunchParams parameters{};
        parameters.commandQueue = &queue;
        check_vkfft(VkFFTAppend(&application_, sign, &parameters), "launch");
    }

private:
    cl_device_id device_;
    cl_context context_;
    cl_mem grid_;
    cl_mem spectrum_;
    std::uint64_t grid_bytes_;
    std::uint64_t spectrum_bytes_;
    VkFFTApplication application_{};
};

}  // namespace

Fourier plan_fourier(const FourierJob& job, cl_device_id device, cl_context context) {
    const auto plan = std::make_shared<Plan>(job, device, context);
    const auto transform = [&](int sign) {
        Launch launch;
        launch.buffers = {job.grid, job.spectrum};
        launch.enqueue = [plan, sign](void* queue) { plan->enqueue(sign, static_cast<cl_command_queue>(queue)); };
        return launch;
    };
    return {transform(-1), transform(1)};
}

}  // namespace quadrel::device::opencl
