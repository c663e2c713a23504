#pragma once

#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// How large the terms of the external forces (walls and fields) are before they cancel. The verifier measures errors
/// against these sizes, since round-off grows with the terms and not with their sum.
struct ExternalForceSizes {
    double force = 0;  ///< the mean over the atoms
    double walls = 0;
    double fields = 0;
};

ExternalForceSizes external_force_sizes(const System& system, const std::vector<Vec3>& positions);

}  // namespace quadrel::md
