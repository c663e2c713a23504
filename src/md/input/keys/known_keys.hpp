#pragma once

#include "base/setting.hpp"
#include "md/model/units.hpp"

namespace quadrel::md {

/// Throws InputError at the first key that a run file may not have, suggesting what was meant.
void check_keys(const Setting& run_file);

/// From the key `units`, on which the meaning of all other numbers depends.
const Units& units_of(const Setting& run_file);

}  // namespace quadrel::md
