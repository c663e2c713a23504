#pragma once

#include <span>

#include "md/model/system.hpp"

namespace quadrel::md {

/// The sum of U(cutoff) over the pairs in range, which `DriftWatch` subtracts before it looks for energy drift.
///
/// A pair potential that is cut off with no shift or switch jumps to zero at its cutoff. The reported energy then
/// changes with each pair that crosses, though no force does any work. What the motion conserves is the total energy
/// less this sum.
struct CutoffEnergy {
    double value = 0;
    double error = 0;  ///< one standard error; zero if every pair was counted
};

/// False if the cutoff energy is zero wherever the atoms are, so that it need not be computed.
bool jumps_at_cutoff(const ForceField& force_field);

/// Computes the cutoff energy on the host. For a large system it is an estimate from the pairs within a random sample
/// of the atoms, and the sample is the same at every call.
CutoffEnergy cutoff_energy(const System& system, const Box& box, std::span<const Vec3> positions);

}  // namespace quadrel::md
