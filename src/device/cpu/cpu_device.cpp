#include <fmt/core.h>
#include <hwy/targets.h>

#include <cstring>
#include <limits>
#include <new>
#include <utility>

#include "base/memory.hpp"
#include "base/stopwatch.hpp"
#include "device/back_ends.hpp"
#include "device/cpu/fourier.hpp"
#include "device/cpu/threads.hpp"
#include "device/profile/peaks.hpp"

namespace quadrel::device::cpu {
namespace {

constexpr std::align_val_t cache_line{64};

class BorrowedMemory : public Memory {
public:
    explicit BorrowedMemory(void* data) : data_(data) {}

    void write(const void* source, std::size_t bytes) override { std::memcpy(data_, source, bytes); }
    void read(void* target, std::size_t bytes) const override { std::memcpy(target, data_, bytes); }
    void read_aside(void* target, std::size_t bytes) const override { read(target, bytes); }
    [[nodiscard]] void* handle() const override { return data_; }

private:
    void* data_;
};

class HostMemory final : public BorrowedMemory {
public:
    explicit HostMemory(std::size_t bytes) : BorrowedMemory(::operator new(bytes, cache_line)) {}
    ~HostMemory() override { ::operator delete(handle(), cache_line); }
};

/// The kernels were compiled with the program, and each launch carries its own.
class HostProgram final : public Program {
public:
    std::size_t max_group_size(const char* /*kernel*/) override { return std::numeric_limits<std::size_t>::max(); }

protected:
    void* find(const char* /*kernel*/) override { return nullptr; }
};

/// The launches that hold work themselves, in order.
void append_kernels(std::span<const Launch> launches, std::vector<Launch>& kernels) {
    for (const Launch& launch : launches) {
        append_kernels(launch.parts, kernels);
        if (launch.on_host) kernels.push_back(launch);
    }
}

class HostTimer final : public Timer {
public:
    explicit HostTimer(Device& device) : device_(device) {}

    void run(const Launch& launch) override {
        const double start = clock_.seconds();
        device_.run(launch);
        const double gap = spans_.empty() ? 0 : start - last_end_;
        last_end_ = clock_.seconds();
        spans_.push_back({gap, last_end_ - start});
    }

    std::vector<Span> take() override { return std::exchange(spans_, {}); }

private:
    Device& device_;
    Stopwatch clock_;
    double last_end_ = 0;
    std::vector<Span> spans_;
};

class HostDevice final : public Device {
public:
    using Device::Device;

    [[nodiscard]] std::size_t free_bytes() const override { return host_memory_bytes(); }
    std::shared_ptr<Program> compile(const Source& /*source*/) override { return std::make_shared<HostProgram>(); }
    Fourier plan_fourier(const FourierJob& job) override { return cpu::plan_fourier(*this, job); }
    std::shared_ptr<Memory> borrow(void* address) override { return std::make_shared<BorrowedMemory>(address); }
    [[nodiscard]] bool runs_loops() const override { return true; }
    void finish() override {}
    std::unique_ptr<Timer> make_timer() override { return std::make_unique<HostTimer>(*this); }

    void run(const Launch& launch) override {
        if (launch.on_host) {
            run_in_team({&launch, 1}, threads());
        } else {
            record(launch.parts)();
        }
    }

    std::function<void()> record(std::vector<Launch> launches) override {
        std::vector<Launch> kernels;
        append_kernels(launches, kernels);
        return [this, kernels = std::move(kernels)] { run_in_team(kernels, threads()); };
    }

protected:
    std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override {
        try {
            return std::make_shared<HostMemory>(bytes);
        } catch (const std::bad_alloc&) {
            refuse_allocation(bytes);
        }
    }

private:
    [[nodiscard]] int threads() const { return static_cast<int>(traits().compute_units); }
};

const char* instruction_set() {
    const std::int64_t targets = hwy::SupportedTargets();
    const std::int64_t best = targets & -targets;  // Highway gives better targets lower bits
    return (targets & HWY_AVX3) != 0 ? "AVX-512" : hwy::TargetName(best);
}

}  // namespace

std::shared_ptr<Device> open(int threads) {
    const auto count = static_cast<std::size_t>(threads);
    return std::make_shared<HostDevice>(Traits{
        .name = "cpu",
        .description = fmt::format("{} thread{}, {}", count, count == 1 ? "" : "s", instruction_set()),
        .is_host = true,
        .compute_units = count,
        .max_group_size = std::numeric_limits<std::size_t>::max(),
        .local_bytes = std::numeric_limits<std::size_t>::max(),
        .vector_bytes = kernels::host_vector_bytes(),
    });
}

}  // namespace quadrel::device::cpu
