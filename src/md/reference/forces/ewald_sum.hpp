#pragma once

#include <vector>

#include "md/reference/evaluation.hpp"

namespace quadrel::md {

/// The Coulomb energy of a periodic box by Ewald's own sum, with tin-foil boundaries and a neutralising background.
/// An excluded pair loses its nearest image. It is good to about 1e-9, whatever the force field's cutoff and tolerance.
void add_ewald_sum(const System& system, const std::vector<Vec3>& positions, Evaluation& total);

}  // namespace quadrel::md
