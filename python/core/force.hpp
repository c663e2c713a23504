#pragma once

#include "common.hpp"
#include "quadrel/input.hpp"

namespace quadrel::python {

/// A force whose `bind(device, atoms)` is Python's. That returns the array of positions, the array of forces, and a
/// function from the box to the energy and the virial. The arrays may be any library's, since DLPack tells their
/// addresses.
CustomForce custom_force(nb::callable bind, bool has_virial, bool conserves_momentum);

/// The same force, but Ctrl-C within it does not break a step off: `defer` gets the exception, and the function is
/// called again.
CustomForce deferring_interrupts(CustomForce force, std::function<void(std::exception_ptr)> defer);

}  // namespace quadrel::python
