// The changes that the caller of a `Simulation` makes between steps. Each is checked as a run file's value would be.
// They throw InputError, and then change nothing.
#pragma once

#include <string>

#include "md/input/run_spec.hpp"
#include "md/protocol/stepper.hpp"

namespace quadrel::md {

// These hold from the present step on, in every stage that has such a setting, and in place of any ramp. `spec` is the
// one that `stepper` was made from.
void set_temperature(double temperature, RunSpec& spec, Stepper& stepper);
void set_pressure(double pressure, RunSpec& spec, Stepper& stepper);
void set_stiffness(const std::string& restraint, double stiffness, RunSpec& spec, Stepper& stepper);

/// `vectors` must be those of the present box, scaled by one factor along each of x, y and z.
void set_box(const Tensor& vectors, Stepper& stepper);

}  // namespace quadrel::md
