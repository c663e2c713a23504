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
} PartnerDigest;

// The digests are by id.
#define EXCLUSION_PARAMETERS GLOBAL const PartnerDigest *partner_digests, GLOBAL const uint *partner_ids

typedef struct {
    PartnerDigest digest;
    GLOBAL const uint* partner_ids;
} Excluded;

// Only a system of molecules has the arrays.
FUNCTION Excluded excluded_by(EXCLUSION_PARAMETERS, bool molecular, uint id) {
    Excluded excluded = {ALL_ZERO, partner_ids};
    if (molecular) excluded.digest = partner_digests[id];
    return excluded;
}

FUNCTION bool is_among(Excluded excluded, uint id) {
    const PartnerDigest digest = excluded.digest;
    const uint offset = id - digest.lowest;
    const bool is_far = (offset >= 64) & (offset <= digest.highest - digest.lowest);
    if (!is_far) return (offset < 64) & (uint)(digest.near_lowest >> offset % 64);  // as a molecule's ids are close

    uint first = digest.first;
    for (uint left = digest.count; left > 1; left -= left / 2) {
        if (excluded.partner_ids[first + left / 2] <= id) first += left / 2;
    }
    return excluded.partner_ids[first] == id;
}

END_KERNELS
