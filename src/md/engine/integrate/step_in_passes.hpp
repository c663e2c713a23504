// The CPU's form of step_clusters, for a rank that has all the atoms.
#pragma once

#include "md/engine/integrate/update_group_step.kernel.h"

namespace quadrel::kernels {

void step_in_passes(ATOM_PARAMETERS, MOLECULE_PARAMETERS, MOVER_PARAMETERS, const uint* cluster_led_by, Motion motion,
                    uint turn);

}  // namespace quadrel::kernels
