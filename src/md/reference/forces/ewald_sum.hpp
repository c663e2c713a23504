#pragma once

#include <vector>

#include "md/reference/evaluation.hpp"

namespace quadrel::md {

/// Adds the Coulomb forces, energy and virial of a periodic box to `total`, by a plain Ewald sum with no mesh, with
/// tin-foil boundaries and a neutralising background. An excluded pair loses the interaction of its nearest image only.
/// The sum is good to about 1e-9, whatever the force field's cutoff and tolerance, and so serves to check PME.
void add_ewald_sum(const System& system, const std::vector<Vec3>& positions, Evaluation& total);

}  // namespace quadrel::md
