#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "beamform/model/waves.hpp"

namespace quadrel::ultrasound {

/// Of time. It starts empty.
struct Interval {
    double first = std::numeric_limits<double>::infinity();
    double last = -std::numeric_limits<double>::infinity();

    void cover(double time) { *this = {std::min(first, time), std::max(last, time)}; }
};

/// How the echoes of a grid fall into the record, judged by up to a few thousand of its points.
struct Coverage {
    Interval record;
    Interval echoes;  ///< that reach an element within its aperture
    std::size_t points = 0;
    std::size_t paths = 0;                      ///< from them to the elements within their apertures
    std::size_t recorded = 0;                   ///< the points that have an echo in the record
    std::size_t insonified = 0;                 ///< those of them at which some transmit counts
    std::vector<std::size_t> silent_transmits;  ///< that have no echo in the record
    std::size_t counted_transmits = 0;          ///< summed over the points
    double longest_way = 0;                     ///< from a point to an element
    double longest_recorded_way = 0;            ///< from a recorded point to the element nearest it
};

Coverage sample_coverage(const Scan& scan, const Waves& waves);

}  // namespace quadrel::ultrasound
