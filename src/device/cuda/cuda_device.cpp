#include <array>
#include <bit>
#include <map>
#include <mutex>
#include <optional>

#include "base/memory.hpp"
#include "device/back_ends.hpp"
#include "device/cuda/compiler.hpp"
#include "device/cuda/context.hpp"
#include "device/cuda/cubins.hpp"
#include "device/cuda/fourier.hpp"
#include "device/cuda/graphs.hpp"
#include "device/cuda/stacking.hpp"
#include "device/cuda/streams.hpp"
#include "device/cuda/timer.hpp"

namespace quadrel::device::cuda {
namespace {

/// One GPU as the driver lists it.
class Card {
public:
    explicit Card(std::size_t index) : index_(index) {
        check(driver().cuDeviceGet(&device_, static_cast<int>(index)), "find the device");
    }

    [[nodiscard]] CUdevice handle() const { return device_; }

    [[nodiscard]] int capability() const {
        return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
               attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    }

    [[nodiscard]] int threads_in_unit() const { return attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR); }

    [[nodiscard]] Traits traits() const {
        std::array<char, 256> model{};
        std::size_t bytes = 0;
        check(driver().cuDeviceGetName(model.data(), model.size(), device_), "name the device");
        check(driver().cuDeviceTotalMem(&bytes, device_), "size the device");
        return {
            .name = fmt::format("cuda:{}", index_),
            .description = fmt::format("{}, {}", model.data(), describe_bytes(static_cast<double>(bytes))),
            .compute_units = static_cast<std::size_t>(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)),
            .max_group_size = static_cast<std::size_t>(attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)),
            .local_bytes = static_cast<std::size_t>(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
            .is_gpu = true,
            .cache_bytes = static_cast<std::size_t>(attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)),
            .warp_size = static_cast<std::size_t>(attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE)),
            .stacks_launches = true,
        };
    }

    /// Throws InputError unless some NVRTC can make code that this driver runs on this card.
    void check_compiler() const { compiler_version_for(capability(), driver_major()); }

private:
    [[nodiscard]] int attribute(CUdevice_attribute which) const {
        int value = 0;
        check(driver().cuDeviceGetAttribute(&value, which, device_), "query the device");
        return value;
    }

    std::size_t index_;
    CUdevice device_ = 0;
};

class CudaMemory final : public Memory {
public:
    CudaMemory(const Context& context, CUdeviceptr address, bool is_own)
        : context_(context), address_(address), is_own_(is_own) {}
    ~CudaMemory() override {
        driver().cuStreamSynchronize(context_.work());
        if (is_own_) driver().cuMemFree(address_);
    }

    void write(const void* source, std::size_t bytes) override {
        // From pageable memory, the driver has taken its copy of the data when this returns.
        check(driver().cuMemcpyHtoDAsync(address_, source, bytes, context_.work()), "copy to the device");
    }
    void read(void* target, std::size_t bytes) const override { read_in(context_.work(), target, bytes); }
    void read_aside(void* target, std::size_t bytes) const override { read_in(context_.aside(), target, bytes); }
    [[nodiscard]] void* handle() const override { return std::bit_cast<void*>(address_); }

private:
    void read_in(CUstream stream, void* target, std::size_t bytes) const {
        check(driver().cuMemcpyDtoHAsync(target, address_, bytes, stream), "copy from the device");
        check(driver().cuStreamSynchronize(stream), "finish its work");
    }

    const Context& context_;
    CUdeviceptr address_;
    bool is_own_;
};

/// Each kernel is a module of its own, which is loaded when the kernel is first asked for.
class CudaProgram final : public Program {
public:
    CudaProgram(const Context& context, Cubins cubins, std::size_t local_bytes)
        : context_(context), cubins_(std::move(cubins)), local_bytes_(static_cast<int>(local_bytes)) {}
    ~CudaProgram() override {
        if (!modules_.empty()) driver().cuStreamSynchronize(context_.work());
        for (CUmodule module : modules_) driver().cuModuleUnload(module);
    }

    [[nodiscard]] const ProgramText& text() const { return cubins_.text(); }

    std::size_t max_group_size(const char* kernel) override {
        int threads = 0;
        check(driver().cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                          static_cast<CUfunction>(find(kernel))),
              "query a kernel");
        return threads;
    }

    void* find(const char* kernel) override {
        context_.enter();
        const std::scoped_lock lock(mutex_);
        if (const auto found = functions_.find(kernel); found != functions_.end()) return found->second;

        CUmodule module = nullptr;
        CUfunction function = nullptr;
        check(driver().cuModuleLoadData(&module, cubins_.of(kernel).data()), "load a kernel");
        modules_.push_back(module);
        check(driver().cuModuleGetFunction(&function, module, kernel), "find a kernel");
        check(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, local_bytes_),
              "raise a kernel's shared memory");
        return functions_[kernel] = function;
    }

private:
    const Context& context_;
    Cubins cubins_;
    int local_bytes_;
    std::mutex mutex_;  ///< the members of a Batch share their programs
    std::vector<CUmodule> modules_;
    std::map<std::string, CUfunction> functions_;
};

/// More threads would not shorten a start. For a protein in water, the longest kernel is a seventh of NVRTC's work, and
/// the parsing, which it does for one thread at a time, is a tenth.
constexpr int most_compiling_threads = 16;

