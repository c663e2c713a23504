#pragma once

#include "md/io/common/structure.hpp"
#include "md/io/xyz/header.hpp"

namespace quadrel::md {

/// ASE's unit of velocity, sqrt(eV / amu), in Å/ps.
inline constexpr double ase_velocity = 98.22694750253277;

/// The XYZ format has no unit of time: LAMMPS writes Å/fs or Å/ps, as its `units` are, and GPUMD Å/fs. So the unit is
/// told from the temperature that the velocities give, for which two of these differ by a factor of a million.
/// `frame` is in "md" units, and has been read as if in Å/ps. Its velocities are converted, with a note, if they were
/// not. `place` is that of the header.
void settle_velocity_unit(Structure& frame, const XyzHeader& header, const Place& place);

}  // namespace quadrel::md
