#pragma once

#include <vector>

#include "base/setting.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/companions.hpp"
#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// A set for each [[restraint]] that has a name, in their order.
std::vector<RestraintSet> read_restraint_sets(const Setting& run_file);

/// Adds the restraints of every [[restraint]], and their sets, to a structure that has its masses.
void apply_restraint_tables(const Setting& run_file, const Hydrogens& hydrogens, Structure& structure);

/// The tables that take their restraints from a GROMACS topology.
std::vector<DefinedRestraints> read_defined_restraints(const Setting& run_file);

}  // namespace quadrel::md
