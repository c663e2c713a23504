#pragma once

#include "beamform/sum/prepare.kernel.h"
#include "beamform/sum/summation.hpp"

namespace quadrel::ultrasound {

/// Turns frames as they were recorded into those that a Summation takes.
class Preparation {
public:
    /// `device` must outlive this.
    Preparation(device::Device& device, const Scan& scan, bool is_double);

    [[nodiscard]] std::size_t recorded_frame_bytes() const { return recorded_frame_bytes_; }

    /// That it needs for each frame; zero if frames serve as they are.
    [[nodiscard]] std::size_t scratch_bytes() const { return program_ ? prepared_frame_bytes_ : 0; }

    /// Queues the work. The result lasts until the next call.
    Bytes run(const Bytes& recorded, std::size_t frames);

    /// Queues the copying of the real parts of `count` complex numbers of an image. It must demodulate.
    void take_real_parts(const Bytes& complex, const Bytes& real, std::uint64_t count);

private:
    device::Device& device_;
    kernels::Preparing job_{};
    std::size_t channels_;  ///< of a frame
    std::size_t recorded_frame_bytes_;
    std::size_t prepared_frame_bytes_;
    std::shared_ptr<device::Program> program_;
    device::Buffer<double> carrier_;  ///< if it demodulates
    Bytes prepared_;
};

}  // namespace quadrel::ultrasound
