#pragma once

#include <cstdint>
#include <functional>

#include "device/device.hpp"
#include "device/profile/rig.kernel.h"

namespace quadrel::device {

/// The median of seven samples.
struct Timing {
    double seconds = 0;
    double spread = 0;  ///< half the range of the middle five, as a share of the median
};

/// Calls `work` in batches of a few milliseconds, each followed by `wait`, and gives the time for one call.
Timing time_batches(const std::function<void()>& work, const std::function<void()>& wait);

/// Kernels that include device/profile/rig.kernel.h.
Source with_rig(Source source);

/// Checks and times small kernels. It must not outlive its device.
class Rig {
public:
    using WordBuffer = Buffer<std::uint32_t>;
    using Expectation = std::function<std::uint32_t(std::uint32_t index)>;

    static constexpr std::uint32_t group_size = 256;

    explicit Rig(Device& device);

    [[nodiscard]] Device& device() const { return device_; }

    /// A power of two that no cache holds, and that fits the device several times.
    [[nodiscard]] std::size_t large_bytes() const { return large_bytes_; }

    /// Enough threads to fill the device. The number of groups is odd, so it shares no factor with a buffer's size.
    [[nodiscard]] Shape filling(std::size_t local_bytes = 0) const;

    /// A count of repeats that suits a GPU, or a sixteenth of it for a CPU.
    [[nodiscard]] std::uint32_t repeats(std::uint32_t on_gpu) const;

    /// Filled by `pattern_at`.
    [[nodiscard]] WordBuffer make_input(std::size_t words) const;
    [[nodiscard]] WordBuffer make_output(const Shape& shape) const;  ///< a word for each thread

    [[nodiscard]] Launch empty_launch() const;

    [[nodiscard]] Timing time(const std::function<void()>& work) const;
    [[nodiscard]] Timing time(const Launch& launch) const;

    /// Runs the launch once on a cleared `output`, and throws RunError if a sample of its words is not as expected.
    void check(const Launch& launch, const WordBuffer& output, const Expectation& expected) const;
    [[nodiscard]] Timing check_and_time(const Launch& launch, const WordBuffer& output,
                                        const Expectation& expected) const;

    [[noreturn]] void report_wrong(const char* kernel) const;

private:
    void fill(const WordBuffer& words, bool with_pattern) const;

    Device& device_;
    std::shared_ptr<Program> program_;
    std::size_t large_bytes_;
};

}  // namespace quadrel::device
