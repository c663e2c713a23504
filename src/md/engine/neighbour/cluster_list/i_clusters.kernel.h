// Lists for dense molecules on a GPU.
//
// An atom in water has hundreds of neighbours, and its list lasts a few steps. So a bunch of atoms that lie together
// share one list, which is far cheaper to make, and to read. A team of threads makes it, and walks it.
//
// Halved lists have only the slots after a member's own. Slots are in the order of z, y and x, so of a pair's two
// atoms exactly one lists the other, and a halo needs no layers below its tile.
//
// A list is a ring of words, `Grid::chunk_capacity` chunks long. From its end backwards are the bare charges that all
// members feel. From its start onwards are the neighbours that need care, then the fringe of grid.kernel.h, and then
// padding to a word for each thread.
#pragma once

#include "md/engine/neighbour/lists.kernel.h"

BEGIN_KERNELS

enum { I_CLUSTER_ATOMS = 4, WORDS_IN_CHUNK = 4 };

// The most threads in a group; the latter where each needs 128 registers.
enum { I_CLUSTER_GROUP = 1024, SMALL_I_CLUSTER_GROUP = 512 };

// A team of a search holds back up to so many slots for each of its threads.
enum { WAITING_EACH = 8 };

// These take the place of `Lists::lengths`.
typedef struct ALIGNED(16) {
    ushort slots[I_CLUSTER_ATOMS];  // of the members; padding stands in for those that a tile's last bunch lacks
    uint words;                     // in all
    ushort coulomb_only_words;
    uchar outer_iterations;    // the last so many words for each thread are all fringe
    uchar first_coulomb_only;  // the members from here on are bare charges, or missing
} ICluster;

// A word names a slot, placed so as to be its address in local memory. Above that it has a veil for each member from
// which the slot is hidden.
enum { FIRST_EXCLUSION_BIT = 1 << 24, ALL_EXCLUSION_BITS = ((1 << I_CLUSTER_ATOMS) - 1) * FIRST_EXCLUSION_BIT };

FUNCTION uint word_for(uint slot) {
    return slot << 4;
}

FUNCTION uint slot_in_word(uint word) {
    return word >> 4 & 0xFFFF;
}

FUNCTION uint first_i_cluster_of(uint first_atom, uint tile) {
    return first_atom / I_CLUSTER_ATOMS + tile;
}

FUNCTION uint i_cluster_count(Tile tile) {
    return (tile.atom_count + I_CLUSTER_ATOMS - 1) / I_CLUSTER_ATOMS;
}

FUNCTION GLOBAL ICluster* i_clusters_of(Lists lists, Tile tile) {
    return (GLOBAL ICluster*)lists.lengths + first_i_cluster_of(tile.first_atom, tile.index);
}

FUNCTION GLOBAL uint* ring_of(Grid grid, Lists lists, Tile tile, uint i_cluster) {
    return (GLOBAL uint*)(lists.chunks +
                          (uint64)(first_i_cluster_of(tile.first_atom, tile.index) + i_cluster) * grid.chunk_capacity);
}

#define FOR_EACH_IN_I_CLUSTER(member) \
    UNROLLED                          \
    for (int member = 0; member < I_CLUSTER_ATOMS; ++member)

END_KERNELS
