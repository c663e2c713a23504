#pragma once

#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// The part of the Ewald sum that PME leaves out by design: q q erfc(alpha r) / r of the pairs beyond the cutoff.
/// Each such term is below the tolerance. In a liquid they have random signs, and their sum is as small. In an ionic
/// crystal a whole shell of like charges may lie just beyond the cutoff, and they add up to several times as much.
struct EwaldTail {
    /// For a system with PME. Visits all pairs.
    EwaldTail(const System& system, const std::vector<Vec3>& positions);

    double energy = 0;
    Mat3 virial{};
    std::vector<Vec3> forces;  ///< zero on virtual sites, and not passed on to their parents
};

}  // namespace quadrel::md
