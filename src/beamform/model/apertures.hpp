#pragma once

#include <vector>

#include "beamform/model/geometry.hpp"

namespace quadrel::ultrasound {

/// Which elements fire the transmits of the kind `focused`. What a transmit does not state is judged from the whole
/// sequence: foci at one distance from the probe's face are those of a linear or convex scan, whose aperture walks
/// along under them. Any others, such as a sector's, are fired by the whole probe.
class Apertures {
public:
    /// The f-number of a walking aperture whose width is not stated. Scanners use 1.5 to 4.
    static constexpr double usual_f_number = 2.5;

    /// `scan` must outlive this.
    explicit Apertures(const Scan& scan);

    /// None if the focus is not in front of the probe. Throws InputError if a stated aperture misses the probe.
    [[nodiscard]] std::vector<std::size_t> elements_of(std::size_t transmit) const;

    /// Whether some aperture is placed under its focus without having been stated so.
    [[nodiscard]] bool are_guessed_to_walk() const { return are_guessed_to_walk_; }

private:
    const Scan& scan_;
    double pitch_;
    Vec3 centre_;  ///< of the probe
    bool are_guessed_to_walk_ = false;
    bool have_other_origins_ = false;  ///< than the probe's centre
};

}  // namespace quadrel::ultrasound
