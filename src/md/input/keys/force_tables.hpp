#pragma once

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Overrides `structure.forces` by the run file's [forces] and [[pair]] tables, and mixes the pairs that are left.
/// Comes after `apply_type_tables`. Afterwards every pair of species is in `structure.forces`.
void apply_force_tables(const Setting& run_file, Structure& structure);

}  // namespace quadrel::md
