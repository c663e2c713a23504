#pragma once

#include <vector>

#include "md/model/pieces.hpp"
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
/// of the atoms, which is drawn once.
class CutoffSample {
public:
    /// `system` must outlive this. Its topology is read only here.
    explicit CutoffSample(const System& system);

    [[nodiscard]] CutoffEnergy energy(const Box& box, const PositionSource& positions) const;

private:
    const System& system_;
    std::vector<std::uint32_t> ids_;      ///< in rising order
    std::vector<AtomIds<2>> exclusions_;  ///< among those, sorted, and each with its lower id first
};

}  // namespace quadrel::md
