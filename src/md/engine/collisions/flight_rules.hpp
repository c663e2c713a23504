#pragma once

#include "md/engine/collisions/paths.kernel.h"
#include "md/model/system.hpp"

namespace quadrel::md {

/// Those members that follow from the system alone.
kernels::FlightRules flight_rules_of(const System& system);

/// How much further than its cores a pair's wells may reach.
double reach_of_wells(const System& system);

}  // namespace quadrel::md
