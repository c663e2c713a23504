#pragma once

#include <filesystem>
#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// Whether there are molecules or names for a PDB file to hold.
inline bool suits_pdb(const System& system) {
    return !system.topology.empty() || !system.labels.atoms.empty();
}

/// Writes the names of atoms, residues and chains, with one `ViewerFrame`. Every field keeps to its columns: names are
/// cut, serial and residue numbers wrap round, and large coordinates lose decimals.
void write_pdb(const std::filesystem::path& path, const System& system, const Box& box, std::vector<Vec3> positions);

}  // namespace quadrel::md
