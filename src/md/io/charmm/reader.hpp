#pragma once

#include <filesystem>

#include "md/io/common/companions.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// The system of a PSF under the `parameters` of `companions`. It has no positions and no box. Throws one InputError
/// with all the parameters that are missing.
Structure read_charmm_system(const std::filesystem::path& path, const Companions& companions);

/// The positions and labels of a coordinate card file (.crd), standard or extended.
Structure read_charmm_coordinates(const std::filesystem::path& path);

}  // namespace quadrel::md
