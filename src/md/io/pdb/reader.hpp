#pragma once

#include <filesystem>
#include <string_view>

#include "md/io/common/structure.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

/// Whether the line starts as an ATOM or HETATM record does.
bool is_pdb_atom(std::string_view line);

/// The positions, labels and box of the first model, in the file's order. It has no species, and an atom's element
/// is zero unless the file states it.
Structure read_pdb_frame(const std::filesystem::path& path, const Units& units);

/// The same as a system of its own, with a species for each element. Throws InputError if the file leaves atoms to
/// symmetry, or has partial charges.
Structure read_pdb(const std::filesystem::path& path, const Units& units);

}  // namespace quadrel::md
