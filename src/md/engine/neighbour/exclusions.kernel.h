// The pairs that the force field passes over. Searches leave them out of the lists, so they cost a step nothing.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// One atom's partners in brief, which answers nearly every question about them.
typedef struct ALIGNED(8) {
    uint first;  // in `partner_ids`, where they are in rising order
    uint count;
    uint lowest;
    uint highest;
    uint64 near_lowest;  // bit k is set if `lowest + k` is among them
} ExclusionRange;

// The digests are by id.
#define EXCLUSION_PARAMETERS GLOBAL const ExclusionRange *partner_exclusion_ranges, GLOBAL const uint *partner_ids

typedef struct {
    ExclusionRange exclusion_range;
    GLOBAL const uint* partner_ids;
} Excluded;

// Only a system of molecules has the arrays.
FUNCTION Excluded excluded_by(EXCLUSION_PARAMETERS, bool molecular, uint id) {
    Excluded excluded = {ALL_ZERO, partner_ids};
    if (molecular) excluded.exclusion_range = partner_exclusion_ranges[id];
    return excluded;
}

FUNCTION bool is_among(Excluded excluded, uint id) {
    const ExclusionRange exclusion_range = excluded.exclusion_range;
    const uint offset = id - exclusion_range.lowest;
    const bool is_far = (offset >= 64) & (offset <= exclusion_range.highest - exclusion_range.lowest);
    if (!is_far)
        return (offset < 64) & (uint)(exclusion_range.near_lowest >> offset % 64);  // as a molecule's ids are close

    uint first = exclusion_range.first;
    for (uint left = exclusion_range.count; left > 1; left -= left / 2) {
        if (excluded.partner_ids[first + left / 2] <= id) first += left / 2;
    }
    return excluded.partner_ids[first] == id;
}

END_KERNELS
