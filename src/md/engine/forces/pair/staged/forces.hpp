#pragma once

#include <memory>

#include "md/engine/core/pair_arithmetic.hpp"
#include "md/engine/forces/pair/pair_method.hpp"

namespace quadrel::md {

/// The source and the defines of the program in forces.gpu.h.
device::Source staged_forces_source(const PairArithmetic& arithmetic, std::size_t warp_size);

/// Makes the pair method that takes all pairs by a StagedLoop, for a system that suits one.
/// `atoms` and `exclusions` must outlive the result.
std::unique_ptr<PairMethod> make_staged_forces(const DeviceAtoms& atoms, const Exclusions& exclusions,
                                               const ForceField& force_field, const PairArithmetic& arithmetic);

}  // namespace quadrel::md
