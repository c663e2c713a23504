// Exclusions: the pairs of atoms that have no ordinary non-bonded interaction, such as those joined by a bond. The
// neighbour searches leave them out of the lists or mask them there, so a step never has to look them up.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// A summary of one atom's excluded partners, which answers nearly every query without a read of `partner_ids`.
typedef struct ALIGNED(8) {
    uint first;  // where the partners start in `partner_ids`, which has them in rising order
    uint count;
    uint lowest;  // the lowest and the highest id of a partner
    uint highest;
    uint64 near_lowest;  // bit k is set if the atom with id `lowest + k` is a partner
} ExclusionRange;

// `partner_exclusion_ranges` is indexed by atom id, so a sort leaves both arrays as they are.
#define EXCLUSION_PARAMETERS GLOBAL const ExclusionRange *partner_exclusion_ranges, GLOBAL const uint *partner_ids

// The set of one atom's excluded partners.
typedef struct {
    ExclusionRange exclusion_range;
    GLOBAL const uint* partner_ids;
} Excluded;

// The atoms that are excluded from the list of atom `id`. Only a molecular system has the arrays; in any other the
// result is an empty set.
FUNCTION Excluded excluded_by(EXCLUSION_PARAMETERS, bool molecular, uint id) {
    Excluded excluded = {ALL_ZERO, partner_ids};
    if (molecular) excluded.exclusion_range = partner_exclusion_ranges[id];
    return excluded;
}

// Whether atom `id` is one of the excluded partners. A molecule's ids are close together, so the bit mask and the
// bounds nearly always decide. Only an id within the bounds but 64 or more above the lowest needs a binary search.
FUNCTION bool is_among(Excluded excluded, uint id) {
    const ExclusionRange exclusion_range = excluded.exclusion_range;
    const uint offset = id - exclusion_range.lowest;
    const bool is_far = (offset >= 64) & (offset <= exclusion_range.highest - exclusion_range.lowest);
    if (!is_far) return (offset < 64) & (uint)(exclusion_range.near_lowest >> offset % 64);

    uint first = exclusion_range.first;
    for (uint left = exclusion_range.count; left > 1; left -= left / 2) {
        if (excluded.partner_ids[first + left / 2] <= id) first += left / 2;
    }
    return excluded.partner_ids[first] == id;
}

END_KERNELS
