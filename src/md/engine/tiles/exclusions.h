// The pairs that the force field passes over. Searches leave them out of the lists, so they cost a step nothing.
#pragma once

#include "md/engine/atoms.h"

BEGIN_KERNELS

// By id: where an atom's partners start, with one more start at the end; and their ids, in rising order.
#define EXCLUSION_PARAMETERS GLOBAL const uint *partner_starts, GLOBAL const uint *partner_ids

// One atom's partners.
typedef struct {
    GLOBAL const uint* ids;
    uint count;
    uint lowest;
    uint highest;
    uint64 near_lowest;  // bit k is set if `lowest + k` is among them
} Excluded;

// Only a system of molecules has the arrays.
FUNCTION Excluded excluded_by(EXCLUSION_PARAMETERS, bool molecular, uint id) {
    Excluded excluded = {partner_ids, 0, 1, 0, 0};
    if (!molecular) return excluded;
    excluded.ids += partner_starts[id];
    excluded.count = partner_starts[id + 1] - partner_starts[id];
    if (excluded.count > 0) {
        excluded.lowest = excluded.ids[0];
        excluded.highest = excluded.ids[excluded.count - 1];
    }
    for (uint k = 0; k < excluded.count && excluded.ids[k] - excluded.lowest < 64; ++k)
        excluded.near_lowest |= (uint64)1 << (excluded.ids[k] - excluded.lowest);
    return excluded;
}

FUNCTION bool is_among(Excluded excluded, uint id) {
    if (id < excluded.lowest || id > excluded.highest) return false;  // nearly always, as a molecule's ids are close
    if (id - excluded.lowest < 64) return (excluded.near_lowest >> (id - excluded.lowest) & 1) != 0;
    uint first = 0;
    for (uint left = excluded.count; left > 1; left -= left / 2) {
        if (excluded.ids[first + left / 2] <= id) first += left / 2;
    }
    return excluded.ids[first] == id;
}

END_KERNELS
