#pragma once

#include <vector>

#include "md/reference/evaluation.hpp"

namespace quadrel::md {

/// Adds the forces, energies and virial of the topology's bonded terms, scaled 1-4 pairs and restraints to
/// `total`. Weighted pairs use the force field's pair potential, and are left to `add_pairs`.
void add_bonded_terms(const System& system, const MapTable& maps, const std::vector<Vec3>& positions,
                      Evaluation& total);

}  // namespace quadrel::md
