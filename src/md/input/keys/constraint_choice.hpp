#pragma once

#include "base/setting.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Adds or removes constraints as `constraints` in [system] says, and drops the bonds and angles that they replace.
void choose_constraints(const Setting& system, const Hydrogens& hydrogens, Structure& structure);

/// "none", "h-bonds" or "all-bonds".
std::string read_constraint_choice(const Setting& choice);

}  // namespace quadrel::md
