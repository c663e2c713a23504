#pragma once

#include <array>
#include <optional>
#include <vector>

#include "beamform/model/geometry.hpp"

namespace quadrel::ultrasound {

/// The wave of a transmit that is given by the time at which each element fires.
class FiringPattern {
public:
    /// The plane or spherical wave that comes nearest to the pattern.
    struct Fit {
        bool is_close = false;        ///< whether that wave describes the pattern
        std::optional<Vec3> focus{};  ///< if it does, and converges
        double time_at_focus = 0;
    };

    /// `transmit` is of the kind `delays`, and fires at least one element. `scan` must outlive this.
    FiringPattern(const Scan& scan, const Transmit& transmit);

    /// The elements that fire.
    [[nodiscard]] const std::vector<std::size_t>& elements() const { return firing_; }

    /// The least, over the aperture, of the firing time plus the time of flight. The aperture is taken to be continuous
    /// between neighbours, since that is how their waves add up.
    [[nodiscard]] double first_arrival(Vec3 point) const;

    [[nodiscard]] Fit fit() const;

private:
    [[nodiscard]] Vec3 position(std::size_t element) const { return as_vector(scan_->probe.elements[element]); }
    [[nodiscard]] bool is_smooth_around(std::size_t element, std::size_t stride) const;
    [[nodiscard]] double gain_along_row(Vec3 point, std::size_t element, std::size_t stride) const;

    const Scan* scan_;
    double speed_;
    std::vector<double> lags_;  ///< of each element: its firing time times the speed of sound, or NaN
    std::vector<std::size_t> firing_;
    std::vector<std::size_t> strides_;  ///< from an element to the next in its row; and in its column, in a matrix
};

}  // namespace quadrel::ultrasound
