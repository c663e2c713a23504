#pragma once

#include <filesystem>

#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Reads an Amber topology, or one that chamber made from CHARMM's files, into md units. It has no positions.
Structure read_amber_prmtop(const std::filesystem::path& path);

}  // namespace quadrel::md
