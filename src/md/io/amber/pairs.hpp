#pragma once

#include "md/io/amber/sections.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Adds the Lennard-Jones table, the exclusions and the 1-4 pairs. Needs the atoms' types and charges.
void read_amber_pairs(const AmberSections& sections, Structure& structure);

}  // namespace quadrel::md
