#pragma once

#include "base/setting.hpp"
#include "md/input/selection/hydrogens.hpp"
#include "md/io/common/structure.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// Applies `constraints`, `hydrogen_mass` and `frozen` of [system], and every [[restraint]], to a structure that has
/// its masses.
void apply_molecule_tables(const Setting& run_file, const Hydrogens& hydrogens, Structure& structure);

/// Gives the restraints of a finished system their rigid bodies; see bonded/restraints.hpp. It was made from
/// `structure`.
void make_restraints_rigid(const Structure& structure, const std::vector<Vec3>& positions, System& system);

}  // namespace quadrel::md
