#include <complex>
#include <numbers>

#include "beamform/model/waves.hpp"
#include "beamform/sum/summation.hpp"

namespace quadrel::ultrasound {

namespace {

class ReferenceSum final : public Summation {
public:
    ReferenceSum(device::Device& cpu, const Scan& scan)
        : threads_(static_cast<int>(cpu.traits().compute_units)),
          scan_(scan),
          waves_(scan_),
          weights_(fixed_weights(scan)) {}

    void run(const Bytes& frames, const Bytes& images, std::size_t count) override {
        if (is_complex(scan_.recording)) {
            sum_all<std::complex<double>>(frames, images, count);
        } else {
            sum_all<double>(frames, images, count);
        }
    }

private:
    template <class Sample>
    void sum_all(const Bytes& frames, const Bytes& images, std::size_t count) const {
        const auto* samples = static_cast<const Sample*>(frames.memory()->handle());
        auto* values = static_cast<Sample*>(images.memory()->handle());
        const std::size_t points = scan_.grid.size();
#pragma omp parallel for schedule(dynamic, 64) num_threads(threads_)
        for (std::size_t item = 0; item < count * points; ++item) {
            values[item] =
                sum_at(item % points, samples + item / points * channel_count(scan_) * scan_.recording.samples);
        }
    }

    template <class Sample>
    Sample sum_at(std::size_t index, const Sample* frame) const {
        const Recording& recording = scan_.recording;
        const std::size_t elements = scan_.probe.elements.size();
        const auto [first, last] = usable_samples(scan_);
        const Vec3 point = as_vector(scan_.grid.point(index));
        const std::vector<double> shares = waves_.weights(point);
        Sample sum = 0;
        for (std::size_t transmit = 0; transmit < scan_.transmits.size(); ++transmit) {
            if (shares[transmit] == 0) continue;
            const double arrival = waves_.arrival(transmit, point, index);
            for (std::size_t element = 0; element < elements; ++element) {
                const double weight = shares[transmit] * weights_[element] * aperture_weight(scan_, element, point);
                if (weight == 0) continue;
                const double time =
                    arrival + norm(point - as_vector(scan_.probe.elements[element])) / scan_.sound_speed;
                const double place = (time - recording.start_time) * recording.sampling_frequency;
                if (place < first || place > last) continue;

                Sample term = weight * interpolate(frame + (transmit * elements + element) * recording.samples, place);
                if constexpr (!std::is_same_v<Sample, double>) {
                    term *= std::polar(1.0, 2 * std::numbers::pi * recording.center_frequency * time);
                }
                sum += term;
            }
        }
        return sum;
    }

    /// Lagrange's polynomial through the nearest one, two or four samples.
    template <class Sample>
    Sample interpolate(const Sample* channel, double place) const {
        if (scan_.interpolation == Interpolation::nearest) return channel[std::lround(place)];
        const int reach = scan_.interpolation == Interpolation::linear ? 1 : 2;
        const int below = static_cast<int>(place);
        Sample value = 0;
        for (int node = below + 1 - reach; node <= below + reach; ++node) {
            double share = 1;
            for (int other = below + 1 - reach; other <= below + reach; ++other) {
                if (other != node) share *= (place - other) / (node - other);
            }
            value += share * channel[node];
        }
        return value;
    }

    [[maybe_unused]] int threads_;
    Scan scan_;
    Waves waves_;
    std::vector<double> weights_;
};

}  // namespace

std::unique_ptr<Summation> make_reference_sum(device::Device& cpu, const Scan& scan) {
    return std::make_unique<ReferenceSum>(cpu, scan);
}

}  // namespace quadrel::ultrasound
