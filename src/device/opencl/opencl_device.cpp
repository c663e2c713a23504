#include <map>

#include "base/memory.hpp"
#include "device/back_ends.hpp"
#include "device/opencl/fourier.hpp"
#include "device/opencl/queues.hpp"

namespace quadrel::device::opencl {
namespace {

/// The devices of all platforms.
std::vector<cl_device_id> device_ids() {
    cl_uint count = 0;
    cl().clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    if (count > 0) check(cl().clGetPlatformIDs(count, platforms.data(), nullptr), "list the platforms");

    std::vector<cl_device_id> ids;
    for (cl_platform_id platform : platforms) {
        if (cl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
        ids.resize(ids.size() + count);
        check(cl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &ids[ids.size() - count], nullptr),
              "list the devices");
    }
    return ids;
}

template <class T>
T property(cl_device_id id, cl_device_info which) {
    T value{};
    check(cl().clGetDeviceInfo(id, which, sizeof value, &value, nullptr), "query the device");
    return value;
}

/// Calls one of the clGet...Info functions twice: for the length, then for the text.
template <class Query, class... Arguments>
std::string query_text(Query query, Arguments... arguments) {
    std::size_t size = 0;
    check(query(arguments..., 0, nullptr, &size), "answer a query");
    std::vector<char> text(size + 1);
    check(query(arguments..., size, text.data(), nullptr), "answer a query");
    return text.data();
}

bool is_nvidias(cl_device_id id) {
    constexpr cl_uint nvidia = 0x10DE;
    return property<cl_uint>(id, CL_DEVICE_VENDOR_ID) == nvidia;
}

Traits traits_of(cl_device_id id, std::size_t index) {
    constexpr std::size_t kept_by_driver = 64;  // NVIDIA's takes a few bytes of local memory for itself
    const auto bytes = static_cast<double>(property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE));
    return {
        .name = fmt::format("opencl:{}", index),
        .description =
            fmt::format("{}, {}", query_text(cl().clGetDeviceInfo, id, CL_DEVICE_NAME), describe_bytes(bytes)),
        .compute_units = property<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        // Drivers promise more for the device than they grant a kernel.
        .max_group_size = std::min<std::size_t>(256, property<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
        .local_bytes = property<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE) - kept_by_driver,
        .is_gpu = (property<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
        .cache_bytes = property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
        .warp_size = is_nvidias(id) ? 32U : 1U,
    };
}

class OpenClMemory final : public Memory {
public:
    OpenClMemory(const Context& context, std::size_t bytes)
        : context_(context),
          buffer_(create("allocate memory", cl().clReleaseMemObject, cl().clCreateBuffer, context.handle.get(),
                         CL_MEM_READ_WRITE, bytes, nullptr)) {}

    void write(const void* source, std::size_t bytes) override {
        check(cl().clEnqueueWriteBuffer(context_.work.get(), buffer_.get(), CL_TRUE, 0, bytes, source, 0, nullptr,
                                        nullptr),
              "copy to the device");
    }
    void read(void* target, std::size_t bytes) const override { read_in(context_.work.get(), target, bytes); }
    void read_aside(void* target, std::size_t bytes) const override { read_in(context_.aside.get(), target, bytes); }
    [[nodiscard]] void* handle() const override { return buffer_.get(); }

private:
    void read_in(cl_command_queue queue, void* target, std::size_t bytes) const {
        check(cl().clEnqueueReadBuffer(queue, buffer_.get(), CL_TRUE, 0, bytes, target, 0, nullptr, nullptr),
              "copy from the device");
    }

    const Context& context_;
    Owned<cl_mem> buffer_;
};

/// It is compiled when its first kernel is asked for. OpenCL drivers keep their own caches of compiled programs.
class OpenClProgram final : public Program {
public:
    OpenClProgram(const Context& context, const char* text)
        : id_(context.id),
          program_(create("take the kernels", cl().clReleaseProgram, cl().clCreateProgramWithSource,
                          context.handle.get(), 1, &text, nullptr)) {}

