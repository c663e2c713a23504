// Measures of the shape of a set of atoms.
#pragma once

#include <span>

#include "base/vec3.hpp"

namespace quadrel::md {

/// The root mean square deviation of `positions` from `reference`, after the translation and the proper rotation that
/// make it least. All atoms count alike.
double least_rmsd(std::span<const Vec3> positions, std::span<const Vec3> reference);

/// The root of the mass-weighted mean square distance from the centre of mass. Some mass must be positive.
double radius_of_gyration(std::span<const Vec3> positions, std::span<const double> masses);

}  // namespace quadrel::md
