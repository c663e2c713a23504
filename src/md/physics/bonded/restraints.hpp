// How position restraints follow a barostat in NPT. Scaling their reference positions with the box would squeeze
// whatever they hold. So the reference positions of one molecule or complex move as a rigid body, whose centre follows
// the box.
#pragma once

#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// Finds the rigid bodies, and sets each restraint's `arm`: the part of its reference position that does not scale with
/// the box. The reference positions and the `positions` of all atoms are given for `box`.
///
/// Restrained molecules that are in contact are one body. If they reach round the periodic box, as a membrane does,
/// they must follow the box in those directions, and are rigid only in the others. Each molecule then keeps its own
/// shape as far as its bonds allow, and so does a complex of macromolecules among them.
void find_rigid_bodies(const System& system, const Box& box, std::vector<Vec3> positions,
                       std::vector<Restraint>& restraints);

/// Moves the reference positions from one box to another: the centre of each body keeps its fractional coordinates, and
/// each arm stays as it is.
void follow_box(const Box& from, const Box& to, std::vector<Restraint>& restraints);

}  // namespace quadrel::md
