// The CPU versions of the rebuild's kernels that use local memory on a GPU, and the layout of the CPU's neighbour
// lists.
//
// A tile halo has the tile's own atoms first, and is cut into compact clusters of as many slots as a SIMD vector has
// lanes. The lists are half lists: an atom lists only slots after its own, and a halo has only half of the 26 blocks of
// cells around its tile, so each pair is listed once.
//
// An atom's list has a 32-bit word for each cluster within the list radius. The upper 16 bits are the cluster's number,
// and the lower 16 a mask of the lanes that the atom must not interact with. The list starts with the count of its near
// words. Those follow, and the remaining words are the outer shell (`Grid::outer_shell_squared`).
//
// A tile's lists lie end to end in the chunks that belong to its atoms. The lists are in the order of the atoms' slots,
// not of their local indices, and so are the `lengths`, which count words.
#pragma once

#include "md/engine/neighbour/exclusions.kernel.h"
#include "md/engine/neighbour/lists.kernel.h"

namespace quadrel::kernels {

inline constexpr uint words_in_chunk = sizeof(uint4) / sizeof(uint);

void sum_spans(const StepControl* control, const uint* cell_counts, uint cell_count, uint* span_sums);
void start_cells(const StepControl* control, uint* cell_counts, uint cell_count, const uint* span_sums,
                 uint* cell_starts);

void list_neighbours(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, EXCLUSION_PARAMETERS, const uint* cell_starts,
                     double* anchor_positions);

}  // namespace quadrel::kernels
