#pragma once

#include <vector>

#include "md/protocol/stepper.hpp"
#include "quadrel/verify.hpp"

namespace quadrel::md {

/// The work of `quadrel verify`: compares the engine of `candidate` with the fp64 all-pairs reference engine.
/// `candidate` must still be at `input`, and this function begins it. The comparisons are, in order: forces, energies
/// and virial; the motion over the first few steps; and forces, energies and virial again, after enough steps for the
/// neighbour lists to have been rebuilt. With collisions, it then looks for overlaps and, if the collisions are
/// elastic, compares the motion once more. If the run has no steps, only the first comparison is made.
std::vector<Comparison> compare_with_reference(Stepper& candidate, const State& input, Precision precision);

}  // namespace quadrel::md
