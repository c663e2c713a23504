// The host's side of velocity_updates.kernel.h: the parameters that it takes.
#pragma once

#include "md/physics/integrate/momentum.hpp"
#include "md/physics/integrate/velocity_updates.kernel.h"

namespace quadrel::md {

kernels::VelocityUpdateParams velocity_update_params(const MomentumBalance& balance, const Dynamics& dynamics,
                                                     const Units& units);

}  // namespace quadrel::md
