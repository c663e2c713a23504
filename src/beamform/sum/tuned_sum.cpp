#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "beamform/model/geometry.hpp"
#include "beamform/sum/bundles.hpp"
#include "beamform/sum/echo_bounds.hpp"
#include "beamform/sum/sum_variants.hpp"
#include "beamform/sum/summation.hpp"

namespace quadrel::ultrasound {

namespace {

constexpr std::size_t group_size = kernels::THREADS_IN_GROUP;
constexpr std::size_t points_in_bundled_group = group_size * kernels::POINTS_IN_BUNDLE;

/// The kernel of bundle_sum.h takes one more argument than the other, and has no form for the CPU.
template <class... Parameters>
device::Kernel<Parameters..., const kernels::Window*> with_windows(device::Kernel<Parameters...> kernel) {
    return {kernel.name, nullptr};
}

std::size_t batches_of(std::size_t count, std::size_t batch) {
    return (count + batch - 1) / batch;
}

int form_of(const Probe& probe) {
    const auto all_share = [&](std::size_t axis) {
        return std::ranges::all_of(probe.elements,
                                   [&](const Point& at) { return at[axis] == probe.elements[0][axis]; });
    };
    const bool is_turned = std::ranges::any_of(probe.angles, [](double angle) { return angle != 0; });
    if (is_turned || !all_share(2)) return kernels::ANY_PROBE;
    return all_share(1) ? kernels::LINE_PROBE : kernels::FLAT_PROBE;
}

kernels::ScanRules rules_for(const Scan& scan, bool is_double) {
    const Recording& recording = scan.recording;
    return {.aperture_slope = scan.f_number > 0 ? 1 / (2 * scan.f_number) : 0,
            .edge_slack = edge_slack * samples_per_metre(scan),
            .taper = scan.taper,
            .turns_per_sample = recording.center_frequency / recording.sampling_frequency,
            .turns_at_start = std::remainder(recording.center_frequency * recording.start_time, 1),
            .first_place = usable_samples(scan).first,
            .last_place = usable_samples(scan).last,
            .points = static_cast<std::uint32_t>(scan.grid.size()),
            .padded_points = 0,
            .elements = static_cast<std::uint32_t>(scan.probe.elements.size()),
            .transmits = static_cast<std::uint32_t>(scan.transmits.size()),
            .samples = static_cast<std::uint32_t>(recording.samples),
            .frames = 0,
            .has_f_number = scan.f_number > 0 ? 1 : 0,
            .has_taper = scan.taper > 0 ? 1 : 0,
            .probe_form = form_of(scan.probe),
            .taps = tap_count(scan.interpolation),
            .is_complex = is_complex(recording) ? 1 : 0,
            .is_double = is_double ? 1 : 0};
}

class TunedSum final : public Summation {
public:
    TunedSum(device::Device& device, const Scan& scan, bool is_double)
        : device_(device), rules_(rules_for(scan, is_double)), per_metre_(samples_per_metre(scan)) {
        std::vector<PlacedPoint> points = may_bundle() ? in_bundles(scan) : std::vector<PlacedPoint>{};
        const bool is_bundled = !points.empty();
        if (!is_bundled) points = in_compact_order(scan.grid);
        const std::size_t group = is_bundled ? points_in_bundled_group : group_size;
        points.resize(group * batches_of(points.size(), group), {points.back().point, points.back().place, true});
        rules_.padded_points = static_cast<std::uint32_t>(points.size());

        load_points(points);
        load_elements(scan);
        load_transmits(scan, points);
        const EchoBounds bounds(scan);
        reaches_ = device.upload(bounds.reaches(points, kernels::POINTS_IN_PATCH));
        if (is_bundled) load_windows(bounds, points);
    }

    void run(const Bytes& frames, const Bytes& images, std::size_t count) override {
        rules_.frames = static_cast<std::uint32_t>(count);
        device_.run(bundles_pay() ? bind_bundles(frames, images) : bind_points(frames, images));
    }

    /// The points of a bundle load a slope each and one sample between them, in place of two samples each.
    [[nodiscard]] double share_of_taps_loaded() const override {
        constexpr double points = kernels::POINTS_IN_BUNDLE;
        return bundles_pay() ? (points + 1) / (2 * points) : 1;
    }

private:
    /// What bundle_sum.h needs beside the rest.
    struct Bundling {
        int window_samples;
        device::Buffer<kernels::Window> windows;
        device::Buffer<kernels::Reach> reaches;
        std::shared_ptr<device::Program> program;
    };

    [[nodiscard]] bool may_bundle() const {
        const device::Traits& traits = device_.traits();
        return !traits.is_host && traits.local_bytes >= stage_bytes() && rules_.is_double == 0 &&
               rules_.is_complex != 0 && rules_.taps == 2;
    }

    [[nodiscard]] std::size_t bundled_groups() const {
        return rules_.padded_points / points_in_bundled_group * batches_of(rules_.frames, frames_in_bundle);
    }

    /// They must fill the device, and repeat under a third of the frames.
    [[nodiscard]] bool bundles_pay() const {
        const std::size_t summed = frames_in_bundle * batches_of(rules_.frames, frames_in_bundle);
        return bundling_ && rules_.frames >= frames_in_bundle && 3 * summed < 4 * std::size_t{rules_.frames} &&
               bundled_groups() >= kernels::GROUPS_OF_BUNDLES_IN_UNIT * device_.traits().compute_units;
    }

    device::Launch bind_points(const Bytes& frames, const Bytes& images) {
        const int batch = frames_in_batch(rules_.frames);
        std::shared_ptr<device::Program>& program = programs_[batch];
        if (!program) program = device_.compile(sum_source(rules_, batch, device_.traits()));
        const device::Shape shape{rules_.padded_points / group_size * batches_of(rules_.frames, batch), group_size};
        return program->bind(QUADREL_KERNEL(delay_and_sum), shape, rules_, points_, places_, reaches_, elements_,
                             waves_, models_, tables_, frames, images);
    }

    device::Launch bind_bundles(const Bytes& frames, const Bytes& images) {
        auto& [window_samples, windows, reaches, program] = *bundling_;
        if (!program) program = device_.compile(bundle_sum_source(rules_, window_samples));
        return program->bind(with_windows(QUADREL_KERNEL(delay_and_sum)), {bundled_groups(), group_size, stage_bytes()},
                             rules_, points_, places_, reaches, elements_, waves_, models_, tables_, frames, images,
                             windows);
    }

    void load_windows(const EchoBounds& bounds, const std::vector<PlacedPoint>& points) {
        const std::optional<Windows> windows = bounds.windows(points, points_in_bundled_group, most_window_samples);
        if (!windows) return;
        bundling_ = {windows->samples, device_.upload(windows->bounds),
                     device_.upload(bounds.reaches(points, points_in_bundled_group)), nullptr};
    }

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
            places[slot] = points[slot].is_filler ? NO_PLACE : points[slot].place;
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
    std::optional<Bundling> bundling_;
    Bytes points_;
    device::Buffer<std::uint32_t> places_;
    device::Buffer<kernels::Reach> reaches_;
    Bytes elements_;
    Bytes waves_;
    device::Buffer<int> models_;
    Bytes tables_;
};

}  // namespace

std::unique_ptr<Summation> make_tuned_sum(device::Device& device, const Scan& scan, bool is_double) {
    return std::make_unique<TunedSum>(device, scan, is_double);
}

}  // namespace quadrel::ultrasound
