#pragma once

#include "md/model/system.hpp"

namespace quadrel::md {

/// A virtual site may lie exactly on an atom or on another site, as those of Martini's Go model do. The pair loops take
/// the product of two charges times 1 / r, which is no number at r = 0 even if a charge is zero. So this excludes such
/// a pair, if no force acts between the two anyway.
void exclude_coincident_sites(System& system);

}  // namespace quadrel::md
