// The CPU's forms of the kernels in stencils.gpu.h. They add straight to `values`, and have no tallies.
#pragma once

#include "md/engine/forces/pme/mesh.kernel.h"

namespace quadrel::kernels {

// `splines` and the values on the mesh are doubles if `Mesh::is_double` says so.
void spread_charges(ATOM_PARAMETERS, Mesh mesh, const float* splines, uint64* charge_sums, float* values, uint* gate,
                    uint parity);
void gather_forces(ATOM_PARAMETERS, Mesh mesh, const float* splines, const float* potential, double* forces,
                   uint parity);

}  // namespace quadrel::kernels
