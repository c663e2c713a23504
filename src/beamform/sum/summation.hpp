#pragma once

#include <memory>

#include "device/device.hpp"
#include "quadrel/scan.hpp"

namespace quadrel::ultrasound {

/// Numbers whose type depends on the precision, or on the recording.
using Bytes = device::Buffer<char>;

/// Delay-and-sum of frames that are in its own precision, and demodulated if they are to be.
class Summation {
public:
    virtual ~Summation() = default;

    /// Queues the work.
    virtual void run(const Bytes& frames, const Bytes& images, std::size_t count) = 0;

    /// In the last run. It is under 1 if points shared their loads.
    [[nodiscard]] virtual double share_of_taps_loaded() const { return 1; }
};

// `device` must outlive these.

/// The plain loop, in fp64, on the threads of the CPU.
std::unique_ptr<Summation> make_reference_sum(device::Device& cpu, const Scan& scan);

std::unique_ptr<Summation> make_tuned_sum(device::Device& device, const Scan& scan, bool is_double);

}  // namespace quadrel::ultrasound
