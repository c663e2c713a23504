#pragma once

#include <filesystem>

#include "md/io/trajectory/frame.hpp"

namespace quadrel::md {

/// Whether there are molecules or names for a PDB file to hold.
inline bool suits_pdb(const System& system) {
    return !system.topology.empty() || !system.labels.atoms.empty();
}

/// Writes the names of atoms, residues and chains, with a frame from a `FrameMaker`. Every field keeps to its columns:
/// names are cut, serial and residue numbers wrap round, and large coordinates lose decimals.
void write_pdb(const std::filesystem::path& path, const System& system, const PiecewiseFrame& frame);

}  // namespace quadrel::md
