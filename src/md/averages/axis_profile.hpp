#pragma once

#include "md/averages/average.hpp"

namespace quadrel::md {

/// The density, the flow and the temperature in slabs across one of the box's axes. `system` needs a box.
std::unique_ptr<Average> make_axis_profile(const System& system, const ProfileRequest& request);

}  // namespace quadrel::md
