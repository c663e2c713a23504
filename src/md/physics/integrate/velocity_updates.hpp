// The host's side of velocity_updates.kernel.h: the parameters that it takes.
#pragma once

#include "md/model/dynamics.hpp"
#include "md/model/system.hpp"
#include "md/physics/integrate/velocity_updates.kernel.h"

namespace quadrel::md {

/// The parameters that depend on the system alone, with no updates. `with_dynamics` fills in the rest.
kernels::VelocityUpdateParams velocity_updates_at_rest(const System& system);
kernels::VelocityUpdateParams with_dynamics(kernels::VelocityUpdateParams params, const Dynamics& dynamics,
                                            const Units& units);

}  // namespace quadrel::md
