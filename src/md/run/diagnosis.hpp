// Explains forces that are too large, by naming the atoms and the force term: clashes before the first step, and a
// blow-up after it has happened.
#pragma once

#include <string>

#include "md/physics/integrate/integrator.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

/// Looks for forces too strong for the first time step. The stepper must have begun. Warns of strong forces, and throws
/// InputError for hopeless ones.
void check_for_clashes(const RunSpec& spec, Stepper& stepper, const Log& log);

/// Lines for the user that name the force term at fault and the likely cure. The stepper must be at the step of the
/// blow-up: see `Stepper::approach`.
std::string diagnose(const BlowUp& blow_up, const RunSpec& spec, Stepper& stepper);

}  // namespace quadrel::md
