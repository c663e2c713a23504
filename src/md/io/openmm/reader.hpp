#pragma once

#include <filesystem>
#include <vector>

#include "md/io/common/structure.hpp"

namespace quadrel::md {

// What OpenMM's XmlSerializer writes. Its units are md's.

/// It has no positions, and a box only if a force is periodic. Its global parameters, and its barostat's pressure and
/// temperature, have the values of the last of the `states` that has them, or else their defaults.
Structure read_openmm_system(const std::filesystem::path& path, const std::vector<std::filesystem::path>& states = {});

/// Positions, a box and perhaps velocities. It has no species.
Structure read_openmm_state(const std::filesystem::path& path);

}  // namespace quadrel::md
