#pragma once

#include <span>

#include "base/place.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// Spheres may overlap by this part of the distance at which they touch. A run leaves such overlaps by round-off.
inline constexpr double overlap_tolerance = 1e-9;

/// Throws InputError at `place` if a hard core is too large for the box, or if two overlap.
void check_cores(const System& system, std::span<const Vec3> positions, const Place& place);

/// Throws InputError at `place` if an atom is behind the wall or in it.
void check_clear_of(const Wall& wall, const System& system, std::span<const Vec3> positions, const Place& place);

/// A warning for a periodic system whose charges do not add up to zero, or else nothing.
std::string describe_net_charge(const System& system);

}  // namespace quadrel::md
