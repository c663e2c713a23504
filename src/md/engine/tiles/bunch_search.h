// Makes the lists of tiles/bunches.h: a group to a tile, and a thread to a lane.
#pragma once

#include "md/engine/tiles/bunches.h"
#include "md/engine/tiles/halo.h"

// Bunches follow a path that snakes through the tile's rows and layers, so none has atoms from two far ends.
FUNCTION void form_bunches(Grid grid, Lists lists, Tile tile, GLOBAL const uint* cell_starts) {
    GLOBAL Bunch* bunches = (GLOBAL Bunch*)lists.lengths + first_bunch_of(tile.first_atom, tile.index);
    const uint row_cells = grid.x.tile_cells;
    const uint layer_cells = row_cells * grid.y.tile_cells;
    FOR_EACH_IN_GROUP (cell, tile.atom_count > 0 ? cells_in_tile(grid) : 0) {
        GLOBAL const uint* row = cell_starts + cell - cell % row_cells;
        GLOBAL const uint* layer = cell_starts + cell - cell % layer_cells;
        for (uint atom = cell_starts[cell]; atom < cell_starts[cell + 1]; ++atom) {
            const uint in_row = cell % layer_cells / row_cells % 2 ? row[0] + row[row_cells] - 1 - atom : atom;
            const uint in_layer = cell / layer_cells % 2 ? layer[0] + layer[layer_cells] - 1 - in_row : in_row;
            const uint seat = in_layer - tile.first_atom;
            bunches[seat / BUNCH_ATOMS].members[seat % BUNCH_ATOMS] = (ushort)(atom - tile.first_atom);
        }
    }
}

// Where a bunch's atoms are.
typedef struct {
    Candidate members[BUNCH_ATOMS];  // with x, y and z times -2
    float low[3];                    // as along_halo gives them
    float high[3];
} Outline;

FUNCTION Outline outline_of(Atoms atoms, Grid grid, Lists lists, Tile tile, Lane lane) {
    Outline outline;
#pragma unroll
    for (int member = 0; member < BUNCH_ATOMS; ++member) {
        const Candidate own = candidate_for(atoms, lists, tile, entry_of_own(atom_of_member(lane, tile, member)));
        const Candidate scaled = {-2 * own.x, -2 * own.y, -2 * own.z, own.square};
        outline.members[member] = scaled;

        const Vec3 s = lattice_coordinates(atoms.world->periods, vec3(own.x, own.y, own.z));
        const float place[3] = {along_halo(grid.x, s.x), along_halo(grid.y, s.y), along_halo(grid.z, s.z)};
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) {
            outline.low[axis] = member == 0 ? place[axis] : min(outline.low[axis], place[axis]);
            outline.high[axis] = member == 0 ? place[axis] : max(outline.high[axis], place[axis]);
        }
    }
    return outline;
}

FUNCTION bool is_in_reach(Grid grid, const Outline* outline, Candidate other) {
    float least = grid.reach_squared;
#pragma unroll
    for (int member = 0; member < BUNCH_ATOMS; ++member) {
        const Candidate own = outline->members[member];
        const float excess = own.square + own.x * other.x + own.y * other.y + own.z * other.z;
        least = member == 0 ? excess : fmin(least, excess);
    }
    return least + other.square < grid.reach_squared;
}

// Bit k is for the slot k BUNCH_LANES before the last.
typedef struct {
    uint in_reach;
    uint bare;
    uint last;
} Finds;

// At up to 32 slots of one lane. Words are written afterwards, since a branch here would cost more than the test.
FUNCTION Finds look_along(Atoms atoms, Grid grid, Lists lists, Halo halo, const Outline* outline, uint first,
                          uint end) {
    Finds finds = {0, 0, 0};
#pragma unroll 2
    for (uint slot = first; slot < min(end, first + 32 * BUNCH_LANES); slot += BUNCH_LANES) {
        const Candidate other =
            STAGED ? halo.candidates[slot] : candidate_for(atoms, lists, halo.tile, halo.entries[slot]);
        finds.in_reach = 2 * finds.in_reach + is_in_reach(grid, outline, other);
        finds.bare = 2 * finds.bare + badge_in(atoms, halo, slot) % 2;
        finds.last = slot;
    }
    return finds;
}

// One end of a lane, as it is being filled.
typedef struct {
    uint4 chunk;
    uint words;
} End;

FUNCTION void append_word(End* end, Grid grid, Lane lane, bool is_back, uint word) {
    const uint4 shifted = {end->chunk.y, end->chunk.z, end->chunk.w, word};
    const uint index = end->words / WORDS_IN_CHUNK;
    end->chunk = shifted;
    end->words += 1;
    if (end->words % WORDS_IN_CHUNK == 0 && index < grid.chunk_capacity)
        lane.chunks[(is_back ? grid.chunk_capacity - 1 - index : index) * BUNCH_LANES] = shifted;
}

FUNCTION void append_slots(End* end, Grid grid, Lane lane, bool is_back, uint last, uint bits) {
    for (; bits != 0; bits ^= 1U << highest_bit(bits))
        append_word(end, grid, lane, is_back, word_for(last - highest_bit(bits) * BUNCH_LANES));
}

