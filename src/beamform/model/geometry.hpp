// What a scan means, plainly and in fp64. The reference is made of these.
#pragma once

#include <vector>

#include "base/vec3.hpp"
#include "quadrel/scan.hpp"

namespace quadrel::ultrasound {

/// In metres. Round numbers put many points exactly on the edge of an aperture, or at the depth of a focus. With this
/// they fall on the same side in any precision.
inline constexpr double edge_slack = 5e-9;

inline Vec3 as_vector(const Point& point) {
    return {point[0], point[1], point[2]};
}

/// Whether the images are, and the samples that are summed.
inline bool is_complex(const Recording& recording) {
    return recording.is_iq || recording.demodulate;
}

inline int number_bytes(const Recording& recording) {
    return 2 << static_cast<int>(recording.number);
}

/// The samples that go into one value.
inline int tap_count(Interpolation interpolation) {
    return 1 << static_cast<int>(interpolation);
}

inline std::size_t channel_count(const Scan& scan) {
    return scan.transmits.size() * scan.probe.elements.size();
}

inline double angle_of(const Probe& probe, std::size_t element) {
    return probe.angles.empty() ? 0 : probe.angles[element];
}

/// The time that sound takes for a metre, in samples.
inline double samples_per_metre(const Scan& scan) {
    return scan.recording.sampling_frequency / scan.sound_speed;
}

Vec3 direction_of(const Transmit& plane_wave);

/// `point` is the grid's point number `index`.
double arrival_time(const Transmit& transmit, double sound_speed, Vec3 point, std::size_t index);

/// The same with its `direction_of` at hand, which spares the sines when there are many points.
double arrival_time(const Transmit& transmit, Vec3 direction, double sound_speed, Vec3 point, std::size_t index);

/// The weight of an element for a point, under an f-number. It is 1 if there is none.
double aperture_weight(const Scan& scan, std::size_t element, Vec3 point);

/// False only if the element has no weight for any point within `radius` of `centre`.
bool aperture_meets(const Scan& scan, std::size_t element, Vec3 centre, double radius);

/// With no f-number the aperture is the whole probe, and a taper gives each element one weight for all points.
std::vector<double> fixed_weights(const Scan& scan);

/// The places in a record, counted in samples, at which it can be interpolated.
struct SampleRange {
    double first;
    double last;
};
SampleRange usable_samples(const Scan& scan);

}  // namespace quadrel::ultrasound
