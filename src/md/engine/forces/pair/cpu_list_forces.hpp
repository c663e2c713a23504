// The CPU's pair loop, over the lists that neighbour/cpu_kernels.hpp describes.
#pragma once

#include <cstddef>

#include "md/engine/neighbour/cpu_kernels.hpp"
#include "md/physics/pair/pair_rules.kernel.h"

namespace quadrel::kernels {

// `table` holds LennardJonesTerms in the precision of `Grid::double_precision`.
void step_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table,
                IntegratorParams integrator, uint parity);
void measure_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table,
                   IntegratorParams integrator, Sums* sums_by_tile);

}  // namespace quadrel::kernels
