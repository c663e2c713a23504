#pragma once

#include "md/output/checkpoint.hpp"
#include "md/output/results_folder.hpp"

namespace quadrel::md {

/// Adapts a checkpoint from a release that read the same LAMMPS files as a different system. Atoms that move in the
/// checkpoint and are frozen in `system` are stopped where they are, with a warning. Throws InputError if the spheres
/// have hard cores in the checkpoint and none in `system`, since only the user knows whether they are meant to.
void refit_checkpoint(Checkpoint& checkpoint, const System& system, const Log& log);

}  // namespace quadrel::md