    std::size_t max_group_size(const char* kernel) override {
        std::size_t threads = 0;
        check(cl().clGetKernelWorkGroupInfo(static_cast<cl_kernel>(find(kernel)), id_, CL_KERNEL_WORK_GROUP_SIZE,
                                            sizeof threads, &threads, nullptr),
              "query a kernel");
        return threads;
    }

protected:
    void* find(const char* kernel) override {
        if (kernels_.empty()) build();
        if (!kernels_.contains(kernel)) {
            kernels_.emplace(
                kernel, create("find a kernel", cl().clReleaseKernel, cl().clCreateKernel, program_.get(), kernel));
        }
        return kernels_.at(kernel).get();
    }

private:
    void build() {
        const std::string options = fmt::format("-cl-std=CL1.2 -w -D ON_NVIDIA={:d}", is_nvidias(id_));
        if (cl().clBuildProgram(program_.get(), 1, &id_, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
            throw RunError("OpenCL could not compile a kernel:\n" +
                           query_text(cl().clGetProgramBuildInfo, program_.get(), id_, CL_PROGRAM_BUILD_LOG));
        }
    }

    cl_device_id id_;
    Owned<cl_program> program_;
    std::map<std::string, Owned<cl_kernel>> kernels_;
};

class OpenClDevice final : public Device {
public:
    OpenClDevice(cl_device_id id, std::size_t index) : Device(traits_of(id, index)), context_{id} {}
    ~OpenClDevice() override { cl().clFinish(context_.work.get()); }

    [[nodiscard]] std::size_t free_bytes() const override {
        return property<cl_ulong>(context_.id, CL_DEVICE_GLOBAL_MEM_SIZE);
    }

    std::shared_ptr<Program> compile(const Source& source) override {
        return std::make_shared<OpenClProgram>(context_, source.flattened().c_str());
    }

    Fourier plan_fourier(const FourierJob& job) override {
        return opencl::plan_fourier(job, context_.id, context_.handle.get());
    }

    /// OpenCL has no word for it, but this is how drivers give it.
    std::shared_ptr<std::byte[]> allocate_pinned(std::size_t bytes) override {
        const std::shared_ptr<_cl_mem> buffer = create("pin host memory", cl().clReleaseMemObject, cl().clCreateBuffer,
                                                       context_.handle.get(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
        cl_command_queue queue = context_.aside.get();
        cl_int status = CL_SUCCESS;
        void* address = cl().clEnqueueMapBuffer(queue, buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                                nullptr, nullptr, &status);
        check(status, "pin host memory");
        return {static_cast<std::byte*>(address), [queue, buffer](std::byte* mapped) {
                    cl().clEnqueueUnmapMemObject(queue, buffer.get(), mapped, 0, nullptr, nullptr);
                    cl().clFinish(queue);
                }};
    }

    void run(const Launch& launch) override { enqueue(launch, context_.work.get()); }
    void finish() override { context_.wait(); }
    std::unique_ptr<Timer> make_timer() override { return opencl::make_timer(context_); }

protected:
    std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override {
        if (bytes > property<cl_ulong>(context_.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE)) refuse_allocation(bytes);
        return std::make_shared<OpenClMemory>(context_, bytes);
    }

private:
    Context context_;
};

}  // namespace

std::vector<Listing> list() {
    std::vector<Listing> listings;
    for (cl_device_id id : device_ids()) {
        const Traits traits = traits_of(id, listings.size());
        const bool has_fp64 = property<cl_device_fp_config>(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
        listings.push_back({traits.name, has_fp64, traits.is_gpu,
                            traits.description + (has_fp64 ? "" : ": it has no fp64, which both precisions need")});
    }
    if (listings.empty()) throw InputError("no OpenCL driver with a device is installed");
    return listings;
}

std::shared_ptr<Device> open(std::size_t index) {
    return std::make_shared<OpenClDevice>(device_ids().at(index), index);
}

}  // namespace quadrel::device::opencl
