// The reference's side of md/model/alchemy.hpp.
#pragma once

#include <vector>

#include "md/reference/evaluation.hpp"

namespace quadrel::md {

/// Adds what the ordinary forces of `with_solute_apart` leave out: the soft core, and the rest of the Coulomb energy
/// within the solute.
void add_solute_forces(const System& system, const std::vector<Vec3>& positions, Evaluation& total);

/// The values of the observer of the alchemy. It finds A and B from the whole system's energy at three couplings, and
/// so shares nothing with the way that a device engine parts them.
std::vector<double> observe_solute(const System& system, const MapTable& maps, const std::vector<Vec3>& positions);

}  // namespace quadrel::md
