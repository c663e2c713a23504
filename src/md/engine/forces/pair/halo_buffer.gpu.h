// What the GPU's pair kernels, atom_list_forces.gpu.h and cluster_list_forces.gpu.h, have in common: the halo buffer,
// the accumulator of one atom's pairs, and the reduction of a tile's energies and virial.
//
// One group of threads works on one tile. The tile halo is the tile's own atoms and all those within the list radius of
// them, and is not the ghost layer of domain decomposition. The group copies the tile halo into local memory (CUDA's
// shared memory), and the neighbour lists name atoms by their index in that copy, their slot.
//
// The host sets these defines in tile_source():
//   STAGED                         whether a tile halo fits in local memory; if not, atoms are read from device memory
//   MOLECULAR                      SystemParams::molecular
//   TYPED                          whether there are several atom types
//   SWITCHED, CHARGED, TABULATED   the fields of PairRules with those names
#pragma once

#include "md/engine/neighbour/lists.kernel.h"
#include "md/physics/pair/scalar_pair_potential.kernel.h"

// A StagedAtom is an atom as its neighbours see it: its position from the tile's centre, its charge if CHARGED, and its
// type if TYPED. STAGED_FIELDS counts the fields in use.
enum {
    SITE_X,
    SITE_Y,
    SITE_Z,
    SITE_CHARGE,
    SITE_TYPE = SITE_CHARGE + (CHARGED != 0),
    STAGED_FIELDS = SITE_TYPE + TYPED
};
typedef struct {
    real of[SITE_TYPE + 2];
} StagedAtom;

// The field SITE_TYPE holds the bits of an integer and not its value, since a GPU is slow to convert a real to an
// integer.
typedef union {
    real field;
    uint type;
} TypeField;

FUNCTION uint type_of(StagedAtom staged) {
    const TypeField bits = {staged.of[SITE_TYPE]};
    return bits.type;
}

// Reads from device memory the atom that a halo entry names, and applies the entry's periodic shift.
FUNCTION StagedAtom stage_atom(Atoms atoms, Lists lists, Tile tile, uint entry) {
    const Vec3 offset = from_centre(atoms, lists, tile, entry);
    StagedAtom staged = {{(real)offset.x, (real)offset.y, (real)offset.z}};
    if (CHARGED != 0) staged.of[SITE_CHARGE] = (real)class_of(atoms, atom_in(entry)).charge;
    if (TYPED) {
        TypeField bits = {0};
        bits.type = class_of(atoms, atom_in(entry)).type;
        staged.of[SITE_TYPE] = bits.field;
    }
    return staged;
}

// In local memory the first 16 bytes of a staged atom, its Front, lie together and take one read. Atom lists are
// ordered so that these reads avoid bank conflicts. Each further field has an array of its own.
enum { FRONT_FIELDS = 16 / sizeof(real) };
typedef struct ALIGNED(16) {
    real of[FRONT_FIELDS];
} Front;

typedef struct {
    Tile tile;
    GLOBAL const uint* entries;  // for each slot, its atom and periodic shift; see neighbour/grid.kernel.h
    LOCAL Front* fronts;
    LOCAL real* further_fields;
    uint capacity;  // the slots in each array
} HaloBuffer;

FUNCTION void put_staged_atom(HaloBuffer halo_buffer, uint slot, StagedAtom staged) {
    Front front;
#pragma unroll
    for (int field = 0; field < FRONT_FIELDS; ++field) front.of[field] = staged.of[field];
    halo_buffer.fronts[slot] = front;
#pragma unroll
    for (int field = FRONT_FIELDS; field < STAGED_FIELDS; ++field) {
        halo_buffer.further_fields[(field - FRONT_FIELDS) * halo_buffer.capacity + slot] = staged.of[field];
    }
}

FUNCTION StagedAtom get_staged_atom(HaloBuffer halo_buffer, uint slot) {
    const Front front = halo_buffer.fronts[slot];
    StagedAtom staged = {{0}};
#pragma unroll
    for (int field = 0; field < FRONT_FIELDS; ++field) staged.of[field] = front.of[field];
#pragma unroll
    for (int field = FRONT_FIELDS; field < STAGED_FIELDS; ++field) {
        staged.of[field] = halo_buffer.further_fields[(field - FRONT_FIELDS) * halo_buffer.capacity + slot];
    }
    return staged;
}

