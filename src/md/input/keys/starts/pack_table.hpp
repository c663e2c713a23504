#pragma once

#include <cstdint>

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// The spheres that `pack` in [system] asks for, all at the origin of a periodic box of the right volume.
Structure unplaced_spheres(const Setting& pack, const Setting& run_file, int dimensions);

/// Gives those spheres random positions, clear of each other and of the run file's walls.
void place_spheres(const Setting& pack, const Setting& run_file, std::uint64_t seed, Structure& structure);

}  // namespace quadrel::md
