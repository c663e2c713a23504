// The layout of atom lists, and the code that writes them. An atom list is one atom's full neighbour list on a GPU.
//
// A list is a sequence of halo slots of SLOT_BITS bits each, eight to a chunk; `lengths` counts chunks. The lists of a
// bundle of BUNDLE_ATOMS atoms are interleaved word by word, so that a warp reads a word of each in one coalesced load.
//
// The order within a list avoids bank conflicts in the pair kernel. Local memory serves the 16-byte reads of eight
// neighbouring threads in one pass if their slots differ modulo 8. So a list has eight columns, one for each position
// in a chunk, and column c of a tile's atom number t holds the slots that equal t XOR c modulo 8. The surplus slots of
// a long column fill the gaps of the short ones.
//
// Defines: SLOT_BITS, which is `TilePlan::slot_bits`.
#pragma once

#include "md/engine/neighbour/halo.gpu.h"

enum { COLUMNS = PADDING_SLOTS, CHUNK_WORDS = COLUMNS * SLOT_BITS / 32, CHUNK_STRIDE = CHUNK_WORDS * BUNDLE_ATOMS };

typedef struct {
    uint words[CHUNK_WORDS];
} Chunk;

FUNCTION GLOBAL uint* first_chunk_of(Grid grid, Lists lists, uint atom) {
    return (GLOBAL uint*)lists.chunks + (uint64)(atom / BUNDLE_ATOMS) * (grid.chunk_capacity * CHUNK_STRIDE) +
           atom % BUNDLE_ATOMS;
}

FUNCTION Chunk load_chunk(GLOBAL const uint* address) {
    Chunk chunk;
    UNROLLED
    for (int word = 0; word < CHUNK_WORDS; ++word) chunk.words[word] = load_once(address + word * BUNDLE_ATOMS);
    return chunk;
}

FUNCTION void prefetch_chunk(GLOBAL const uint* address) {
    UNROLLED
    for (int word = 0; word < CHUNK_WORDS; ++word) prefetch_line(address + word * BUNDLE_ATOMS);
}

// A slot may straddle two words.
FUNCTION uint slot_in_chunk(Chunk chunk, int column) {
    const int word = column * SLOT_BITS / 32;
    const int shift = column * SLOT_BITS % 32;
    const uint upper = shift + SLOT_BITS > 32 ? chunk.words[word + 1] << (32 - shift) : 0;
    return (chunk.words[word] >> shift | upper) & ((1U << SLOT_BITS) - 1);
}

FUNCTION void put_in_chunk(Chunk* chunk, int column, uint slot) {
    const int word = column * SLOT_BITS / 32;
    const int shift = column * SLOT_BITS % 32;
    chunk->words[word] += slot << shift;
    if (shift + SLOT_BITS > 32) chunk->words[word + 1] += slot >> (32 - shift);
}

// A window is the eight consecutive slots from `window` on, so it has exactly one slot for each column of the list of
// a tile's atom number `index`. Returns that slot, times a power of two such as its size in bytes. In this form that
// takes a GPU two instructions.
FUNCTION uint offset_in_column(uint index, uint window, int column, uint unit) {
    const uint to_last = (~index % COLUMNS * unit) ^ (column * unit);
    return ((window * unit + to_last) | (COLUMNS - 1) * unit) ^ to_last;
}

// Window 0 is the halo's padding.
FUNCTION uint slot_in_column(uint index, uint window, int column) {
    return offset_in_column(index, window, column, 1);
}

// A Batch holds the neighbours found in up to BATCH_WINDOWS windows. Bit w of a column is set if the column's slot in
// window w is a neighbour. The windows' first slots are in a separate array, since indexing an array at run time would
// keep the whole struct out of registers. That array has one more element, which is window 0.
enum { BATCH_WINDOWS = 64 };
typedef struct {
    uint64 columns[COLUMNS];
    uint index;  // of the list's atom in its tile
} Batch;

FUNCTION int count_bits_64(uint64 bits) {
    return count_bits((uint)bits) + count_bits((uint)(bits >> 32));
}

// What it takes to keep excluded pairs out of one atom's list.
typedef struct {
    Atoms atoms;
    Halo halo;
    Excluded excluded;
} ExclusionFilter;

// Removes one neighbour from a column of the batch, and returns its slot. For an excluded atom, and from an empty
// column, it returns a slot of padding instead.
FUNCTION uint take_slot(Batch* batch, const ushort* windows, ExclusionFilter filter, int column) {
    const uint64 bits = batch->columns[column];
    const int window = count_bits_64(~bits & (bits - 1));  // the zeros below the lowest bit that is set
    batch->columns[column] = bits & (bits - 1);
    const uint slot = slot_in_column(batch->index, windows[window], column);
    if (!MOLECULAR) return slot;
    return is_among(filter.excluded, filter_tag_in(filter.atoms, filter.halo, slot) / 2)
               ? slot_in_column(batch->index, 0, column)
               : slot;
}

// The capacity of `surplus`, the slots that wait for a gap in another column. The worst case is a batch with half its
// columns full and half empty, on top of what the batch before has left. The array is kept apart from its count so that
// the count can stay in a register.
enum { MOST_SURPLUS = BATCH_WINDOWS * COLUMNS / 4 + 2 * COLUMNS };

// Appends the batch to a list of `length` chunks, and returns the new length. A batch that does not fit is only
// counted, so that the overflow can report the capacity needed. Only the last batch ends with padding: the others leave
// the slots that do not fill a chunk in `surplus`.
FUNCTION uint write_batch(Batch batch, const ushort* windows, ushort* surplus, uint* surplus_count, bool is_last,
                          ExclusionFilter filter, Grid grid, Lists lists, uint atom, uint length) {
    uint neighbours = *surplus_count;
#pragma unroll
    for (int column = 0; column < COLUMNS; ++column) neighbours += count_bits_64(batch.columns[column]);
    const int chunk_count = (neighbours + (is_last ? COLUMNS - 1 : 0)) / COLUMNS;
    if (length + chunk_count > grid.chunk_capacity) {
        *surplus_count = neighbours % COLUMNS;
        return length + chunk_count;
    }

#pragma unroll
    for (int column = 0; column < COLUMNS; ++column) {
#pragma unroll 1
        for (int extra = count_bits_64(batch.columns[column]) - chunk_count; extra > 0; --extra) {
            surplus[(*surplus_count)++] = (ushort)take_slot(&batch, windows, filter, column);
        }
    }

    GLOBAL uint* address = first_chunk_of(grid, lists, atom) + length * CHUNK_STRIDE;
#pragma unroll 1
    for (int left = chunk_count; left > 0; --left, address += CHUNK_STRIDE) {
        Chunk chunk = {{0}};
#pragma unroll
        for (int column = 0; column < COLUMNS; ++column) {
            const bool fills_gap = (batch.columns[column] == 0) & (*surplus_count > 0);
            uint slot = take_slot(&batch, windows, filter, column);
            if (fills_gap) slot = surplus[--*surplus_count];
            put_in_chunk(&chunk, column, slot);
        }
#pragma unroll
        for (int word = 0; word < CHUNK_WORDS; ++word) address[word * BUNDLE_ATOMS] = chunk.words[word];
    }
    return length + chunk_count;
}
