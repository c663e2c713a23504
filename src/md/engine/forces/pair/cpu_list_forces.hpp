// The CPU versions of the kernels in atom_list_forces.gpu.h, over the half lists that neighbour/cpu_kernels.hpp
// describes. cpu_list_forces.cpu.cpp defines them. Every thread of the OpenMP team must call each kernel.
#pragma once

#include <cstddef>

#include "md/engine/neighbour/cpu_kernels.hpp"
#include "md/physics/pair/pair_rules.kernel.h"

namespace quadrel::kernels {

// In both kernels, `table` holds LennardJonesTerms in fp64 if `Grid::double_precision` is set, and otherwise in fp32.
void step_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table, uint parity);
void measure_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, const std::byte* table,
                   Sums* sums_by_tile);

}  // namespace quadrel::kernels
