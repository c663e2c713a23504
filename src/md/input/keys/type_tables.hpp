#pragma once

#include "base/setting.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Matches the run file's [[type]] tables to the structure's species, and enters what they say. Afterwards every atom
/// has a mass and a charge, and every species has a like pair in `structure.forces`. Diameters are empty if no
/// atom has one.
void apply_type_tables(const Setting& run_file, Structure& structure);

/// For placing spheres, which comes before the above. Null if there is none of this name.
const Setting* table_of_type(const Setting& run_file, const std::string& name);

}  // namespace quadrel::md
