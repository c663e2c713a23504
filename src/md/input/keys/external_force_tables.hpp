#pragma once

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"
#include "md/model/external_forces.hpp"

namespace quadrel::md {

/// The run file's [[wall]] tables, in order. Of the structure, only the box and the dimensions are used. A granular
/// wall counts as a hard one here, which keeps new spheres clear of it.
std::vector<Wall> read_walls(const Setting& run_file, const Structure& structure);

/// The walls and the [field] table, for a structure that has its charges, with those of its file. Adds the run
/// file's walls to its `walls` or its grains, and may add notes.
ExternalForces read_external_forces(const Setting& run_file, Structure& structure);

/// The height over a wall from which an atom feels no push.
double resting_height(const Wall& wall, double radius);

}  // namespace quadrel::md
