#pragma once

#include "base/setting.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Adds or removes constraints as `constraints` in [system] says, and drops the bonds and angles that they replace.
void choose_constraints(const Setting& system, const Hydrogens& hydrogens, Structure& structure);

}  // namespace quadrel::md
