// The staged loop (loop.kernel.h) on a GPU. A warp has one atom, and a group stages all atoms in local memory, a
// stretch at a time. This follows pair_share.kernel.h, pair_totals.kernel.h and a definition of
//
//   Evaluator
//   PairShare evaluate_staged(Evaluator evaluator, Payload own, Payload other, const real* row, Separation separation)
//
// Defines: WARP_SIZE.
#pragma once

#include "kernel/warps.h"

// The columns of the staged atoms: x, y and z; in mixed precision their remainders; the payload; and the class.
enum { FIRST_PAYLOAD_COLUMN = DOUBLE_PRECISION ? 3 : 6, CLASS_COLUMN = FIRST_PAYLOAD_COLUMN + STAGED_PAYLOAD };

typedef struct {
    real of[CLASS_COLUMN];
} StagedAtom;

typedef struct ALIGNED(16) {
    real of[NUMBERS_IN_ROW];
} StagedRow;

FUNCTION StagedAtom as_staged(Atoms atoms, GLOBAL const double* payloads, uint atom) {
    StagedAtom staged;
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
        const double coordinate = atoms.positions.numbers[axis * atoms.count + atom];
        staged.of[axis] = (real)coordinate;
        if (!DOUBLE_PRECISION) staged.of[3 + axis] = (real)(coordinate - staged.of[axis]);
    }
    UNROLLED
    for (int k = 0; k < STAGED_PAYLOAD; ++k)
        staged.of[FIRST_PAYLOAD_COLUMN + k] = (real)payloads[atom * STAGED_PAYLOAD + k];
    return staged;
}

FUNCTION Payload payload_in(StagedAtom staged) {
    const Payload payload = {
        {staged.of[FIRST_PAYLOAD_COLUMN], staged.of[FIRST_PAYLOAD_COLUMN + 1], staged.of[FIRST_PAYLOAD_COLUMN + 2], 0}};
    return payload;
}

FUNCTION Separation separation_of(StagedAtom own, StagedAtom other) {
    real way[3];
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
        way[axis] = own.of[axis] - other.of[axis];
        if (!DOUBLE_PRECISION) way[axis] += own.of[3 + axis] - other.of[3 + axis];
    }
    const Separation separation = {way[0], way[1], way[2], way[0] * way[0] + way[1] * way[1] + way[2] * way[2]};
    return separation;
}

// Every lane gets the total.
FUNCTION double sum_over_warp(double value) {
    if (WARP_SIZE == 1) return value;
    real sum = (real)value;
    UNROLLED
    for (uint distance = WARP_SIZE / 2; distance > 0; distance /= 2) sum += from_across(sum, distance);
    return sum;
}

FUNCTION Vec3 outputs_over_warp(StagedTotals totals) {
    return vec3(sum_over_warp(totals.outputs.x), sum_over_warp(totals.outputs.y), sum_over_warp(totals.outputs.z));
}

// Shares the atoms among the warps of the launch. All warps of a group take the same number of turns, so `atom` may be
// past the last one.
#define FOR_EACH_STAGED_ATOM(atom, count)                                                        \
    for (uint first_of_group = group_index() * (group_size() / WARP_SIZE),                       \
              atom = first_of_group + thread_in_group() / WARP_SIZE;                             \
         first_of_group < (count); first_of_group += group_count() * (group_size() / WARP_SIZE), \
              atom += group_count() * (group_size() / WARP_SIZE))

// Whether this lane is the one that stores an atom's results.
FUNCTION bool finishes(Atoms atoms, uint atom) {
    return lane_in_warp() == 0 && atom < atoms.count;
}

// Returns this lane's share of the atom's sums. All threads of the group must call this.
FUNCTION StagedTotals sum_over_staged(Atoms atoms, Staging staging, Evaluator evaluator, GLOBAL const double* payloads,
                                      uint atom, StagedPartners partners, LOCAL real* columns) {
    const uint stretch = staging.shape.stretch;
    LOCAL uint* classes = (LOCAL uint*)(columns + CLASS_COLUMN * stretch);
    const uint present = min(atom, atoms.count - 1);
    const StagedAtom own = as_staged(atoms, payloads, present);
    GLOBAL const StagedRow* rows =
        (GLOBAL const StagedRow*)staging.rows + staging.classes[present] * staging.shape.class_count;

    StagedTotals totals = ALL_ZERO;
    for (uint first = 0; first < atoms.count; first += stretch) {
        const uint count = min(stretch, atoms.count - first);
        sync_group();
        FOR_EACH_IN_GROUP (slot, count) {
            const StagedAtom staged = as_staged(atoms, payloads, first + slot);
            UNROLLED
            for (int k = 0; k < CLASS_COLUMN; ++k) columns[k * stretch + slot] = staged.of[k];
            classes[slot] = staging.classes[first + slot];
        }
        sync_group();

        PairTotals in_stretch = ALL_ZERO;
        for (uint slot = lane_in_warp(); slot < (atom < atoms.count ? count : 0); slot += WARP_SIZE) {
            StagedAtom other;
            UNROLLED
            for (int k = 0; k < CLASS_COLUMN; ++k) other.of[k] = columns[k * stretch + slot];
            const StagedRow row = rows[classes[slot]];
            const PairShare share =
                evaluate_staged(evaluator, payload_in(own), payload_in(other), row.of, separation_of(own, other));
            if (first + slot != partners.left_out && !is_among(partners.excluded, first + slot))
                add_share(&in_stretch, share);
        }
        totals.outputs = totals.outputs + outputs_of(in_stretch);
        UNROLLED
        for (int term = 0; term < SUM_KINETIC; ++term) totals.sums[term] += in_stretch.sums[term];
    }
    return totals;
}
