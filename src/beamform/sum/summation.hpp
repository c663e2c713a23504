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
};

// `device` must outlive these.

/// The plain loop, in fp64, on the threads of the CPU.
std::unique_ptr<Summation> make_reference_sum(device::Device& cpu, const Scan& scan);

std::unique_ptr<Summation> make_tuned_sum(device::Device& device, const Scan& scan, bool is_double);

/// The variants of the tuned kernel.
struct SumVariant {
    bool is_double = false;
    bool is_complex = true;
    int taps = 2;
    int transmits = 1;  ///< that a thread sums side by side
    int frames = 1;     ///< likewise
    bool has_f_number = false;
    bool has_taper = false;
    bool is_one_batch = false;  ///< `transmits` are all that there are
};

device::Source sum_source(const SumVariant& variant);
device::Source preparation_source();

}  // namespace quadrel::ultrasound
