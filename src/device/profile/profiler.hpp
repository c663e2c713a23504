#pragma once

#include <map>
#include <optional>
#include <string>

#include "device/device.hpp"
#include "quadrel/profile.hpp"

namespace quadrel::device {

/// A device that passes its work to another, kernel by kernel, and times each. The results are the same.
class Profiler final : public Device {
public:
    explicit Profiler(std::shared_ptr<Device> device);

    /// What one launch of a kernel does if it has work. The latest word holds for all its launches.
    void describe(const std::string& kernel, const Work& work);

    /// For a kernel whose launches may find no work: so many more have found some.
    void count_busy(const std::string& kernel, std::int64_t launches);

    /// So many more steps or calls are done.
    void count_units(std::int64_t units) { units_ += units; }

    /// Forgets all counts and times, as after a warm-up.
    void start_over();

    /// Measures the device's limits, which takes about a second.
    [[nodiscard]] Profile report(std::string unit);

    Profiler* profiler() override { return this; }
    void run(const Launch& launch) override;
    Fourier plan_fourier(const FourierJob& job) override;

    [[nodiscard]] std::size_t free_bytes() const override { return device_->free_bytes(); }
    std::shared_ptr<Memory> borrow(void* address) override { return device_->borrow(address); }
    std::shared_ptr<Program> compile(const Source& source) override { return device_->compile(source); }
    Launch stack(std::span<const Layer> layers, ArgumentTable& table) override { return device_->stack(layers, table); }
    std::unique_ptr<Timer> make_timer() override { return device_->make_timer(); }
    [[nodiscard]] bool runs_loops() const override { return device_->runs_loops(); }
    void finish() override { device_->finish(); }
    void finish_all() override { device_->finish_all(); }

protected:
    std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override {
        return device_->allocate<char>(bytes).memory();
    }

private:
    void take_spans();

    std::shared_ptr<Device> device_;
    std::unique_ptr<Timer> timer_;
    std::map<std::string, KernelProfile, std::less<>> kernels_;
    std::vector<KernelProfile*> queued_;  ///< in the timer
    std::map<std::string, Work> work_;
    std::map<std::string, std::int64_t> busy_;
    std::int64_t units_ = 0;
};

}  // namespace quadrel::device
