// Exclusions: the pairs of atoms that have no ordinary non-bonded interaction, such as those joined by a bond. The
// neighbour searches leave them out of the lists or mask them there, so a step never has to look them up.
//
// Counted from its own id, an atom has the same partners as its like in every other water, residue or monomer. So each
// such *pattern* is stored once, and an atom has only the number of its own.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// A summary of the partners, which answers nearly every query without a read of `partner_offsets`.
typedef struct ALIGNED(8) {
    int lowest;  // the lowest id of a partner, less the atom's own
    uint span;   // the highest id of a partner, less the lowest
    uint first;  // where the partners start in `partner_offsets`, which has their ids less the lowest, in rising order
    uint count;
    uint64 near_lowest;  // bit k is set if k is one of those offsets
} ExclusionPattern;

// `pattern_numbers` is indexed by atom id, so a sort leaves all three arrays as they are.
#define EXCLUSION_PARAMETERS \
    GLOBAL const uint *pattern_numbers, GLOBAL const ExclusionPattern *patterns, GLOBAL const uint *partner_offsets
#define EXCLUSION_ARGUMENTS pattern_numbers, patterns, partner_offsets

// The set of one atom's excluded partners.
typedef struct {
    uint lowest;  // of their ids
    ExclusionPattern pattern;
    GLOBAL const uint* partner_offsets;
} Excluded;

// The atoms that are excluded from the list of atom `id`. Only a molecular system has the arrays; in any other the
// result is an empty set.
FUNCTION Excluded excluded_by(EXCLUSION_PARAMETERS, bool molecular, uint id) {
    Excluded excluded = {id, ALL_ZERO, partner_offsets};
    if (molecular) excluded.pattern = patterns[pattern_numbers[id]];
    excluded.lowest += excluded.pattern.lowest;
    return excluded;
}

// The id of partner number `k`, of `pattern.count`.
FUNCTION uint partner_in(Excluded excluded, uint k) {
    return excluded.lowest + excluded.partner_offsets[excluded.pattern.first + k];
}

// Whether atom `id` is one of the excluded partners. A molecule's ids are close together, so the bit mask and the
// bounds nearly always decide. Only an id within the bounds but 64 or more above the lowest needs a binary search.
FUNCTION bool is_among(Excluded excluded, uint id) {
    const uint offset = id - excluded.lowest;
    const bool is_far = (offset >= 64) & (offset <= excluded.pattern.span);
    if (!is_far) return (offset < 64) & (uint)(excluded.pattern.near_lowest >> offset % 64);

    uint k = 0;
    for (uint left = excluded.pattern.count; left > 1; left -= left / 2) {
        if (partner_in(excluded, k + left / 2) <= id) k += left / 2;
    }
    return partner_in(excluded, k) == id;
}

END_KERNELS
