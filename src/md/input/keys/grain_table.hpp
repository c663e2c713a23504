#pragma once

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Takes in [grains], whose keys replace those of the system's file.
void apply_grain_table(const Setting& run_file, Structure& structure);

/// Makes the diameters of `structure` those of its grains, if it has any, so that they are no hard cores. Its masses
/// must be settled.
std::optional<Grains> take_grains(Structure& structure);

/// Throws InputError for a system that does not go with its grains.
void check_grains(const System& system, std::span<const Vec3> positions, const Place& place);

}  // namespace quadrel::md
