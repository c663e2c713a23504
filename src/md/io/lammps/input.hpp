#pragma once

#include <filesystem>
#include <span>

#include "md/io/common/companions.hpp"
#include "md/io/common/structure.hpp"
#include "md/io/lammps/protocol.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

using GivenVariables = std::span<const Stated<GivenVariable>>;

/// Reads a LAMMPS input for the system that it sets up: its atoms, masses, forces, constraints, frozen atoms and first
/// velocities. Commands about running and output are listed in the notes, and go into `protocol` if that is not null.
/// Any others that would change the system are refused by name, all in one InputError.
Structure read_lammps_input(const std::filesystem::path& path, const Units& units, GivenVariables variables = {},
                            LammpsProtocol* protocol = nullptr);

/// Those that suit a run file for this input.
Units run_units_of_lammps_input(const std::filesystem::path& path, GivenVariables variables);

}  // namespace quadrel::md
