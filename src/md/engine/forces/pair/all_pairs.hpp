#pragma once

#include <memory>

#include "md/engine/core/device_atoms.hpp"
#include "md/engine/forces/pair/pair_method.hpp"
#include "md/engine/neighbour/exclusions.hpp"

namespace quadrel::md {

/// The source and the defines of the program in all_pairs.kernel.h.
device::Source all_pairs_source();

/// Makes the pair method that has no neighbour lists: every atom visits every other, for O(N^2) work in each step. The
/// engine uses it when there is no TilePlan, and a box, collisions or several ranks rule out the staged loop. With no
/// pair force at all it skips the loop over pairs. `atoms` and `exclusions` must outlive the result.
std::unique_ptr<PairMethod> make_all_pairs(const DeviceAtoms& atoms, const Exclusions& exclusions,
                                           const ForceField& force_field);

}  // namespace quadrel::md
