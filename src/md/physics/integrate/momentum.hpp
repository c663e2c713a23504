// Which parts of the total momentum a system keeps. Forces between atoms never change it.
#pragma once

#include "md/model/system.hpp"
#include "md/physics/integrate/directions.hpp"

namespace quadrel::md {

/// Where nothing holds the centre of mass back, so that a motion of the whole is no heat: along every wall, since
/// walls are smooth. Restraints and frozen atoms leave none.
Directions free_directions(const System& system);

/// Those of the free directions in which no field drives the centre of mass either.
Directions conserved_directions(const System& system);

}  // namespace quadrel::md
