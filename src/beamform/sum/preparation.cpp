#include "beamform/sum/preparation.hpp"

#include <complex>
#include <numbers>

#include "beamform/model/geometry.hpp"
#include "beamform/model/low_pass.hpp"
#include "beamform/sum/sum_variants.hpp"

namespace quadrel::ultrasound {

static_assert(LowPass::padding == kernels::FILTER_PADDING);

Preparation::Preparation(device::Device& device, const Scan& scan, bool is_double)
    : device_(device), channels_(channel_count(scan)) {
    const Recording& recording = scan.recording;
    job_.samples = static_cast<std::uint32_t>(recording.samples);
    job_.recorded_bytes = number_bytes(recording);
    job_.prepared_bytes = is_double ? sizeof(double) : sizeof(float);
    recorded_frame_bytes_ = channels_ * recording.samples * (recording.is_iq ? 2 : 1) * job_.recorded_bytes;
    prepared_frame_bytes_ = channels_ * recording.samples * (is_complex(recording) ? 2 : 1) * job_.prepared_bytes;
    if (recording.demodulate || job_.recorded_bytes != job_.prepared_bytes)
        program_ = device.compile(preparation_source());
    if (!recording.demodulate) return;

    const LowPass filter(LowPass::cutoff_for(recording));
    for (std::size_t k = 0; k < filter.sections.size(); ++k) std::ranges::copy(filter.sections[k], job_.sections[k]);
    std::vector<double> carrier;
    for (std::size_t sample = 0; sample < recording.samples; ++sample) {
        const double time = recording.start_time + static_cast<double>(sample) / recording.sampling_frequency;
        const std::complex wave = std::polar(2.0, -2 * std::numbers::pi * recording.center_frequency * time);
        carrier.insert(carrier.end(), {wave.real(), wave.imag()});
    }
    carrier_ = device.upload(carrier);
}

Bytes Preparation::run(const Bytes& recorded, std::size_t frames) {
    if (!program_) return recorded;
    device_.grow(prepared_, frames * prepared_frame_bytes_);
    job_.channels = static_cast<std::uint32_t>(frames * channels_);
    if (carrier_.size() > 0) {
        device_.run(program_->bind(QUADREL_KERNEL(demodulate), device_.shape_for_items(2 * frames * channels_), job_,
                                   carrier_, recorded, prepared_));
    } else {
        const std::uint64_t count = frames * recorded_frame_bytes_ / job_.recorded_bytes;
        device_.run(program_->bind(QUADREL_KERNEL(convert_numbers), device_.shape_for_items(count), job_, count, 1U,
                                   recorded, prepared_));
    }
    return prepared_;
}

void Preparation::take_real_parts(const Bytes& complex, const Bytes& real, std::uint64_t count) {
    kernels::Preparing copying = job_;
    copying.recorded_bytes = job_.prepared_bytes;
    device_.run(program_->bind(QUADREL_KERNEL(convert_numbers), device_.shape_for_items(count), copying, count, 2U,
                               complex, real));
}

}  // namespace quadrel::ultrasound
