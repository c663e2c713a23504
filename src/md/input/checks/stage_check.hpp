#pragma once

#include "base/problems.hpp"
#include "base/setting.hpp"
#include "md/input/run_spec.hpp"

namespace quadrel::md {

/// Throws InputError if the box of this system cannot be scaled. `means` is what would do so, such as "a barostat".
void check_box_can_change(const Place& place, const std::string& means, const System& system);

/// Refuses a stage that the system cannot take, and adds a note for each whose time step looks too long.
void check_stages(const Setting& run_file, RunSpec& spec, Problems& problems);

}  // namespace quadrel::md
