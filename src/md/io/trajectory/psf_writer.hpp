#pragma once

#include <filesystem>

#include "md/model/system.hpp"

namespace quadrel::md {

/// Writes the topology that goes with a DCD or XTC file: names, charges, masses and bonds. It is NAMD's dialect of PSF,
/// whose fields are parted by blanks, so no number of atoms overflows a column.
void write_psf(const std::filesystem::path& path, const System& system);

}  // namespace quadrel::md
