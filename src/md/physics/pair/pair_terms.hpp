#pragma once

#include "md/model/system.hpp"
#include "md/physics/pair/scalar_pair_potential.kernel.h"

namespace quadrel::md {

kernels::LennardJonesTerms lennard_jones_terms(const ForceField& force_field, const LennardJones& pair);

/// For every pair of types, as `ForceField::pairs`, and then the splines, as pair_spline.kernel.h lays them out.
std::vector<kernels::LennardJonesTerms> lennard_jones_table(const ForceField& force_field);

kernels::PairRules pair_rules(const ForceField& force_field);

}  // namespace quadrel::md
