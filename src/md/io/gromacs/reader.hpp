#pragma once

#include <filesystem>

#include "md/io/common/companions.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// The system that grompp would make of a topology and the .mdp among `companions`. It has no positions and no box.
/// Throws one InputError with all that is wrong in these files.
Structure read_gromacs_topology(const std::filesystem::path& path, const Companions& companions);

/// Positions, velocities, labels and the box of the first frame.
Structure read_gro(const std::filesystem::path& path);

/// The groups of an index file (.ndx), for a system of so many atoms.
std::vector<IndexGroup> read_index_groups(const std::filesystem::path& path, std::size_t atoms);

}  // namespace quadrel::md
