#pragma once

#include <filesystem>

#include "base/setting.hpp"
#include "md/io/common/companions.hpp"
#include "md/io/common/structure.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

enum class FileFormat {
    xyz,
    lammps_data,
    lammps_input,
    amber_prmtop,
    amber_restart,
    netcdf,
    openmm_xml,
    pdb,
    gromacs_topology,
    gro,
    psf,
    charmm_coordinates
};

/// Judges by content, since the same endings serve for several formats. Refuses other known formats by name.
FileFormat identify_format(const std::filesystem::path& path);

/// The same, unless the user has `stated` the format.
FileFormat identify_format(const std::filesystem::path& path, const Setting* stated);

/// Reads what a run file names as `file`. A topology or an OpenMM System has no positions.
Structure read_structure(const std::filesystem::path& path, FileFormat format, const Units& units,
                         const Companions& companions = {});

/// Reads what a run file names as `coordinates`. It has positions; only an XYZ file has types as well.
Structure read_frame(const std::filesystem::path& path, FileFormat format, const Units& units);

}  // namespace quadrel::md
