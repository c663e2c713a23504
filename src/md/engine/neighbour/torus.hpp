#pragma once

#include "md/engine/neighbour/distributed_positions.hpp"
#include "md/model/snapshot.hpp"

namespace quadrel::md {

/// A torus that holds the atoms with little room to spare, and is at least `reach` wide. A periodic box must be so too.
/// Throws InputError if an atom is too far out for its image to be counted.
Torus fit_torus(const Box& box, const DistributedPositions& all_positions, double reach);

}  // namespace quadrel::md
