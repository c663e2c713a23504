// What suits a system on a device, as far as that is known before the box is cut into tiles. The planner (plan.hpp)
// starts from this.
#pragma once

#include "md/engine/neighbour/plan.hpp"

namespace quadrel::md {

/// The skin and the sizes of tiles and cells that suit a kind of device. bench/tune.cpp measures the alternatives.
struct Preferences {
    double skin;           ///< in mean distances between atoms
    double tile_atoms;     ///< the most atoms in a tile
    double atoms_in_cube;  ///< a row of cells is about as thick as a cube that holds this many atoms
    double atoms_in_cell;  ///< sets a cell's length along the row
};

Preferences preferences_for(const PlanRequest& request);

/// The mean number of atoms in a sphere.
double atoms_within(double radius, double density);

/// Whether to use cluster lists. An i-cluster's list covers a larger sphere than one atom's would, and the extra shell
/// is a small part of the list only if many atoms are within the cutoff.
bool suits_cluster_lists(const PlanRequest& request);

/// Whether a system in mixed precision has enough atoms for two tiles of cluster lists on each compute unit.
bool fills_two_tiles(const PlanRequest& request);

}  // namespace quadrel::md
