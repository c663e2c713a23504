#pragma once

#include <span>

#include "md/model/system.hpp"

namespace quadrel::md {

/// A pair potential that is cut off with no shift or switch jumps to zero at its cutoff. The reported energy then
/// changes with each pair that crosses, though no force does any work. What the motion conserves is the total energy
/// less the sum of U(cutoff) over the pairs in range, and this is that sum.
struct CutoffEnergy {
    double value = 0;
    double error = 0;  ///< one standard error; zero if every pair was counted
};

/// False if the sum is zero wherever the atoms are.
bool jumps_at_cutoff(const ForceField& force_field);

/// On the host. Of a large system it takes the pairs within a random sample of the atoms, the same one every time.
CutoffEnergy cutoff_energy(const System& system, const Box& box, std::span<const Vec3> positions);

}  // namespace quadrel::md
