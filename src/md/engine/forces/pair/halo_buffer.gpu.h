// The halo buffer, which the GPU's pair loops share. An evaluator must have been included before this file.
//
// One group of threads works on one tile. The tile halo is the tile's own atoms and all those within the list radius of
// them, and is not the ghost layer of domain decomposition. The group copies the tile halo into local memory (CUDA's
// shared memory), and the neighbour lists name atoms by their index in that copy, their slot.
//
// Defines: STAGED, which says whether a tile halo fits in local memory. If not, atoms are read from device memory.
#pragma once

#include "md/engine/neighbour/lists.kernel.h"

// A StagedAtom is an atom as its neighbours see it: its position from the tile's centre, and then its payload.
// STAGED_FIELDS counts the fields in use.
enum { FIRST_PAYLOAD_FIELD = 3, STAGED_FIELDS = FIRST_PAYLOAD_FIELD + PAYLOAD_FIELDS };
typedef struct {
    real of[FIRST_PAYLOAD_FIELD + MOST_PAYLOAD_FIELDS];
} StagedAtom;

FUNCTION Payload payload_in(StagedAtom staged) {
    Payload payload;
#pragma unroll
    for (int field = 0; field < MOST_PAYLOAD_FIELDS; ++field)
        payload.of[field] = staged.of[FIRST_PAYLOAD_FIELD + field];
    return payload;
}

FUNCTION Separation separation_of(StagedAtom own, StagedAtom other) {
    const real x = own.of[0] - other.of[0];
    const real y = own.of[1] - other.of[1];
    const real z = own.of[2] - other.of[2];
    const Separation separation = {x, y, z, x * x + y * y + z * z};
    return separation;
}

// In local memory the first 16 bytes of a staged atom, its Front, lie together and take one read. Atom lists are
// ordered so that these reads avoid bank conflicts. Each further field has an array of its own.
enum { FRONT_FIELDS = 16 / sizeof(real) };
typedef struct ALIGNED(16) {
    real of[FRONT_FIELDS];
} Front;

typedef struct {
    Tile tile;
    GLOBAL const uint* entries;     // for each slot, its atom and periodic shift; see neighbour/grid.kernel.h
    GLOBAL const double* payloads;  // for the evaluator's payload_of()
    LOCAL Front* fronts;
    LOCAL real* further_fields;
    uint capacity;  // the slots in each array
} HaloBuffer;

// Reads from device memory the atom that a halo entry names, and applies the entry's periodic shift.
FUNCTION StagedAtom stage_atom(Atoms atoms, Lists lists, HaloBuffer halo_buffer, uint entry) {
    const Vec3 offset = from_centre(atoms, lists, halo_buffer.tile, entry);
    const Payload payload = payload_of(atoms, halo_buffer.payloads, atom_in(entry));
    StagedAtom staged = {{(real)offset.x, (real)offset.y, (real)offset.z}};
#pragma unroll
    for (int field = 0; field < PAYLOAD_FIELDS; ++field) staged.of[FIRST_PAYLOAD_FIELD + field] = payload.of[field];
    return staged;
}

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
FUNCTION HaloBuffer open_halo_buffer(Grid grid, Lists lists, GLOBAL const double* payloads, LOCAL Front* memory) {
    const uint tile = grid.first_tile + group_index();
    const HaloBuffer halo_buffer = {
        lists.tiles[tile], halo_of(grid, lists, tile), payloads, memory, (LOCAL real*)(memory + grid.halo_capacity),
        grid.halo_capacity};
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
            staged_atoms[k] = stage_atom(atoms, lists, halo_buffer, halo_buffer.entries[slot]);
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
                  : stage_atom(atoms, lists, halo_buffer, halo_buffer.entries[slot]);
}
