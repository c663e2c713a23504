#pragma once

#include "md/engine/neighbour/distributed_positions.hpp"
#include "md/model/snapshot.hpp"

namespace quadrel::md {

/// Chooses the torus that the cells cover (see neighbour/grid.kernel.h): one that holds the atoms with little empty
/// space, and is at least `list_radius` wide along each axis. A periodic box must be at least that wide too. Every rank
/// must call this. Throws InputError if an atom is so far from the origin that its image count could overflow.
Torus fit_torus(const Box& box, const DistributedPositions& all_positions, double list_radius);

}  // namespace quadrel::md
