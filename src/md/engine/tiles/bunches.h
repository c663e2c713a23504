// Lists for dense molecules on a GPU.
//
// An atom in water has hundreds of neighbours, and its list lasts a few steps. So a bunch of atoms that lie together
// share one list, which is far cheaper to make, and to read. It is dealt out to lanes, each with a thread for every
// atom of the bunch: that keeps a GPU busy even with a small system.
//
// A lane's words fill its chunks from both ends: at the back are the bare charges, which need no Lennard-Jones force.
#pragma once

#include "md/engine/tiles/lists.h"

BEGIN_KERNELS

enum { BUNCH_ATOMS = 4, BUNCH_LANES = 4, WORDS_IN_CHUNK = 4 };

// These take the place of `Lists::lengths`.
typedef struct {
    ushort members[BUNCH_ATOMS];  // counted from the tile's first atom
    struct {
        ushort front;
        ushort back;
    } lanes[BUNCH_LANES];  // in chunks
} Bunch;

// A word names a slot, placed so as to be its address in local memory. The word 0 is padding.
FUNCTION uint word_for(uint slot) {
    return slot << 4;
}

FUNCTION uint slot_in_word(uint word) {
    return word >> 4 & 0xFFFF;
}

// The bit of a word that hides its slot from one member.
FUNCTION uint veil_for(uint member) {
    return 1U << 24 << member;
}

// A tile's last bunch may not be full.
FUNCTION uint first_bunch_of(uint first_atom, uint tile) {
    return first_atom / BUNCH_ATOMS + tile;
}

FUNCTION uint bunch_count(Tile tile) {
    return (tile.atom_count + BUNCH_ATOMS - 1) / BUNCH_ATOMS;
}

// One lane of one bunch.
typedef struct {
    GLOBAL Bunch* bunch;
    GLOBAL uint4* chunks;  // every BUNCH_LANES-th
    uint index;
    uint member_count;
} Lane;

// The lanes of a tile are numbered bunch by bunch.
FUNCTION Lane lane_at(Grid grid, Lists lists, Tile tile, uint number) {
    const uint in_tile = number / BUNCH_LANES;
    const uint bunch = first_bunch_of(tile.first_atom, tile.index) + in_tile;
    const Lane lane = {(GLOBAL Bunch*)lists.lengths + bunch,
                       lists.chunks + (uint64)bunch * grid.chunk_capacity * BUNCH_LANES + number % BUNCH_LANES,
                       number % BUNCH_LANES, min((uint)BUNCH_ATOMS, tile.atom_count - in_tile * BUNCH_ATOMS)};
    return lane;
}

// The last member stands in for those that are missing.
FUNCTION uint atom_of_member(Lane lane, Tile tile, uint member) {
    return tile.first_atom + lane.bunch->members[min(member, lane.member_count - 1)];
}

END_KERNELS
