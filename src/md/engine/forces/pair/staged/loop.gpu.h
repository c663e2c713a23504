// The staged loop (loop.kernel.h) on a GPU. A warp has one atom, and a group stages all atoms in local memory, a
// stretch at a time. This follows pair_share.kernel.h, pair_totals.kernel.h and a definition of
//
//   Evaluator
//   PairShare evaluate_staged(Evaluator evaluator, Payload own, Payload other, const real* row, Separation separation,
//                             bool is_far)
//   bool is_far_pair(Evaluator evaluator, Separation separation)
//
// An evaluator may have a cheap formula for far pairs, and a costly one for the few close ones. A warp that chose
// between them pair by pair would mostly run both. So a lane takes its far pairs first, and its close ones afterwards.
//
// Defines: WARP_SIZE.
#pragma once

#include "kernel/warps.h"

typedef struct {
    real of[DOUBLE_PRECISION ? 3 : 6];  // x, y and z, and in mixed precision their remainders
} StagedPosition;

typedef struct {
    real of[STAGED_PAYLOAD];
} StagedPayload;

// The size must be that in loop.cpp. It is an odd multiple of 8 bytes, so a warp's reads meet no bank conflict.
typedef struct ALIGNED(8) {
    StagedPosition position;
    StagedPayload payload;
    uint atom_class;
} StagedAtom;

typedef struct ALIGNED(16) {
    real of[NUMBERS_IN_ROW];
} StagedRow;

FUNCTION StagedPosition staged_position(Atoms atoms, uint atom) {
    StagedPosition staged;
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
        const double coordinate = atoms.positions.numbers[axis * atoms.count + atom];
        staged.of[axis] = (real)coordinate;
        if (!DOUBLE_PRECISION) staged.of[3 + axis] = (real)(coordinate - staged.of[axis]);
    }
    return staged;
}

FUNCTION StagedPayload staged_payload(GLOBAL const double* payloads, uint atom) {
    StagedPayload staged;
    UNROLLED
    for (int k = 0; k < STAGED_PAYLOAD; ++k) staged.of[k] = (real)payloads[atom * STAGED_PAYLOAD + k];
    return staged;
}

FUNCTION Payload payload_in(StagedAtom staged) {
    const Payload payload = {{staged.payload.of[0], staged.payload.of[1], staged.payload.of[2], 0}};
    return payload;
}

