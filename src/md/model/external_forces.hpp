#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "base/vec3.hpp"
#include "md/model/cores.hpp"

namespace quadrel::md {

inline constexpr std::size_t max_walls = 16;

/// The energy U(h) of an atom at the height h over a soft wall. md/physics/external/external_forces.kernel.h has the
/// formulas.
enum class WallShape {
    nine_three,  ///< a half space of Lennard-Jones matter
    twelve_six,  ///< the Lennard-Jones potential of the height
    steele,      ///< 10-4-3: a stack of Lennard-Jones planes
    harmonic,
};

/// As a run file has them, in the order of `WallShape`.
inline constexpr std::array wall_shape_names{"lennard-jones", "12-6", "10-4-3", "harmonic"};

/// A plane, parallel to every periodic vector of the box.
/// An atom's height over it is `dot(normal, position) - offset`.
struct Wall {
    Vec3 normal;  ///< of unit length, towards the atoms
    double offset = 0;

    /// Zero for a hard wall, which turns an atom back when its height equals its radius. A soft wall has the energy
    /// U(h) - U(cutoff), for h < cutoff.
    double epsilon = 0;
    double sigma = 0;
    double cutoff = 0;

    double restitution = 1;  ///< of a hard wall
    WallShape shape = WallShape::nine_three;

    Roughness roughness{};  ///< of a hard wall

    // A hard wall may shake: at the run's time t it stands amplitude sin(2 pi frequency t) further in.
    double amplitude = 0;
    double frequency = 0;

    double kt = 0;  ///< of a thermal wall, which sends atoms back with the velocities of that temperature; else zero

    [[nodiscard]] bool conserves_energy() const {
        return !is_hard() || (restitution == 1 && roughness.conserves_energy() && amplitude == 0 && kt == 0);
    }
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
