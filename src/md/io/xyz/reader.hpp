#pragma once

#include <filesystem>

#include "md/io/common/structure.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

/// Reads a plain or extended XYZ file; of several frames, the last. Under `md_units` it is in Å, with velocities as
/// `settle_velocity_unit` finds them. Atoms are in the order of their column `id`, if there is one.
Structure read_xyz(const std::filesystem::path& path, const Units& units);

/// The same for a file that gives only coordinates, where columns that would change the forces do no harm.
Structure read_xyz_frame(const std::filesystem::path& path, const Units& units);

}  // namespace quadrel::md
