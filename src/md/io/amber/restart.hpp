#pragma once

#include <filesystem>

#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Velocities in a restart are in angstroms per Amber's unit of time.
inline constexpr double amber_times_per_picosecond = 20.455;

// These give positions, and perhaps velocities and a box, in md units. They have no species.

/// An inpcrd or rst7 file in text.
Structure read_amber_restart(const std::filesystem::path& path);

/// The same in NetCDF.
Structure read_netcdf_restart(const std::filesystem::path& path);

}  // namespace quadrel::md
