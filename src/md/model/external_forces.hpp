#pragma once

#include <cstddef>
#include <vector>

#include "base/vec3.hpp"

namespace quadrel::md {

inline constexpr std::size_t max_walls = 16;

/// A fixed plane, parallel to every periodic vector of the box.
/// An atom's height over it is `dot(normal, position) - offset`.
struct Wall {
    Vec3 normal;  ///< of unit length, towards the atoms
    double offset = 0;

    /// Zero for a hard wall, which turns an atom back when its height equals its radius. Otherwise the wall is a half
    /// space of Lennard-Jones matter: U(h) = epsilon (2/15 (sigma / h)^9 - (sigma / h)^3) - U(cutoff), for h < cutoff.
    double epsilon = 0;
    double sigma = 0;
    double cutoff = 0;

    double restitution = 1;  ///< of a hard wall

    [[nodiscard]] bool is_hard() const { return epsilon == 0; }
    [[nodiscard]] double height_of(Vec3 position) const { return dot(normal, position) - offset; }
};

/// What acts on each atom alone.
struct ExternalForces {
    std::vector<Wall> walls;
    Vec3 gravity;         ///< an acceleration
    Vec3 electric_field;  ///< a force per unit of charge

    /// If so, the total momentum is not conserved.
    [[nodiscard]] bool act() const { return !walls.empty() || gravity != Vec3{} || electric_field != Vec3{}; }
};

}  // namespace quadrel::md
