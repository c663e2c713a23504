#include "beamform/sum/work_model.hpp"

#include "beamform/model/coverage.hpp"
#include "beamform/model/geometry.hpp"

namespace quadrel::ultrasound {

WorkModel::WorkModel(const Scan& scan, bool is_double)
    : is_double_(is_double),
      samples_(static_cast<double>(channel_count(scan) * scan.recording.samples)),
      taps_(tap_count(scan.interpolation)),
      parts_(is_complex(scan.recording) ? 2 : 1) {
    const auto points = static_cast<double>(scan.grid.size());
    const double sample_bytes = parts_ * (is_double ? sizeof(double) : sizeof(float));
    recorded_bytes_ = samples_ * (scan.recording.is_iq ? 2 : 1) * number_bytes(scan.recording);
    prepared_bytes_ = samples_ * sample_bytes;
    image_bytes_ = points * sample_bytes;
    const Coverage coverage = sample_coverage(scan, Waves(scan));
    transmits_ = static_cast<double>(coverage.counted_transmits) / static_cast<double>(coverage.points);
    paths_ = points * static_cast<double>(coverage.paths) / static_cast<double>(coverage.points);
}

void WorkModel::book(device::Profiler& profiler, std::size_t frames, double share_of_taps_loaded) {
    launches_ += 1;
    frames_ += static_cast<double>(frames);
    taps_loaded_ += paths_ * transmits_ * static_cast<double>(frames) * taps_ * share_of_taps_loaded;
    const double mean_frames = frames_ / launches_;
    const double terms = paths_ * transmits_ * mean_frames;

    // A delay and its phase for each path, a place in the record for each transmit, and then the taps and a product.
    // The taps come from the first cache, which is as fast as shared memory.
    Work sum{mean_frames * (prepared_bytes_ + image_bytes_), taps_loaded_ / launches_ * prepared_bytes_ / samples_};
    (is_double_ ? sum.fp64 : sum.fp32) = paths_ * (16 + 8 * transmits_) + terms * parts_ * (taps_ + parts_);
    profiler.describe("delay_and_sum", sum);

    constexpr double filter_operations = 2 * 2 * 15;  // I and Q, forwards and backwards
    const double passed_bytes = mean_frames * (recorded_bytes_ + prepared_bytes_);
    profiler.describe("convert_numbers", {.bytes = passed_bytes});
    profiler.describe("demodulate", {.bytes = passed_bytes, .fp64 = mean_frames * samples_ * filter_operations});
}

}  // namespace quadrel::ultrasound
