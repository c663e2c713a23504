#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "beamform/model/geometry.hpp"
#include "beamform/sum/point_order.hpp"
#include "beamform/sum/scan_rules.h"
#include "beamform/sum/summation.hpp"

namespace quadrel::embedded {
std::vector<device::SourceFile> beamform_kernels();
}

namespace quadrel::ultrasound {

namespace {

/// Of the powers of two up to `most`, the batch that gets through `count` items at least cost. A batch costs as much
/// again as a few items, for the geometry that they share.
int best_batch(std::size_t count, std::size_t most) {
    constexpr std::size_t shared_cost = 3;
    const auto cost = [&](std::size_t batch) { return (count + batch - 1) / batch * (batch + shared_cost); };
    std::size_t best = 1;
    for (std::size_t batch = 2; batch <= std::min(count, most); batch *= 2) {
        if (cost(batch) <= cost(best)) best = batch;
    }
    return static_cast<int>(best);
}

kernels::ScanRules rules_for(const Scan& scan, bool is_double) {
    const Recording& recording = scan.recording;
    const auto points = static_cast<std::uint32_t>(scan.grid.size());
    constexpr std::uint32_t group = kernels::POINTS_IN_GROUP;
    return {.aperture_slope = scan.f_number > 0 ? 1 / (2 * scan.f_number) : 0,
            .edge_slack = edge_slack * recording.sampling_frequency / scan.sound_speed,
            .taper = scan.taper,
            .turns_per_sample = recording.center_frequency / recording.sampling_frequency,
            .turns_at_start = std::remainder(recording.center_frequency * recording.start_time, 1),
            .first_place = usable_samples(scan).first,
            .last_place = usable_samples(scan).last,
            .points = points,
            .padded_points = (points + group - 1) / group * group,
            .elements = static_cast<std::uint32_t>(scan.probe.elements.size()),
            .transmits = static_cast<std::uint32_t>(scan.transmits.size()),
            .samples = static_cast<std::uint32_t>(recording.samples),
            .frames = 0,
            .taps = tap_count(scan.interpolation),
            .is_complex = is_complex(recording) ? 1 : 0,
            .is_double = is_double ? 1 : 0};
}

class TunedSum final : public Summation {
public:
    TunedSum(device::Device& device, const Scan& scan, bool is_double)
        : device_(device),
          rules_(rules_for(scan, is_double)),
          per_metre_(scan.recording.sampling_frequency / scan.sound_speed) {
        std::vector<PlacedPoint> points = in_compact_order(scan.grid);
        points.resize(rules_.padded_points, points.back());
        load_points(points);
        load_elements(scan);
        load_transmits(scan, points);
    }

    void run(const Bytes& frames, const Bytes& images, std::size_t count) override {
        // So many sums fill about a quarter of the registers that a thread may have.
        const std::size_t most_sums = rules_.is_double != 0 ? 8 : 16;
        const int frame_batch = best_batch(count, most_sums);
        std::shared_ptr<device::Program>& program = programs_[frame_batch];
        if (!program) {
            const int transmit_batch = best_batch(rules_.transmits, std::min<std::size_t>(8, most_sums / frame_batch));
            program = device_.compile(sum_source({rules_.is_double != 0, rules_.is_complex != 0, rules_.taps,
                                                  transmit_batch, frame_batch, rules_.aperture_slope > 0,
                                                  rules_.taper > 0, std::cmp_equal(transmit_batch, rules_.transmits)}));
        }
        rules_.frames = static_cast<std::uint32_t>(count);
        const device::Shape shape{
            rules_.padded_points / kernels::POINTS_IN_GROUP * ((count + frame_batch - 1) / frame_batch),
            kernels::POINTS_IN_GROUP};
        device_.run(program->bind(QUADREL_KERNEL(delay_and_sum), shape, rules_, points_, places_, elements_, waves_,
                                  models_, tables_, frames, images));
    }

private:
    template <class T>
    Bytes upload_as(const std::vector<double>& values) {
        const device::Buffer<T> buffer = device_.upload(std::vector<T>(values.begin(), values.end()));
        return {buffer.memory(), buffer.size() * sizeof(T)};
    }

