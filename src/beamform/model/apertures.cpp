#include "beamform/model/apertures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "quadrel/error.hpp"

namespace quadrel::ultrasound {

namespace {

std::size_t count_distinct(std::vector<double> values, double tolerance) {
    std::ranges::sort(values);
    std::size_t count = 0;
    double last = -std::numeric_limits<double>::infinity();
    for (const double value : values) {
        if (value <= last + tolerance) continue;
        last = value;
        ++count;
    }
    return count;
}

}  // namespace

Apertures::Apertures(const Scan& scan) : scan_(scan), pitch_(pitch_of(scan.probe)), centre_(centre_of(scan.probe)) {
    std::vector<double> heights;  // of the foci over the probe's face
    std::vector<double> ranges;   // from its centre
    std::vector<double> starts;   // when the furthest element would have to fire, as a length
    for (const Transmit& transmit : scan.transmits) {
        if (transmit.kind != Transmit::Kind::focused) continue;
        if (transmit.origin) {
            const std::size_t middle = nearest_element(scan.probe, centre_);
            have_other_origins_ |= distance_to(scan.probe, middle, as_vector(*transmit.origin)) > pitch_;
            continue;
        }
        const Vec3 focus = as_vector(transmit.source);
        double furthest = 0;
        for (const Point& element : scan.probe.elements)
            furthest = std::max(furthest, norm(focus - as_vector(element)));
        heights.push_back(distance_to(scan.probe, nearest_element(scan.probe, focus), focus));
        ranges.push_back(norm(focus - centre_));
        starts.push_back(speed_of(transmit, scan.sound_speed) * transmit.offset - furthest);
    }
    // If the furthest element's time is the same for all beams, then time counts from its firing, and it does fire.
    const double tolerance = pitch_ / 10;
    are_guessed_to_walk_ = count_distinct(starts, tolerance) > 1 &&
                           2 * count_distinct(heights, tolerance) <= count_distinct(ranges, tolerance);
}

std::vector<std::size_t> Apertures::elements_of(std::size_t transmit) const {
    const Probe& probe = scan_.probe;
    const Transmit& wave = scan_.transmits[transmit];
    const Vec3 focus = as_vector(wave.source);
    const std::size_t below = nearest_element(probe, focus);
    const auto faces_focus = [&](std::size_t element) {
        return dot(normal_of(probe, element), focus - as_vector(probe.elements[element])) > 0;
    };
    if (!faces_focus(below) || distance_to(probe, below, focus) < pitch_) return {};

    const std::size_t middle = are_guessed_to_walk_ ? below : nearest_element(probe, centre_);
    const Vec3 origin = as_vector(wave.origin.value_or(probe.elements[middle]));
    double width = wave.aperture;
    if (width == 0) {
        const bool walks = wave.origin ? have_other_origins_ : are_guessed_to_walk_;
        width = walks ? std::max(norm(focus - origin) / usual_f_number, 3 * pitch_)
                      : std::numeric_limits<double>::infinity();
    }
    std::vector<std::size_t> elements;
    for (std::size_t element = 0; element < probe.elements.size(); ++element) {
        if (distance_to(probe, element, origin) <= width / 2 + edge_slack && faces_focus(element))
            elements.push_back(element);
    }
    if (!elements.empty()) return elements;
    throw InputError(
        fmt::format("the aperture of transmit {}, {:g} m wide around ({:g}, {:g}, {:g}), has no element that faces its "
                    "focus; correct it, or set transmit_weights = \"none\"",
                    transmit + 1, width, origin.x, origin.y, origin.z));
}

}  // namespace quadrel::ultrasound
