#pragma once

#include "md/io/amber/sections.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Makes a virtual site of each extra point of four- or five-site water, and drops the terms that only say where it
/// is. Water is known by its bonds, whatever its name. Any other extra point is refused.
void make_extra_points_sites(const AmberSection& type_names, Structure& structure);

}  // namespace quadrel::md