    Bytes upload(const std::vector<double>& values) {
        return rules_.is_double != 0 ? upload_as<double>(values) : upload_as<float>(values);
    }

    void load_points(const std::vector<PlacedPoint>& points) {
        std::vector<double> numbers(3 * points.size());
        std::vector<std::uint32_t> places(points.size());
        for (std::size_t slot = 0; slot < points.size(); ++slot) {
            for (std::size_t axis = 0; axis < 3; ++axis)
                numbers[axis * points.size() + slot] = per_metre_ * points[slot].point[axis];
            places[slot] = points[slot].place;
        }
        points_ = upload(numbers);
        places_ = device_.upload(places);
    }

    void load_elements(const Scan& scan) {
        const std::vector<double> weights = fixed_weights(scan);
        std::vector<double> numbers;
        for (std::size_t index = 0; index < weights.size(); ++index) {
            const Vec3 at = per_metre_ * as_vector(scan.probe.elements[index]);
            const double sine = std::sin(angle_of(scan.probe, index));
            const double cosine = std::cos(angle_of(scan.probe, index));
            const std::array<double, kernels::ELEMENT_NUMBERS> element{
                cosine * at.x - sine * at.z, at.y, sine * at.x + cosine * at.z, weights[index], sine, cosine};
            numbers.insert(numbers.end(), element.begin(), element.end());
        }
        elements_ = upload(numbers);
    }

    void load_transmits(const Scan& scan, const std::vector<PlacedPoint>& points) {
        using enum Transmit::Kind;
        constexpr double never_converging = -1e30;
        const double per_second = scan.recording.sampling_frequency;
        std::vector<double> waves;
        std::vector<int> models;
        std::vector<double> tables;
        for (const Transmit& transmit : scan.transmits) {
            const double offset = per_second * (transmit.offset - scan.recording.start_time);
            const Vec3 way = transmit.kind == plane ? direction_of(transmit) : per_metre_ * as_vector(transmit.source);
            const double focus_depth = transmit.kind == focused ? way.z - rules_.edge_slack : never_converging;
            waves.insert(waves.end(), {way.x, way.y, way.z, offset, focus_depth});
            if (transmit.kind != table) {
                models.push_back(transmit.kind == plane ? kernels::PLANE_WAVE : kernels::SPHERICAL_WAVE);
                continue;
            }
            models.push_back(static_cast<int>(tables.size() / points.size()));
            for (const PlacedPoint& each : points)
                tables.push_back(offset + per_second * transmit.arrivals[each.place]);
        }
        waves_ = upload(waves);
        models_ = device_.upload(models);
        tables_ = upload(tables);
    }

    device::Device& device_;
    kernels::ScanRules rules_;
    double per_metre_;                                          ///< samples
    std::map<int, std::shared_ptr<device::Program>> programs_;  ///< by the frames in a batch
    Bytes points_;
    device::Buffer<std::uint32_t> places_;
    Bytes elements_;
    Bytes waves_;
    device::Buffer<int> models_;
    Bytes tables_;
};

}  // namespace

device::Source sum_source(const SumVariant& variant) {
    return {"beamform/sum/delay_and_sum.h",
            embedded::beamform_kernels(),
            {{"DOUBLE_PRECISION", variant.is_double},
             {"IS_COMPLEX", variant.is_complex},
             {"TAPS", variant.taps},
             {"TRANSMITS", variant.transmits},
             {"FRAMES", variant.frames},
             {"HAS_F_NUMBER", variant.has_f_number},
             {"HAS_TAPER", variant.has_taper},
             {"ONE_BATCH", variant.is_one_batch}}};
}

device::Source preparation_source() {
    return {"beamform/sum/prepare.h", embedded::beamform_kernels(), {{"DOUBLE_PRECISION", 1}}};
}

std::unique_ptr<Summation> make_tuned_sum(device::Device& device, const Scan& scan, bool is_double) {
    return std::make_unique<TunedSum>(device, scan, is_double);
}

}  // namespace quadrel::ultrasound
