#pragma once

#include <memory>

#include "md/engine/core/fixed_point_forces.hpp"
#include "md/engine/core/pair_arithmetic.hpp"
#include "md/engine/forces/pair/pair_method.hpp"

namespace quadrel::md {

/// The source and the defines of the GPU program for the force field's pair forces under this plan.
device::Source list_forces_source(const TilePlan& plan, const PairArithmetic& arithmetic);

/// Makes the pair method that walks neighbour lists. Its kernels depend on the device and the plan:
///
/// - atom_list_forces.gpu.h: a full list for each atom, the usual kind on a GPU;
/// - atom_list_table_step.gpu.h: the steps over those lists, if the force field has a force table;
/// - cluster_list_forces.gpu.h: a half or full list for each i-cluster, for dense molecular systems on a GPU;
/// - cpu_list_forces.hpp: half lists of SIMD clusters, on the CPU.
///
/// `lists` must outlive the result. `fixed_point` takes the j-forces of a GPU's half lists, and is otherwise empty.
std::unique_ptr<PairMethod> make_list_forces(const NeighbourLists& lists, const ForceField& force_field,
                                             const PairArithmetic& arithmetic,
                                             const FixedPointForceBuffer& fixed_point);

}  // namespace quadrel::md
