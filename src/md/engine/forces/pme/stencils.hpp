// The CPU versions of the kernels in stencils.gpu.h, which spread PME's charges and gather its forces. The CPU adds
// charges straight to `values`, and does not use the fixed-point `charge_sums`.
#pragma once

#include "md/engine/forces/pme/mesh.kernel.h"

namespace quadrel::kernels {

// `splines` and the values on the mesh are doubles if `Mesh::is_double` says so.
void spread_charges(ATOM_PARAMETERS, Mesh mesh, const float* splines, uint64* charge_sums, float* values, uint* gate,
                    uint parity);
void gather_forces(ATOM_PARAMETERS, Mesh mesh, const float* splines, const float* potential, double* mesh_forces,
                   uint parity);

}  // namespace quadrel::kernels
