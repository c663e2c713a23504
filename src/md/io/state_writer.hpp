#pragma once

#include <filesystem>

#include "md/io/trajectory/frame.hpp"

namespace quadrel::md {

/// Writes one state of a system in the format that the ending of `path` names: .xyz, .pdb, .gro or .rst7. `unwrapped`
/// has an engine's positions and velocities. Throws InputError for another ending, or one that does not suit the units.
void write_state(const std::filesystem::path& path, const System& system, Frame unwrapped);

}  // namespace quadrel::md
