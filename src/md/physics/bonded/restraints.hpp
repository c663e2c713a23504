// How position restraints follow a barostat. Scaling their positions with the box would squeeze whatever they hold.
// So those of one molecule or complex move as a rigid body, whose centre follows the box.
#pragma once

#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// Finds the bodies, and sets each restraint's `arm`. The restraints and the `positions` of all atoms are in `box`.
///
/// Restrained molecules that are in contact are one body. If they reach round the box, as a membrane does, they must
/// follow it in those directions, and are rigid only in the others. Each molecule then keeps its own shape as far as
/// its bonds allow, and so does a complex of macromolecules among them.
void find_rigid_bodies(const System& system, const Box& box, std::vector<Vec3> positions,
                       std::vector<Restraint>& restraints);

/// Takes the restraints from one box to another.
void follow_box(const Box& from, const Box& to, std::vector<Restraint>& restraints);

}  // namespace quadrel::md