// A lane has the slots that equal its index modulo BUNCH_LANES, so a bunch's lanes read different banks.
FUNCTION void list_lane(Atoms atoms, Grid grid, Lists lists, Halo halo, Lane lane) {
    const Outline outline = outline_of(atoms, grid, lists, halo.tile, lane);
    const int first_row = max((int)outline.low[1] - grid.y.reach_cells, 0);
    const int end_row = min((int)outline.high[1] + grid.y.reach_cells + 1, halo_width(grid.y));
    const int end_layer = min((int)outline.high[2] + grid.z.reach_cells + 1, halo_width(grid.z));

    End front = ALL_ZERO;
    End back = ALL_ZERO;
    for (int layer = max((int)outline.low[2] - grid.z.reach_cells, 0); layer < end_layer; ++layer) {
        for (int row = first_row; row < end_row; ++row) {
            const float reach = reach_along_x(grid, gap_to_row(outline.low[1], outline.high[1], row),
                                              gap_to_row(outline.low[2], outline.high[2], layer));
            if (reach < 0) continue;
            const Slots slots = slots_in_row(grid, halo, row, layer, outline.low[0], outline.high[0], reach);
            for (uint first = slots.first + (lane.index - slots.first) % BUNCH_LANES; first < slots.end;
                 first += 32 * BUNCH_LANES) {
                const Finds finds = look_along(atoms, grid, lists, halo, &outline, first, slots.end);
                append_slots(&front, grid, lane, false, finds.last, finds.in_reach & ~finds.bare);
                append_slots(&back, grid, lane, true, finds.last, finds.in_reach & finds.bare);
            }
        }
    }
    while (front.words % WORDS_IN_CHUNK != 0) append_word(&front, grid, lane, false, 0);
    while (back.words % WORDS_IN_CHUNK != 0) append_word(&back, grid, lane, true, 0);

    const uint chunks = (front.words + back.words) / WORDS_IN_CHUNK;
    const bool fits = chunks <= grid.chunk_capacity;
    if (!fits) report_overflow(atoms, &atoms.control->chunks_wanted, chunks);
    lane.bunch->lanes[lane.index].front = (ushort)(fits ? front.words / WORDS_IN_CHUNK : 0);
    lane.bunch->lanes[lane.index].back = (ushort)(fits ? back.words / WORDS_IN_CHUNK : 0);
}

// Hides from a member the slots of itself, of its excluded partners, and of atoms on other folds.
FUNCTION void veil_slots(Atoms atoms, Grid grid, Halo halo, EXCLUSION_PARAMETERS, Lane lane, uint member) {
    const uint atom = atom_of_member(lane, halo.tile, member);
    const uint id = atoms.tags[atom].id;
    const Excluded excluded = excluded_by(partner_starts, partner_ids, true, id);
    const uint lowest = excluded.count > 0 ? min(id, excluded.lowest) : id;
    const uint span = max(id, excluded.highest) - lowest;
    const uint front = lane.bunch->lanes[lane.index].front;
    const uint length = front + lane.bunch->lanes[lane.index].back;

    enum { AT_ONCE = 4 };  // trips to memory
    for (uint first = 0; first < length; first += AT_ONCE) {
        GLOBAL uint4* places[AT_ONCE];
        uint4 chunks[AT_ONCE];
#pragma unroll
        for (uint k = 0; k < AT_ONCE; ++k) {
            const uint index = min(first + k, length - 1);
            places[k] = lane.chunks + (index < front ? index : index + grid.chunk_capacity - length) * BUNCH_LANES;
            chunks[k] = *places[k];
        }
#pragma unroll
        for (uint k = 0; k < AT_ONCE; ++k) {
            const uint words[WORDS_IN_CHUNK] = {chunks[k].x, chunks[k].y, chunks[k].z, chunks[k].w};
#pragma unroll
            for (uint w = 0; w < WORDS_IN_CHUNK; ++w) {
                const uint slot = slot_in_word(words[w]);
                const uint other = badge_in(atoms, halo, slot) / 2;
                const bool is_tied = other - lowest <= span && (other == id || is_among(excluded, other));
                if (is_tied || (FOLDED && !truly_near(grid, atoms.images, atom, halo.entries[slot])))
                    atomic_or((GLOBAL uint*)places[k] + w, veil_for(member));
            }
        }
    }
}

GROUP_KERNEL(1024)
void list_neighbours(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, EXCLUSION_PARAMETERS,
                     GLOBAL const uint* cell_starts WITH_LOCAL_MEMORY) {
    if (!control->rebuilding) return;
    const Atoms atoms = ATOMS_ON_TURN(0);
    const Lists lists = LISTS;
    const Halo halo = gather_halo(atoms, grid, lists, cell_starts, local_memory);
    const uint lanes = bunch_count(halo.tile) * BUNCH_LANES;

    form_bunches(grid, lists, halo.tile, cell_starts + halo.tile.index * cells_in_tile(grid));
    sync_group();
    FOR_EACH_IN_GROUP (lane, lanes) list_lane(atoms, grid, lists, halo, lane_at(grid, lists, halo.tile, lane));
    sync_group();
    FOR_EACH_IN_GROUP (item, lanes * BUNCH_ATOMS) {
        const Lane lane = lane_at(grid, lists, halo.tile, item / BUNCH_ATOMS);
        veil_slots(atoms, grid, halo, partner_starts, partner_ids, lane, item % BUNCH_ATOMS);
    }
}