class CudaDevice final : public Device {
public:
    CudaDevice(const Card& card, int threads)
        : Device(card.traits()),
          capability_(card.capability()),
          threads_in_unit_(card.threads_in_unit()),
          context_(card.handle()),
          compiler_(compiler_for(capability_, driver_major())),
          spare_threads_(std::min(threads, most_compiling_threads) - 1) {}

    [[nodiscard]] std::size_t free_bytes() const override {
        std::size_t free = 0;
        std::size_t total = 0;
        context_.enter();
        check(driver().cuMemGetInfo(&free, &total), "read the free memory");
        return free;
    }

    std::shared_ptr<Memory> borrow(void* address) override {
        return std::make_shared<CudaMemory>(context_, std::bit_cast<CUdeviceptr>(address), false);
    }

    std::shared_ptr<std::byte[]> allocate_pinned(std::size_t bytes) override {
        void* address = nullptr;
        context_.enter();
        check(driver().cuMemAllocHost(&address, bytes), "pin host memory");
        return {static_cast<std::byte*>(address), driver().cuMemFreeHost};
    }

    std::shared_ptr<Program> compile(const Source& source) override { return program_of(source); }

    Fourier plan_fourier(const FourierJob& job) override { return cuda::plan_fourier(context_, capability_, job); }

    Launch concurrently(std::vector<std::vector<Launch>> branches) override {
        return in_forked_streams(context_, std::move(branches));
    }

    Launch stack(std::span<const Layer> layers, ArgumentTable& table) override { return stack_layers(layers, table); }

    void run(const Launch& launch) override { enqueue(launch, context_.work()); }

    std::function<void()> record(std::vector<Launch> launches) override {
        return record_graph(context_, std::move(launches));
    }

    [[nodiscard]] bool runs_loops() const override {
        if (!runs_loops_) runs_loops_ = graphs_can_loop(compiler_version_for(capability_, driver_major()));
        return *runs_loops_;
    }

    std::function<void()> record_loops(std::vector<Loop> loops) override {
        if (!runs_loops()) return Device::record_loops(std::move(loops));
        if (!loop_program_) loop_program_ = program_of(loop_source());
        loop_program_->find("set_condition");  // now, so that no module is loaded while a graph is recorded
        return record_graph_of_loops(context_, *loop_program_, loops);
    }

    void finish() override { context_.wait(); }

    void finish_all() override {
        context_.enter();
        check(driver().cuCtxSynchronize(), "finish its work");
    }

    std::unique_ptr<Timer> make_timer() override { return cuda::make_timer(context_); }

    [[nodiscard]] Resources resources_of(const Launch& launch) const override {
        if (launch.function == nullptr) return {};
        auto* const function = static_cast<CUfunction>(launch.function);
        const auto threads = static_cast<int>(launch.shape.group_size);
        int registers = 0;
        int groups = 0;
        context_.enter();
        check(driver().cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function), "query a kernel");
        check(
            driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&groups, function, threads, launch.shape.local_bytes),
            "query a kernel");
        constexpr int warp = 32;
        const int resident = groups * ((threads + warp - 1) / warp * warp);
        return {registers, launch.shape.local_bytes, static_cast<double>(resident) / threads_in_unit_};
    }

protected:
    std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override {
        CUdeviceptr address = 0;
        context_.enter();
        const CUresult result = driver().cuMemAlloc(&address, bytes);
        if (result == CUDA_ERROR_OUT_OF_MEMORY) refuse_allocation(bytes);
        check(result, "allocate memory");
        return std::make_shared<CudaMemory>(context_, address, true);
    }

private:
    /// Parts of an engine that have the same source share a program, so that no kernel compiles twice at once.
    std::shared_ptr<CudaProgram> program_of(const Source& source) {
        ProgramText text(source);
        const std::scoped_lock lock(programs_mutex_);
        std::erase_if(programs_, [](const auto& program) { return program.expired(); });
        for (const auto& known : programs_) {
            if (auto program = known.lock(); program && program->text() == text) return program;
        }
        auto program = std::make_shared<CudaProgram>(context_, Cubins(std::move(text), compiler_, spare_threads_),
                                                     traits().local_bytes);
        programs_.push_back(program);
        return program;
    }

    int capability_;
    int threads_in_unit_;
    Context context_;
    Compiler compiler_;
    SpareThreads spare_threads_;  ///< the caller's own thread compiles too
    std::mutex programs_mutex_;
    std::vector<std::weak_ptr<CudaProgram>> programs_;
    mutable std::optional<bool> runs_loops_;     ///< found when first asked for
    std::shared_ptr<CudaProgram> loop_program_;  ///< compiled for the first graph with a loop
};

}  // namespace

std::vector<Listing> list() {
    int count = 0;
    check(driver().cuInit(0), "start");
    check(driver().cuDeviceGetCount(&count), "count the devices");
    if (count == 0) throw InputError("the driver sees no GPU");

    std::vector<Listing> listings;
    for (int index = 0; index < count; ++index) {
        const Card card(index);
        const Traits traits = card.traits();
        try {
            card.check_compiler();
            listings.push_back({traits.name, true, true, traits.description});
        } catch (const InputError& error) {
            listings.push_back({traits.name, false, true, fmt::format("{}: {}", traits.description, error.what())});
        }
    }
    return listings;
}

std::shared_ptr<Device> open(std::size_t index, int threads) {
    return std::make_shared<CudaDevice>(Card(index), threads);
}

}  // namespace quadrel::device::cuda
