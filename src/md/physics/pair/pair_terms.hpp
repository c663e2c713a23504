// Turns a ForceField into the parameters that the kernels of pair_potential.kernel.h take.
#pragma once

#include "md/model/system.hpp"
#include "md/physics/pair/reaction_field.kernel.h"
#include "md/physics/pair/scalar_pair_potential.kernel.h"

namespace quadrel::md {

/// The row of the pair table for one pair of atom types. It is all zero if the pair does not act.
kernels::LennardJonesTerms lennard_jones_terms(const ForceField& force_field, const LennardJones& pair);

/// The pair table. It has a row for every pair of types, in the order of `ForceField::pairs`, and then the rows of the
/// splines, as pair_spline.kernel.h lays them out.
std::vector<kernels::LennardJonesTerms> lennard_jones_table(const ForceField& force_field);

/// The parameters that all pairs share: the shift or switch, and the treatment of charges.
kernels::PairRules pair_rules(const ForceField& force_field);

/// The constants of the reaction field for two unit charges, without Coulomb's constant.
kernels::ReactionField reaction_field_of(const Coulomb& coulomb);

}  // namespace quadrel::md
