#pragma once

#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// How large the pair terms are before they cancel. The verifier measures errors against these sizes, since round-off
/// grows with the terms and not with their sums, which can be zero: the forces in a perfect lattice, or the energy
/// where attraction and repulsion balance.
struct TermSizes {
    double force = 0;
    double lennard_jones = 0;
    double coulomb = 0;
    double virial = 0;

    void add(const TermSizes& other, double weight);
};

/// The sums of absolute values over the whole system; for the force, one atom's root sum of squares over its pairs.
/// An estimate from a sample of the atoms, each against all the others.
TermSizes estimate_term_sizes(const System& system, const std::vector<Vec3>& positions);

/// The sum of q^2 / cutoff, as an energy. PME's errors in energy and virial go as this times its tolerance.
/// Zero without PME.
double ewald_self_size(const System& system);

/// For each atom, the sum of the terms of its pairs that lie within a relative distance `blur` of their cutoff.
/// Round-off decides whether such a pair counts. Visits all pairs.
std::vector<TermSizes> terms_on_the_cutoff(const System& system, const std::vector<Vec3>& positions, double blur);

}  // namespace quadrel::md
