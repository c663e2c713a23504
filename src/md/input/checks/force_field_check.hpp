#pragma once

#include "md/io/common/structure.hpp"
#include "md/model/system.hpp"

namespace quadrel::md {

/// The force field of a structure in which every pair is stated, checked against itself and against the box.
/// A fault is reported where the setting was stated, or at `fallback` if the fault is that it was not.
/// Formulas and tables become splines here, which may add to `structure.notes`.
ForceField checked_force_field(Structure& structure, const Units& units, const Place& fallback);

}  // namespace quadrel::md
