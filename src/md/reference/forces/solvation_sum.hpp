#pragma once

#include "md/reference/evaluation.hpp"

namespace quadrel::md {

/// Adds the forces, the virial and the two energies of the system's implicit solvent.
void add_solvation(const System& system, const std::vector<Vec3>& positions, Evaluation& total);

}  // namespace quadrel::md
