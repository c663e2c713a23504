// The exclusive prefix sum (scan) that turns the number of atoms in each cell into the cell's first atom, for the sort
// of neighbour/sort.kernel.h on a GPU. Each group takes one span of the cells. sum_spans adds up each span, and
// start_cells then numbers each span's cells, starting from the total of the spans before it.
#pragma once

#include "md/engine/neighbour/grid.kernel.h"
#include "md/engine/neighbour/group_prefix.gpu.h"

// A thread's share of a span.
typedef struct {
    uint first;
    uint counts[CELLS_IN_SHARE];
    uint atoms;
} CellShare;

FUNCTION CellShare share_of_cells(GLOBAL const uint* cell_counts, uint cell_count) {
    CellShare share;
    share.first = (group_index() * group_size() + thread_in_group()) * CELLS_IN_SHARE;
    share.atoms = 0;
#pragma unroll
    for (int k = 0; k < CELLS_IN_SHARE; ++k) {
        share.counts[k] = share.first + k < cell_count ? cell_counts[share.first + k] : 0;
        share.atoms += share.counts[k];
    }
    return share;
}

GROUP_KERNEL(1024)
void sum_spans(GLOBAL const StepControl* control, GLOBAL const uint* cell_counts, uint cell_count,
               GLOBAL uint* span_sums WITH_LOCAL_MEMORY) {
    await_earlier();
    let_next_start();
    if (!control->rebuilding) return;
    const Prefix span = prefix_in_group((LOCAL uint*)local_memory, share_of_cells(cell_counts, cell_count).atoms);
    if (thread_in_group() == 0) span_sums[group_index()] = span.total;
}

// Writes `cell_starts`, and clears `cell_counts` for the next rebuild.
GROUP_KERNEL(1024)
void start_cells(GLOBAL const StepControl* control, GLOBAL uint* cell_counts, uint cell_count,
                 GLOBAL const uint* span_sums, GLOBAL uint* cell_starts WITH_LOCAL_MEMORY) {
    await_earlier();
    let_next_start();
    if (!control->rebuilding) return;
    LOCAL uint* scratch = (LOCAL uint*)local_memory;

    uint in_earlier_spans = 0;
    FOR_EACH_IN_GROUP (span, group_index()) in_earlier_spans += span_sums[span];
    const CellShare share = share_of_cells(cell_counts, cell_count);
    uint start = prefix_in_group(scratch, in_earlier_spans).total;
    start += prefix_in_group(scratch, share.atoms).before;
#pragma unroll
    for (int k = 0; k < CELLS_IN_SHARE; ++k) {
        if (share.first + k < cell_count) {
            cell_starts[share.first + k] = start;
            cell_counts[share.first + k] = 0;
        }
        start += share.counts[k];
    }
}
