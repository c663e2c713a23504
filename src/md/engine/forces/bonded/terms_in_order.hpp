// The CPU versions of work_out_terms and sum_slots in terms.kernel.h. They serve only steps, and
// measurements use the general kernels.
#pragma once

#include "md/engine/forces/bonded/terms.kernel.h"

namespace quadrel::kernels {

void work_out_in_order(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_PARAMETERS, SELECTION_PARAMETERS, uint term_count,
                       uint parity);
void sum_in_order(ATOM_PARAMETERS, MOLECULE_PARAMETERS, const Vec3* slots, const uint* slot_starts,
                  double* bonded_forces, uint parity);

}  // namespace quadrel::kernels
