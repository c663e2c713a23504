#pragma once

#include <vector>

#include "md/engine/forces/pme/mesh.kernel.h"
#include "md/engine/neighbour/cells.hpp"

namespace quadrel::md {

/// A block of PME's mesh, which may wrap round; see `kernels::Mesh`.
struct Brick {
    kernels::Index3 corner;
    kernels::Index3 size;
};

/// For each rank, the grid points that its own atoms may reach until the next rebuild. That is the whole mesh if
/// `cells` is null, or if they are folded.
std::vector<Brick> find_bricks(const kernels::Mesh& mesh, const Cells* cells, const Decomposition& decomposition);

}  // namespace quadrel::md
