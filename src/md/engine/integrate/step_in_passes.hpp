// The CPU version of the kernel `step_update_groups`. It takes the same step in
// three passes, which suit a CPU's caches; step_in_passes.cpu.cpp describes them.
#pragma once

#include "md/engine/integrate/update_group_step.kernel.h"

namespace quadrel::kernels {

void step_in_passes(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_FORCE_PARAMETERS, UPDATE_GROUP_PARAMETERS, uint parity);

}  // namespace quadrel::kernels
