#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "md/model/box.hpp"
#include "md/model/force_field.hpp"

namespace quadrel::md {

/// Ewald's alpha: pairs get erfc(alpha r) / r, and the mesh the rest.
double ewald_splitting(const Coulomb& coulomb);

/// The screen of pair_rules.kernel.h, with the fewest terms that leave its error far below that of the cutoff.
std::vector<double> ewald_correction(const Coulomb& coulomb);

struct MeshSize {
    std::array<std::uint32_t, 3> points{};  ///< along each vector of the box
    int order = 0;                          ///< of the B-splines
};

/// Throws InputError if the mesh would have more than `most_mesh_points`.
MeshSize choose_mesh(const Coulomb& coulomb, const Box& box);

inline constexpr double most_mesh_points = 1 << 30;

}  // namespace quadrel::md
