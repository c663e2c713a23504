#pragma once

#include "md/engine/forces/grains/grains.kernel.h"

namespace quadrel::kernels {

/// The CPU's version of `step_grains`.
void step_grains_in_batches(ATOM_PARAMETERS, GRAIN_PARAMETERS, double* term_forces, uint parity);

}  // namespace quadrel::kernels
