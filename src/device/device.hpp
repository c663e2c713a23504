#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "device/buffer.hpp"
#include "device/fourier.hpp"
#include "device/program.hpp"
#include "device/timer.hpp"
#include "quadrel/profile.hpp"

namespace quadrel::device {

struct Traits {
    std::string name;         ///< as the user names it: "cuda:0"
    std::string description;  ///< what it is: "NVIDIA H100 80GB HBM3, 79.2 GiB"
    bool is_host = false;     ///< runs the C++ form of kernels
    std::size_t compute_units = 1;
    std::size_t max_group_size = 1;  ///< that any kernel can be expected to run in
    std::size_t local_bytes = 0;     ///< the most that one group may use
    bool is_gpu = false;
    std::size_t cache_bytes = 0;   ///< of the last level, as far as a GPU's driver tells
    std::size_t vector_bytes = 0;  ///< of the host's SIMD registers
    std::size_t warp_size = 1;     ///< as in kernel/warps.h
    bool stacks_launches = false;  ///< whether it has `Device::stack`, and its memory has addresses
    std::size_t layers = 1;        ///< for a member of a Batch: how many members' launches are stacked
};

/// Runs `start`, and then `body` for as long as the one word in `flag` is not zero. Those launches set the flag
/// themselves. With no flag, only `start` runs.
struct Loop {
    Launch start;
    Buffer<std::uint32_t> flag{};
    Launch body{};
};

/// One of the launches that `Device::stack` makes into one.
struct Layer {
    const Launch* launch;
    const std::uint32_t*
        gate;  ///< the address of a word on the device that is zero while the layer is to rest; or null
};

class ArgumentTable;
class Profiler;

/// One in-order queue of work on a GPU or the CPU. Failures are RunErrors; lack of memory is an InputError.
class Device {
public:
    explicit Device(Traits traits) : traits_(std::move(traits)) {}
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    [[nodiscard]] const Traits& traits() const { return traits_; }
    [[nodiscard]] const std::string& name() const { return traits_.name; }
    [[nodiscard]] const std::string& description() const { return traits_.description; }

    /// As far as the back end can tell.
    [[nodiscard]] virtual std::size_t free_bytes() const = 0;

    template <class T>
    Buffer<T> allocate(std::size_t size) {
        allocated_bytes_ += size * sizeof(T);
        return {allocate_bytes(std::max<std::size_t>(size, 1) * sizeof(T)), size};
    }

    /// All that `allocate` has been asked for, even if it has been freed since.
    [[nodiscard]] std::size_t allocated_bytes() const { return allocated_bytes_; }

    /// Leaves `buffer` with room for at least `size`. Its contents are lost if it had less.
    template <class T>
    void grow(Buffer<T>& buffer, std::size_t size) {
        if (buffer.memory() && buffer.size() >= size) return;
        buffer = {};  // first, so that both need not fit
        buffer = allocate<T>(size);
    }

    template <class T>
    Buffer<T> upload(const std::vector<T>& values) {
        Buffer<T> buffer = allocate<T>(values.size());
        buffer.write(values);
        return buffer;
    }

    /// Memory of the caller's, by its address on this device. Throws InputError where a back end has no addresses.
    virtual std::shared_ptr<Memory> borrow(void* address);

    /// Host memory that the device can reach by itself, which makes copies faster. Wait for a write from it to finish
    /// before you change it.
    virtual std::shared_ptr<std::byte[]> allocate_pinned(std::size_t bytes);

    /// Returns at once. The wait for a kernel, and any error in it, come when the Program is first asked for it.
    virtual std::shared_ptr<Program> compile(const Source& source) = 0;

    /// Touches neither block of the job. Throws InputError if the back end's library for it is missing.
    virtual Fourier plan_fourier(const FourierJob& job) = 0;

    /// One launch that runs each branch in order, and the branches at the same time where the back end can. So none may
    /// write what another uses, except by atomics. An earlier branch has the first claim on the device.
    virtual Launch concurrently(std::vector<std::vector<Launch>> branches);

    /// One launch in place of several that do not depend on each other, and for which `may_stack` holds. Their kernel
    /// is from a stacked Source. Their arguments go into `table`, which must be uploaded before the result runs.
    virtual Launch stack(std::span<const Layer> layers, ArgumentTable& table);

    /// The members of a Batch run fastest if they all queue the same launches. So where each has its own best guess of
    /// some numbers, this waits for the others, and replaces the guesses with their means. Any other device keeps them.
    virtual void agree_on(std::span<double> /*guesses*/) {}

    /// Queues the launch, and may return before it has run.
    virtual void run(const Launch& launch) = 0;

    /// The same, but does each host callback when the launches before it have been queued.
    void run_with_host_callbacks(const Launch& launch) {
        if (launch.host_callback) return launch.host_callback();
        if (!launch.is_sequence()) return run(launch);
        for (const Launch& part : launch.parts) run_with_host_callbacks(part);
    }

    /// A function that queues all the launches in order, at less cost than one by one where the back end can.
    virtual std::function<void()> record(std::vector<Launch> launches) {
        return [this, launches = std::move(launches)] {
            for (const Launch& launch : launches) run(launch);
        };
    }

    /// Whether the device can repeat launches by itself, so that the loops of `record_loops` do not hold up the host.
    [[nodiscard]] virtual bool runs_loops() const { return false; }

    /// A function that queues the loops in order. Unless the device `runs_loops`, the host reads a loop's flag, and so
    /// waits for the device, before each iteration.
    virtual std::function<void()> record_loops(std::vector<Loop> loops);

    /// Waits for all queued work.
    virtual void finish() = 0;

    /// Also waits for what other libraries in this process have queued on the device, where they can share its memory.
    virtual void finish_all() { finish(); }

    virtual std::unique_ptr<Timer> make_timer() = 0;

    [[nodiscard]] virtual Resources resources_of(const Launch& launch) const {
        return {.shared_bytes = traits_.is_host ? 0 : launch.shape.local_bytes};
    }

    /// If this device is one. It wants to be told what the kernels do.
    virtual Profiler* profiler() { return nullptr; }

    /// For a kernel that loops with FOR_EACH_ITEM. The grid is capped so that a launch that exits early is cheap.
    [[nodiscard]] Shape shape_for_items(std::size_t items) const {
        constexpr std::size_t group_size = 128;
        constexpr std::size_t groups_per_unit = 16;
        return {
            std::clamp<std::size_t>((items + group_size - 1) / group_size, 1, groups_per_unit * traits_.compute_units),
            group_size};
    }

protected:
    virtual std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) = 0;

    [[noreturn]] void refuse_allocation(std::size_t bytes) const;

private:
    Traits traits_;
    std::atomic<std::size_t> allocated_bytes_ = 0;
};

}  // namespace quadrel::device
