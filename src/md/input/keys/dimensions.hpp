#pragma once

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// What `dimensions` in [system] says, or else 3.
int read_dimensions(const Setting& system);

/// Enters `dimensions` from [system]. With two, checks that the structure is flat, and gives it the box of a plane.
void apply_dimensions(const Setting& system, Structure& structure);

/// Enters `periodic` from [system], for a structure that has its dimensions.
void apply_periodicity(const Setting& system, Structure& structure);

/// Throws InputError at `place` if any has a z. `what` names one of them.
void require_flat(const std::vector<Vec3>& vectors, std::string_view what, const Place& place);

}  // namespace quadrel::md
