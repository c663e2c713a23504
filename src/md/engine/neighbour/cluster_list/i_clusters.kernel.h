// The layout of cluster lists, the neighbour lists for dense molecules on a GPU.
//
// An atom in water has hundreds of neighbours, and its list lasts only a few steps. So four atoms that lie together,
// the members of an i-cluster, share one list, which is far cheaper to make and to read. Unlike in GROMACS there are no
// j-clusters: a list names single atoms, by their halo slots. One warp makes a list (cluster_list/search.gpu.h), and
// one warp walks it (forces/pair/cluster_list_forces.gpu.h).
//
// In half lists a member interacts only with the slots after its own. Slots are in the order of their cells' z, y and
// x, so exactly one atom of each pair lists the other, and a tile halo needs no layers below its tile.
//
// A list is a ring of 32-bit words, `Grid::chunk_capacity` chunks long, which is filled from both ends. From the end
// backwards are the near Coulomb-only atoms that have no exclusion bits, for which the pair kernel has a cheaper loop.
// From the start onwards are the other near neighbours, then the outer shell (`Grid::outer_shell_squared`), and then
// padding to a multiple of the warp's size. The pair kernel starts at the Coulomb-only atoms and wraps round.
#pragma once

#include "md/engine/neighbour/lists.kernel.h"

BEGIN_KERNELS

enum { I_CLUSTER_ATOMS = 4, WORDS_IN_CHUNK = 4 };

// The most threads in a group. The small limit is for kernels in which each thread needs 128 registers.
enum { I_CLUSTER_GROUP = 1024, SMALL_I_CLUSTER_GROUP = 512 };

// A warp of the search can hold back this many slots for each of its lanes before it writes them to the list.
enum { WAITING_EACH = 8 };

// An i-cluster's members and the lengths of the parts of its list. With cluster lists, the buffer `Lists::lengths`
// holds an array of these.
typedef struct ALIGNED(16) {
    ushort slots[I_CLUSTER_ATOMS];  // of the members; 0 (padding) for those that a tile's last i-cluster lacks
    uint words;                     // the length of the whole list, padding included
    ushort coulomb_only_words;      // the length of the part at the ring's end
    uchar outer_iterations;         // a warp's last so many iterations over the list meet only the outer shell
    uchar first_coulomb_only;       // the members from this one on are Coulomb-only atoms, or missing
} ICluster;

// A word of a list names one neighbour. Bits 4 to 19 hold its slot, so that they read as 16 times the slot: the byte
// offset of its position in the halo buffer in local memory. Bits 24 to 27 are exclusion bits, one for each member,
// which is set if that member must not interact with the neighbour.
enum { FIRST_EXCLUSION_BIT = 1 << 24, ALL_EXCLUSION_BITS = ((1 << I_CLUSTER_ATOMS) - 1) * FIRST_EXCLUSION_BIT };

FUNCTION uint word_for(uint slot) {
    return slot << 4;
}

FUNCTION uint slot_in_word(uint word) {
    return word >> 4 & 0xFFFF;
}

// The index of a tile's first i-cluster. Adding `tile` leaves space for a partly filled i-cluster in each earlier tile,
// with no need for a prefix sum.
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
