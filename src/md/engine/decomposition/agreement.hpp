// What the ranks of a split system must have in common. For one rank alone, these change nothing.
#pragma once

#include "device/device.hpp"
#include "md/engine/core/atoms.kernel.h"
#include "md/engine/neighbour/distributed_positions.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// What any rank has reported holds for all. With `is_turning`, the clock has moved from step[0] to step[1].
kernels::StepControl agree_on(comm::Communicator& communicator, kernels::StepControl control, bool is_turning);

/// The devices of all ranks as one, for a plan that suits each.
device::Traits common_traits(comm::Communicator& communicator, device::Traits own);

/// Throws InputError, with the number that would do, if domains would be narrower than the range of the forces.
void require_room_for_ranks(const System& system, const DistributedPositions& all_positions);

}  // namespace quadrel::md
