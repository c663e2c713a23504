#pragma once

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"
#include "md/model/external_forces.hpp"

namespace quadrel::md {

/// What the run file's [collisions] table gives, or else 1.
double read_restitution(const Setting& run_file);

/// The run file's [[wall]] tables, in order. Of the structure, only the box and the dimensions are used.
std::vector<Wall> read_walls(const Setting& run_file, const Structure& structure);

/// The walls and the [field] table, for a structure that has its charges. May add notes to it.
ExternalForces read_external_forces(const Setting& run_file, Structure& structure);

/// The height over a wall from which an atom feels no push.
double resting_height(const Wall& wall, double radius);

}  // namespace quadrel::md
