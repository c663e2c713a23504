// The generalised Born models that a run file can ask for, from the radii of a prmtop.
#pragma once

#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// Amber's igb = 5 (Onufriev, Bashford and Case, Proteins 55, 383).
ImplicitSolvent make_obc2(const Structure& structure);

/// Amber's igb = 8 (Nguyen, Roe and Simmerling, J. Chem. Theory Comput. 9, 2020; for nucleic acids 11, 3714). Throws
/// InputError for a radius beyond its table of necks.
ImplicitSolvent make_gbn2(const Structure& structure);

}  // namespace quadrel::md