// Lays out the halo buffer of this group's tile in `memory`. The buffer is empty until fill_halo_buffer() is called.
FUNCTION HaloBuffer open_halo_buffer(Grid grid, Lists lists, LOCAL Front* memory) {
    const uint tile = grid.first_tile + group_index();
    const HaloBuffer halo_buffer = {lists.tiles[tile], halo_of(grid, lists, tile), memory,
                                    (LOCAL real*)(memory + grid.halo_capacity), grid.halo_capacity};
    return halo_buffer;
}

// Copies the tile halo into local memory. This ends with a barrier, so every thread of the group must call it.
FUNCTION void fill_halo_buffer(Atoms atoms, Lists lists, HaloBuffer halo_buffer) {
    // Staging an atom takes two dependent reads of device memory, the halo entry and then the atom. Each thread loads
    // several atoms at once to overlap those waits.
    enum { AT_ONCE = 3 };
    for (uint first = thread_in_group(); STAGED && first < halo_buffer.tile.halo_size;
         first += AT_ONCE * group_size()) {
        StagedAtom staged_atoms[AT_ONCE];
#pragma unroll
        for (int k = 0; k < AT_ONCE; ++k) {
            const uint slot = min(first + k * group_size(), halo_buffer.tile.halo_size - 1);
            staged_atoms[k] = stage_atom(atoms, lists, halo_buffer.tile, halo_buffer.entries[slot]);
        }
#pragma unroll
        for (int k = 0; k < AT_ONCE; ++k) {
            if (first + k * group_size() < halo_buffer.tile.halo_size)
                put_staged_atom(halo_buffer, first + k * group_size(), staged_atoms[k]);
        }
    }
    sync_group();
}

FUNCTION StagedAtom staged_atom_in(Atoms atoms, Lists lists, HaloBuffer halo_buffer, uint slot) {
    return STAGED ? get_staged_atom(halo_buffer, slot)
                  : stage_atom(atoms, lists, halo_buffer.tile, halo_buffer.entries[slot]);
}

// The force on one atom, and its share of the pair energies and the virial, summed over its neighbour list. `sums`
// holds the terms of Sums before SUM_KINETIC. If a caller ignores `sums`, the compiler drops the work on them.
typedef struct {
    real fx, fy, fz;
    real sums[SUM_KINETIC];
} PairAccumulator;

// Overwrites the flags of `rules` with the defines. The values are the same, but as constants they let the compiler
// drop the branches of the pair potential that the system does not use.
FUNCTION PairRules as_defined(PairRules rules) {
    rules.switched = SWITCHED;
    rules.charged = CHARGED;
    rules.tabulated = TABULATED;
    return rules;
}

typedef struct {
    real dx, dy, dz;  // from the neighbour to the atom that lists it
    real r2;
    real charges;  // the product of the two, which includes Coulomb's constant
} Pair;

FUNCTION Pair pair_of(StagedAtom own, StagedAtom other) {
    const real dx = own.of[SITE_X] - other.of[SITE_X];
    const real dy = own.of[SITE_Y] - other.of[SITE_Y];
    const real dz = own.of[SITE_Z] - other.of[SITE_Z];
    const Pair pair = {dx, dy, dz, dx * dx + dy * dy + dz * dz, own.of[SITE_CHARGE] * other.of[SITE_CHARGE]};
    return pair;
}

FUNCTION void add_pair(PairAccumulator* accumulator, Pair pair, PairResult result) {
    accumulator->fx += result.force_over_r * pair.dx;
    accumulator->fy += result.force_over_r * pair.dy;
    accumulator->fz += result.force_over_r * pair.dz;
    ADD_PAIR_SUMS(accumulator->sums, result, pair.dx, pair.dy, pair.dz);
}

FUNCTION void scale_accumulator(PairAccumulator* accumulator, real factor) {
    accumulator->fx *= factor;
    accumulator->fy *= factor;
    accumulator->fz *= factor;
#pragma unroll
    for (int term = 0; term < SUM_KINETIC; ++term) accumulator->sums[term] *= factor;
}

FUNCTION void add_accumulator(Sums* sums, PairAccumulator accumulator) {
#pragma unroll
    for (int term = 0; term < SUM_KINETIC; ++term) sums->of[term] += accumulator.sums[term];
}
