// The host's side of ramp.kernel.h.
#pragma once

#include <vector>

#include "md/model/dynamics.hpp"
#include "md/model/topology.hpp"
#include "md/physics/integrate/ramp.kernel.h"

namespace quadrel::md {

/// One of the ramps of `dynamics`, on the clock. `convert` takes its values to the unit that a kernel wants, and must
/// be linear.
kernels::StepRamp on_clock(Ramp ramp, const Dynamics& dynamics, const auto& convert) {
    if (!ramp.changes()) return {convert(ramp.to), convert(ramp.to), 0, 0};
    return {convert(ramp.from), convert(ramp.to), dynamics.updates.first_step, dynamics.ramp_steps};
}

/// The stiffness of each restraint set under `dynamics`.
inline std::vector<kernels::StepRamp> stiffness_ramps(const std::vector<RestraintSet>& sets, const Dynamics& dynamics) {
    std::vector<kernels::StepRamp> ramps;
    for (std::size_t set = 0; set < sets.size(); ++set) {
        const Ramp ramp = dynamics.stiffnesses[set].value_or(sets[set].stiffness);
        ramps.push_back(on_clock(ramp, dynamics, [](double stiffness) { return stiffness; }));
    }
    return ramps;
}

}  // namespace quadrel::md
