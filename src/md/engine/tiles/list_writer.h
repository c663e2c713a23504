// An atom's list on a GPU.
//
// A list is 16-bit slots, eight to a chunk; `lengths` counts chunks. Chunk k of all atoms lies together, so that a warp
// reads it at once.
//
// Local memory serves the 16-byte reads of eight neighbouring threads in one pass if their slots differ modulo 8. So a
// list has eight columns, and column c of thread t holds the slots that equal t + c modulo 8. Slots that a full column
// has no room for fill the gaps of the others.
#pragma once

#include "md/engine/tiles/halo.h"

enum { COLUMNS = PADDING_SLOTS };

FUNCTION uint slot_in_chunk(uint4 chunk, int column) {
    const uint words[4] = {chunk.x, chunk.y, chunk.z, chunk.w};
    return half_word(words[column / 2], column % 2);
}

// A window is eight consecutive slots, so it has one for each column.
FUNCTION uint slot_in_column(uint window, int column) {
    return window + (thread_in_group() + column - window) % COLUMNS;
}

// Bit w of a column says that its slot in window w is a neighbour. The windows are in an array apart, since indexing
// it would keep this struct out of registers.
enum { BATCH_WINDOWS = 32 };
typedef struct {
    uint columns[COLUMNS];
    uint windows;
} Batch;

// What it takes to keep excluded pairs out of one atom's list.
typedef struct {
    Atoms atoms;
    Halo halo;
    Excluded excluded;
} Sieve;

// Padding takes the place of an excluded atom.
FUNCTION uint take_slot(Batch* batch, const ushort* windows, Sieve sieve, int column) {
    const uint window = highest_bit(batch->columns[column]);
    batch->columns[column] ^= 1U << window;
    const uint slot = slot_in_column(windows[window], column);
    if (!MOLECULAR) return slot;
    return is_among(sieve.excluded, badge_in(sieve.atoms, sieve.halo, slot) / 2) ? slot_in_column(0, column) : slot;
}

// Appends the batch to a list of `length` chunks, as far as there is room. Returns the new length.
FUNCTION uint write_batch(Batch batch, const ushort* windows, Sieve sieve, Atoms atoms, Grid grid, Lists lists,
                          uint atom, uint length) {
    uint neighbours = 0;
#pragma unroll
    for (int column = 0; column < COLUMNS; ++column) neighbours += count_bits(batch.columns[column]);
    const int chunk_count = (neighbours + COLUMNS - 1) / COLUMNS;
    if (length + chunk_count > grid.chunk_capacity) return length + chunk_count;

    ushort surplus[BATCH_WINDOWS * COLUMNS / 4];  // the most there can be: half the columns full and half empty
    uint surplus_count = 0;
#pragma unroll
    for (int column = 0; column < COLUMNS; ++column) {
#pragma unroll 1
        for (int extra = count_bits(batch.columns[column]) - chunk_count; extra > 0; --extra) {
            surplus[surplus_count++] = (ushort)take_slot(&batch, windows, sieve, column);
        }
    }

#pragma unroll 1
    for (int chunk = 0; chunk < chunk_count; ++chunk) {
        uint slots[COLUMNS];
#pragma unroll
        for (int column = 0; column < COLUMNS; ++column) {
            slots[column] = batch.columns[column] != 0 ? take_slot(&batch, windows, sieve, column)
                            : surplus_count > 0        ? surplus[--surplus_count]
                                                       : slot_in_column(0, column);
        }
        const uint4 packed = {slots[0] | slots[1] << 16, slots[2] | slots[3] << 16, slots[4] | slots[5] << 16,
                              slots[6] | slots[7] << 16};
        lists.chunks[(uint64)(length + chunk) * atoms.count + atom] = packed;
    }
    return length + chunk_count;
}
