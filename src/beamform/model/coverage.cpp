#include "beamform/model/coverage.hpp"

#include <cmath>
#include <numbers>

#include "beamform/model/geometry.hpp"

namespace quadrel::ultrasound {

Coverage sample_coverage(const Scan& scan, const Waves& waves) {
    Coverage coverage;
    for (const double sample : {usable_samples(scan).first, usable_samples(scan).last})
        coverage.record.cover(scan.recording.start_time + sample / scan.recording.sampling_frequency);
    const std::size_t size = scan.grid.size();
    const std::size_t patterns = std::ranges::count(scan.transmits, Transmit::Kind::delays, &Transmit::kind);
    const std::size_t cost = (1 + patterns / 8) * scan.probe.elements.size() + scan.transmits.size();
    const std::size_t affordable = std::max<std::size_t>((1 << 24) / cost, 128);
    coverage.points = std::min({size, affordable, std::size_t{4096}});

    std::vector<bool> is_heard(scan.transmits.size());
    for (std::size_t k = 0; k < coverage.points; ++k) {
        // The golden ratio spreads them evenly, whatever the grid's shape.
        const double place = std::fmod(static_cast<double>(k) * std::numbers::phi, 1) * static_cast<double>(size);
        const std::size_t index = coverage.points == size ? k : static_cast<std::size_t>(place);
        const Vec3 point = as_vector(scan.grid.point(index));
        const std::size_t counted = scan.transmits.size() - std::ranges::count(waves.weights(point), 0.0);
        coverage.counted_transmits += counted;

        Interval back;
        for (std::size_t element = 0; element < scan.probe.elements.size(); ++element) {
            const double way = norm(point - as_vector(scan.probe.elements[element]));
            coverage.longest_way = std::max(coverage.longest_way, way);
            if (aperture_weight(scan, element, point) == 0) continue;
            back.cover(way / scan.sound_speed);
            ++coverage.paths;
        }
        if (back.first > back.last) continue;

        bool is_recorded = false;
        for (std::size_t transmit = 0; transmit < scan.transmits.size(); ++transmit) {
            const double there = waves.arrival(transmit, point, index);
            coverage.echoes.cover(there + back.first);
            coverage.echoes.cover(there + back.last);
            if (there + back.first > coverage.record.last || there + back.last < coverage.record.first) continue;
            is_heard[transmit] = true;
            is_recorded = true;
        }
        if (!is_recorded) continue;
        ++coverage.recorded;
        if (counted > 0) ++coverage.insonified;
        coverage.longest_recorded_way = std::max(coverage.longest_recorded_way, scan.sound_speed * back.first);
    }
    for (std::size_t transmit = 0; transmit < is_heard.size(); ++transmit) {
        if (!is_heard[transmit]) coverage.silent_transmits.push_back(transmit);
    }
    return coverage;
}

}  // namespace quadrel::ultrasound
