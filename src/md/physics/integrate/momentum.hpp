// Which components of the total momentum a system conserves. Forces between atoms never change it; walls, fields,
// position restraints and frozen atoms do.
#pragma once

#include "md/model/system.hpp"
#include "md/physics/integrate/directions.hpp"

namespace quadrel::md {

/// The directions in which nothing holds the centre of mass back, so that centre-of-mass motion along them is not heat.
/// They are parallel to every wall, since walls are smooth. A system that `is_held` has none.
Directions free_directions(const System& system);

/// Those of the free directions in which no field drives the centre of mass either.
Directions conserved_directions(const System& system);

}  // namespace quadrel::md
