#pragma once

#include <string>

#include "md/physics/integrate/integrator.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// Looks for forces that the first steps cannot take, once the stepper has begun. Warns of strong ones, and throws
/// InputError for hopeless ones.
void check_for_clashes(const RunSpec& spec, Stepper& stepper, const Log& log);

/// Lines that name the force term at fault and the likely cure. The stepper is at the step of the blow-up.
std::string diagnose(const BlowUp& blow_up, const RunSpec& spec, Stepper& stepper);

}  // namespace quadrel::md
