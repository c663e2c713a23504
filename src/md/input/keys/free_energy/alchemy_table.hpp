#pragma once

#include "base/setting.hpp"
#include "md/input/run_spec.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Makes the selections of [alchemy]: it gives `system` the solute, and the variables that its restraint acts on.
void select_solute(const Setting& table, const Hydrogens& hydrogens, Structure& structure, System& system);

/// Reads the rest of it into `spec`, whose system and state are complete but for that, and takes this replica's state.
void read_alchemy(const Setting& table, std::size_t replica, RunSpec& spec);

}  // namespace quadrel::md
