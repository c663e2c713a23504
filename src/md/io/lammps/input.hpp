#pragma once

#include <filesystem>

#include "md/io/common/structure.hpp"
#include "md/io/lammps/protocol.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

/// Reads a LAMMPS input for the system that it sets up: its data file, masses, forces, constraints, frozen atoms and
/// first velocities. Commands about running and output are listed in the notes, and go into `protocol` if that is not
/// null. Any other that would change the system is refused by name.
Structure read_lammps_input(const std::filesystem::path& path, const Units& units, LammpsProtocol* protocol = nullptr);

/// Those that a run file needs for this input.
Units run_units_of_lammps_input(const std::filesystem::path& path);

}  // namespace quadrel::md
