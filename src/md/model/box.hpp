#pragma once

#include <array>

#include "base/vec3.hpp"

namespace quadrel::md {

/// A cell with one corner at the origin. Its vectors may point any way. Along an axis that is not periodic,
/// atoms may be anywhere. The default is no box at all.
struct Box {
    Mat3 vectors{};  ///< all zero, or three independent rows
    std::array<bool, 3> periodic{};

    static Box orthorhombic(Vec3 lengths);

    [[nodiscard]] bool has_cell() const { return vectors != Mat3{}; }
    [[nodiscard]] bool any_periodic() const { return periodic[0] || periodic[1] || periodic[2]; }
    [[nodiscard]] bool fully_periodic() const { return periodic[0] && periodic[1] && periodic[2]; }
    [[nodiscard]] double volume() const { return std::abs(determinant(vectors)); }

    [[nodiscard]] Vec3 lengths() const { return {norm(vectors[0]), norm(vectors[1]), norm(vectors[2])}; }

    /// The distances between opposite faces. Needs a cell.
    [[nodiscard]] Vec3 widths() const;

    /// The least width along a periodic axis; infinite if there is none.
    [[nodiscard]] double narrowest_period() const;
};

/// Moves points by whole box vectors, along the periodic axes only.
class Images {
public:
    explicit Images(const Box& box);

    /// The image whose fractional coordinates lie in [0, 1).
    [[nodiscard]] Vec3 wrap(Vec3 position) const;

    /// The shortest image of a separation, if one is shorter than half of `Box::narrowest_period`.
    [[nodiscard]] Vec3 nearest(Vec3 separation) const { return separation - laps_in(separation); }

    /// The whole box vectors that `nearest` takes off.
    [[nodiscard]] Vec3 laps_in(Vec3 separation) const {
        const Vec3 s = project(to_fractions_, separation);
        return combine(vectors_, {std::rint(s.x), std::rint(s.y), std::rint(s.z)});
    }

    /// Rows that give fractional coordinates; zero for an axis that is not periodic.
    [[nodiscard]] const Mat3& to_fractions() const { return to_fractions_; }

private:
    Mat3 vectors_;
    Mat3 to_fractions_{};
};

}  // namespace quadrel::md
