#pragma once

#include <span>
#include <vector>

#include "md/model/axes.hpp"
#include "md/physics/ewald/ewald.hpp"

namespace quadrel::md {

/// The other meshes that the next plan may choose, if this one was made for the box `planned`, and a barostat scales
/// each of these groups of axes by a factor of its own.
std::vector<MeshSize> next_meshes(const Coulomb& coulomb, const Box& planned, std::span<const Axes> coupled);

}  // namespace quadrel::md
