#pragma once

#include "md/averages/average.hpp"

namespace quadrel::md {

/// The shear viscosity from the fluctuations of the stress at equilibrium, against the time up to which their
/// correlation is followed. `system` must be periodic.
std::unique_ptr<Average> make_viscosity(const System& system);

}  // namespace quadrel::md
