// The CPU's forms of the kernels that use local memory on a GPU.
//
// A halo has the tile's own atoms first, and is cut into compact clusters of as many slots as a SIMD vector has lanes.
// An atom's list has only later slots than its own, and a halo only half of the blocks around its tile, so a pair is
// listed once. A list has a 32-bit word for each cluster in reach: its number above, and below a mask of the lanes that
// are hidden from the atom. It starts with a count of the near words; the rest are the fringe, as in grid.kernel.h.
// A tile's lists lie end to end in the chunks of its atoms. They are in the order of the slots, and so are the
// `lengths`, which count words.
#pragma once

#include "md/engine/neighbour/exclusions.kernel.h"
#include "md/engine/neighbour/lists.kernel.h"

namespace quadrel::kernels {

inline constexpr uint words_in_chunk = sizeof(uint4) / sizeof(uint);

/// On several ranks halos are whole, and both tiles list a pair that lies across them: no force has to be sent back.
inline bool has_half_halos(const Atoms& atoms) {
    return atoms.system_params->is_split == 0;
}

void sum_spans(const StepControl* control, const uint* cell_counts, uint cell_count, uint* span_sums);
void start_cells(const StepControl* control, uint* cell_counts, uint cell_count, const uint* span_sums,
                 uint* cell_starts);

void list_neighbours(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, EXCLUSION_PARAMETERS, const uint* cell_starts,
                     double* anchor_positions);

}  // namespace quadrel::kernels
