#pragma once

#include "base/setting.hpp"

namespace quadrel::md {

/// Throws InputError at the first key that a run file may not have, suggesting what was meant.
void check_keys(const Setting& run_file);

}  // namespace quadrel::md