FUNCTION Separation separation_of(StagedAtom own, StagedAtom other) {
    real way[3];
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
        way[axis] = own.position.of[axis] - other.position.of[axis];
        if (!DOUBLE_PRECISION) way[axis] += own.position.of[3 + axis] - other.position.of[3 + axis];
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

// A thread stages several slots at once, from `start` on. With no branch between them, their waits for device memory
// overlap. So in place of a slot beyond the last, the thread repeats its first.
enum { SLOTS_AT_ONCE = 4 };

FUNCTION uint slot_from(uint start, int k, uint slots) {
    const uint slot = start + k * group_size();
    return slot < slots ? slot : start;
}

// Copies the atoms from `first` on into so many `slots`, and returns the payload of atom `own`. Slots past the last
// atom repeat that one. All threads of the group must call this.
//
// In a chain of passes, only the payloads come from the pass before. So the positions are staged while that still runs.
FUNCTION StagedPayload stage_stretch(Atoms atoms, Staging staging, GLOBAL const double* payloads, uint first,
                                     uint slots, LOCAL StagedAtom* stretch, uint own) {
    sync_group();
    for (uint start = thread_in_group(); start < slots; start += SLOTS_AT_ONCE * group_size()) {
        UNROLLED
        for (int k = 0; k < SLOTS_AT_ONCE; ++k) {
            const uint slot = slot_from(start, k, slots);
            const uint atom = min(first + slot, atoms.count - 1);
            stretch[slot].position = staged_position(atoms, atom);
            stretch[slot].atom_class = staging.classes[atom];
        }
    }
    await_earlier();
    let_next_start();
    const StagedPayload own_payload = staged_payload(payloads, own);
    for (uint start = thread_in_group(); start < slots; start += SLOTS_AT_ONCE * group_size()) {
        UNROLLED
        for (int k = 0; k < SLOTS_AT_ONCE; ++k) {
            const uint slot = slot_from(start, k, slots);
            stretch[slot].payload = staged_payload(payloads, min(first + slot, atoms.count - 1));
        }
    }
    sync_group();
    return own_payload;
}

// In each turn, the lanes of a warp take WARP_SIZE consecutive atoms. A round has a turn for each bit of a mask.
enum { TURNS_IN_ROUND = 32, ATOMS_IN_ROUND = TURNS_IN_ROUND * WARP_SIZE };

// The bit of the turn in which a lane meets atom `id`, in a round that it starts with atom `first`; or else zero.
FUNCTION uint turn_with(uint id, uint first) {
    const uint offset = id - first;
    return offset % WARP_SIZE == 0 && offset < ATOMS_IN_ROUND ? 1U << offset / WARP_SIZE : 0;
}

// The turns of such a round in which the lane meets one of the `partners`.
FUNCTION uint turns_with_partners(Atoms atoms, StagedPartners partners, uint first) {
    const uint turns = (atoms.count + WARP_SIZE - 1 - first) / WARP_SIZE;
    uint left_out = turn_with(partners.left_out, first);
    for (uint k = 0; k < partners.excluded.pattern.count; ++k)
        left_out |= turn_with(partner_in(partners.excluded, k), first);
    return (turns < TURNS_IN_ROUND ? (1U << turns) - 1 : ~0U) & ~left_out;
}

// A small system has too few warps to hide a pair's long chain of dependent instructions, so a lane works on several
// pairs at once. It can do that only if no branch lies between them: a pair that does not count is found all the same.
enum { PAIRS_AT_ONCE = 4 };

// The kernels of a step leave registers for so many groups, since several launches run side by side. On an H100, a step
// of BPTI in implicit solvent takes 27.4 us like this, and 29.3 with 7 pairs at once and 3 groups.
enum { GROUPS_ON_UNIT = DOUBLE_PRECISION ? 2 : 4 };

FUNCTION void add_share_if(bool counts, PairTotals* totals, PairShare share) {
    PairTotals with_share = *totals;
    add_share(&with_share, share);
    UNROLLED
    for (int k = 0; k < MOST_OUTPUTS; ++k) totals->outputs[k] = counts ? with_share.outputs[k] : totals->outputs[k];
    UNROLLED
    for (int k = 0; k < SUM_KINETIC; ++k) totals->sums[k] = counts ? with_share.sums[k] : totals->sums[k];
}

FUNCTION PairShare share_with(Evaluator evaluator, GLOBAL const StagedRow* rows, StagedAtom own, StagedAtom other,
                              bool is_far) {
    const StagedRow row = rows[other.atom_class];
    return evaluate_staged(evaluator, payload_in(own), payload_in(other), row.of, separation_of(own, other), is_far);
}

// A lane's sums over the `wanted` ones of a round's `turns`. `others` points to the atom of its first turn.
FUNCTION PairTotals sum_over_round(Evaluator evaluator, GLOBAL const StagedRow* rows, StagedAtom own,
                                   LOCAL const StagedAtom* others, uint turns, uint wanted) {
    PairTotals totals = ALL_ZERO;
    uint close = 0;
#pragma unroll PAIRS_AT_ONCE
    for (uint turn = 0; turn < turns; ++turn) {
        const StagedAtom other = others[turn * WARP_SIZE];
        const bool is_far = is_far_pair(evaluator, separation_of(own, other));
        close |= is_far ? 0 : 1U << turn;
        add_share_if(is_far & (wanted >> turn & 1), &totals, share_with(evaluator, rows, own, other, true));
    }
    for (close &= wanted; close != 0; close ^= 1U << highest_bit(close))
        add_share(&totals, share_with(evaluator, rows, own, others[highest_bit(close) * WARP_SIZE], false));
    return totals;
}

// Returns this lane's share of the atom's sums. All threads of the group must call this.
FUNCTION StagedTotals sum_over_staged(Atoms atoms, Staging staging, Evaluator evaluator, GLOBAL const double* payloads,
                                      uint atom, StagedPartners partners, LOCAL StagedAtom* stretch) {
    const uint present = min(atom, atoms.count - 1);
    StagedAtom own = {staged_position(atoms, present), ALL_ZERO, staging.classes[present]};
    GLOBAL const StagedRow* rows = (GLOBAL const StagedRow*)staging.rows + own.atom_class * staging.shape.class_count;

    StagedTotals totals = ALL_ZERO;
    for (uint first = 0; first < atoms.count; first += staging.shape.stretch) {
        const uint slots = min(staging.shape.stretch, (atoms.count - first + WARP_SIZE - 1) / WARP_SIZE * WARP_SIZE);
        own.payload = stage_stretch(atoms, staging, payloads, first, slots, stretch, present);
        for (uint start = 0; start < (atom < atoms.count ? slots : 0); start += ATOMS_IN_ROUND) {
            const uint slot = start + lane_in_warp();
            const uint turns = min(slots - start, (uint)ATOMS_IN_ROUND) / WARP_SIZE;
            const PairTotals in_round = sum_over_round(evaluator, rows, own, stretch + slot, turns,
                                                       turns_with_partners(atoms, partners, first + slot));
            totals.outputs = totals.outputs + outputs_of(in_round);
            UNROLLED
            for (int term = 0; term < SUM_KINETIC; ++term) totals.sums[term] += in_round.sums[term];
        }
    }
    return totals;
}
