#pragma once

#include "md/output/checkpoint.hpp"
#include "md/output/results_folder.hpp"

namespace quadrel::md {

/// The release that wrote a checkpoint may have read the same LAMMPS files as another system. Atoms that moved then and
/// are frozen here are stopped where they are, with a warning. Throws InputError if spheres had cores then and have
/// none here, since only the user knows whether they were meant to.
void refit_checkpoint(Checkpoint& checkpoint, const System& system, const Log& log);

}  // namespace quadrel::md
