#pragma once

#include <vector>

#include "md/protocol/stepper.hpp"
#include "quadrel/verify.hpp"

namespace quadrel::md {

/// Compares `candidate`, which is still at `input`, with the reference, once it has begun: forces, energies and virial;
/// the motion over the first few steps; and forces, energies and virial again, after enough steps for the lists to have
/// been rebuilt. With collisions, it then looks for overlaps and, if they are elastic, compares the motion once more.
/// If the run has no steps, only the first of these.
std::vector<Comparison> compare_with_reference(Stepper& candidate, const State& input, Precision precision);

}  // namespace quadrel::md
