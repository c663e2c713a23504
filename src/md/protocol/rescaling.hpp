// The stochastic velocity-rescaling thermostat (v-rescale in GROMACS). `Stepper::rescale` applies it between steps.
#pragma once

#include <cstdint>

#include "md/protocol/schedule.hpp"

namespace quadrel::md {

/// The steps between two rescalings: a fifth of the thermostat's time constant, but at most 100, and limited by
/// `ScheduledStage::fitted`. Zero if the stage has no rescaling thermostat.
std::int64_t rescaling_interval(const ScheduledStage& scheduled);

/// Stochastic velocity rescaling (Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007)), for one interval
/// of `scheduled`. It draws the kinetic energy from the exact solution of its diffusion, so the canonical distribution
/// stays as it is however long the interval. Returns the factor for the velocities at `step`, whose thermal motion has
/// the energy `kinetic`, which must be positive.
double rescaling_factor(const ScheduledStage& scheduled, std::int64_t step, double kinetic, double boltzmann,
                        double degrees_of_freedom);

}  // namespace quadrel::md
