#pragma once

#include <vector>

#include "md/model/system.hpp"

namespace quadrel::md {

/// How large the terms of walls and fields are before they cancel, as `TermSizes` for pairs.
struct SurroundingSizes {
    double force = 0;  ///< on one atom
    double walls = 0;
    double fields = 0;
};

SurroundingSizes surrounding_sizes(const System& system, const std::vector<Vec3>& positions);

}  // namespace quadrel::md
