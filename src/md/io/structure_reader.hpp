#pragma once

#include <filesystem>

#include "md/io/common/structure.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

enum class FileFormat { xyz, lammps_data, lammps_input, amber_prmtop, amber_restart, netcdf, openmm_xml, pdb };

/// Judges by content, since the same endings serve for several formats. Refuses other known formats by name.
FileFormat identify_format(const std::filesystem::path& path);

/// Reads what a run file names as `file`. An Amber topology or an OpenMM System has no positions.
Structure read_structure(const std::filesystem::path& path, const Units& units);

/// Reads what a run file names as `coordinates`. It has positions; only an XYZ file has types as well.
Structure read_frame(const std::filesystem::path& path, FileFormat format, const Units& units);

}  // namespace quadrel::md
