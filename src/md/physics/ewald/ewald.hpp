// The parameters of the Ewald sum that follow from a cutoff and a tolerance: the splitting parameter, the polynomial
// that the pair kernels use for the real-space part, and the size of PME's mesh.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "md/model/box.hpp"
#include "md/model/force_field.hpp"

namespace quadrel::md {

/// Ewald's splitting parameter alpha, in inverse length, such that exp(-(alpha cutoff)^2) is the tolerance. Pairs
/// interact by erfc(alpha r) / r, and the mesh gives the rest of 1 / r.
double ewald_splitting(const Coulomb& coulomb);

/// The Ewald correction polynomial G of physics/pair/pair_rules.kernel.h, as coefficients by rising power of u = 2 (r /
/// cutoff)^2 - 1. It is a Chebyshev fit to the force over r of erf(alpha r) / r. It has SHORT_CORRECTION terms if that
/// leaves its error far below the error of the cutoff, and otherwise LONG_CORRECTION.
std::vector<double> ewald_correction(const Coulomb& coulomb);

struct MeshSize {
    std::array<std::uint32_t, 3> points{};  ///< along each vector of the box
    int order = 0;                          ///< of the B-splines
};

/// The mesh and the order of B-splines that meet the tolerance in this box. The number of points along each axis is
/// even, at least 8, and has no prime factor above 7. Throws InputError if the mesh would have more than
/// `most_mesh_points`.
MeshSize choose_mesh(const Coulomb& coulomb, const Box& box);

inline constexpr double most_mesh_points = 1 << 30;

}  // namespace quadrel::md
