// The pair forces of a step from atom lists, as in atom_list_forces.gpu.h, for a force field that has only splines.
// Each group keeps their force table (physics/pair/force_table.kernel.h) in local memory, after its halo buffer.
//
// The lanes of a warp read rows at random. Local memory serves eight such reads in one pass only if they fall into
// different banks, so the table has several interleaved copies, and neighbouring lanes read different ones.
//
// Defines: TYPED, whether there are several atom types; TABLE_COPIES, a power of two.
#pragma once

enum { HAS_CHARGES = 0, HAS_TYPES = TYPED };

#include "md/engine/forces/pair/force_field_payload.kernel.h"
#include "md/physics/pair/force_table.kernel.h"

typedef struct {
    GLOBAL const ForceCurve* curves;
    ForceCurve only_curve;  // the first, which with one type is kept in registers
    uint type_count;
    int low_bits;
    LOCAL const ForcePiece* memory;
    int own_copy;  // the index in `memory` of the first row of this thread's copy, whose rows lie TABLE_COPIES apart
} Evaluator;

// This gives no energy, which a step does not need.
FUNCTION PairShare evaluate_pair(Evaluator evaluator, Payload own, Payload other, Separation separation) {
    const ForceCurve curve =
        HAS_TYPES ? evaluator.curves[type_in(own) * evaluator.type_count + type_in(other)] : evaluator.only_curve;
    const TablePlace place = place_in_table(curve, evaluator.low_bits, separation.r2);
    const int shift = curve.row_shift * TABLE_COPIES + evaluator.own_copy;
    const ForcePiece piece = evaluator.memory[place.leading_bits * TABLE_COPIES + shift];
    return central_force(separation, force_over_r_in(piece, place.d), 0);
}

#include "md/engine/forces/pair/atom_list_loop.gpu.h"

// The copies can be read after the next barrier.
FUNCTION void copy_table(GLOBAL const ForcePiece* rows, uint row_count, LOCAL ForcePiece* copies) {
    FOR_EACH_IN_GROUP (row, row_count) {
        const ForcePiece piece = rows[row];
        UNROLLED
        for (uint copy = 0; copy < TABLE_COPIES; ++copy)
            copies[row * TABLE_COPIES + (row + copy) % TABLE_COPIES] = piece;
    }
}

BOUNDED_KERNEL(MOST_THREADS, 1)
void step_tiles_by_table(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, GLOBAL const ForceCurve* curves, uint type_count,
                         GLOBAL const ForcePiece* rows, uint row_count, int low_bits, uint parity WITH_LOCAL_MEMORY) {
    LOCAL ForcePiece* memory = (LOCAL ForcePiece*)local_memory;
    const uint first_copy = STAGED ? grid.halo_capacity : 1;  // a slot of the halo is as large as a row
    LOCAL ForcePiece* copies = memory + first_copy;

    // The table never changes, so it is copied while the step before ends. That saves 1.5% of lj-formula on an H200.
    copy_table(rows, row_count, copies);
    await_earlier();
    let_next_start();
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!begin_pairs(atoms, MOLECULAR, parity)) return;
    const Lists lists = LISTS;
    const int own_copy = first_copy + thread_in_group() % TABLE_COPIES;
    const Evaluator evaluator = {curves, curves[0], type_count, low_bits, memory, own_copy};
    step_tile(atoms, grid, lists, evaluator, (LOCAL Front*)local_memory);
}
