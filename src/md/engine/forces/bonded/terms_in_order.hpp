// The CPU's forms of work_out_terms and sum_slots in a step, for a rank that has all the atoms.
#pragma once

#include "md/engine/forces/bonded/terms.kernel.h"

namespace quadrel::kernels {

void work_out_in_order(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_PARAMETERS, uint term_count, const uint* chosen,
                       uint parity);
void sum_in_order(ATOM_PARAMETERS, MOLECULE_PARAMETERS, const Vec3* slots, const uint* slot_starts, uint parity);

}  // namespace quadrel::kernels
