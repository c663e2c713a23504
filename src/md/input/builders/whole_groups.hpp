// Collective variables and a decoupled solute work on unwrapped positions, which follow the atoms through the periodic
// faces without a jump. So their groups need to be put together only once, in each state that comes from outside.
#pragma once

#include <span>
#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// Moves atoms by whole box vectors, so that each molecule with an atom in `group` is whole, and lies at its image that
/// is nearest to the middle of the group. The group's first molecule keeps its place.
void put_group_together(const Topology& topology, const Box& box, std::span<const std::uint32_t> group,
                        std::vector<Vec3>& positions);

/// The same for every group of the system's variables, and for its solute.
void put_groups_together(const System& system, const Box& box, std::vector<Vec3>& positions);

/// The same for the input, whose non-periodic terms keep their values.
void put_input_together(System& system, std::vector<Vec3>& positions);

}  // namespace quadrel::md
