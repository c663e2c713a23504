// Pair forces of dense molecules on a GPU, from the lists of tiles/bunches.h: a thread to one atom and one lane.
#pragma once

#include "md/engine/pairs/stage.h"
#include "md/engine/tiles/bunches.h"

// What a thread needs on its way along a lane.
typedef struct {
    Atoms atoms;
    Lists lists;
    Stage stage;
    PairTable table;
    uint row;  // of its atom's type
    Site own;
    uint veil;
} Walker;

FUNCTION void add_chunks(Tally* tally, Walker walker, PairRules rules, GLOBAL const uint4* next, int length,
                         bool are_bare) {
    if (length == 0) return;
    uint4 chunk = load_once(next);
    for (int left = length; left > 0; --left) {
        const uint words[WORDS_IN_CHUNK] = {chunk.x, chunk.y, chunk.z, chunk.w};
        next += BUNCH_LANES;
        if (left > 1) chunk = load_once(next);
#pragma unroll
        for (int k = 0; k < WORDS_IN_CHUNK; ++k) {
            const Site other = site_in(walker.atoms, walker.lists, walker.stage, slot_in_word(words[k]));
            const Pair pair = pair_of(walker.own, other);
            const real r2 = (words[k] & walker.veil) != 0 ? (real)1e30 : pair.r2;  // as far as padding
            const uint types = TYPED ? walker.row + (uint)other.of[SITE_TYPE] : 0;
            add_pair(tally, pair,
                     are_bare ? interact_as_charges(rules, pair.charges, r2, inverse_sqrt(r2))
                              : interact_with_splines(rules, walker.table, walker.table[types], pair.charges, r2));
        }
    }
}

FUNCTION Tally walk_lane(Atoms atoms, Grid grid, Lists lists, Stage stage, PairRules rules, PairTable table, Lane lane,
                         uint member) {
    const int front = lane.bunch->lanes[lane.index].front;
    const int back = CHARGED != 0 ? lane.bunch->lanes[lane.index].back : 0;
    GLOBAL const uint4* back_chunks = lane.chunks + (grid.chunk_capacity - back) * BUNCH_LANES;
    for (int index = member; index < front + back; index += BUNCH_ATOMS)
        prefetch_line(index < front ? lane.chunks + index * BUNCH_LANES : back_chunks + (index - front) * BUNCH_LANES);

    const Site own = site_for(atoms, lists, stage.tile, entry_of_own(atom_of_member(lane, stage.tile, member)));
    const uint row = TYPED ? (uint)own.of[SITE_TYPE] * rules.type_count : 0;
    const Walker walker = {atoms, lists, stage, table, row, own, veil_for(member)};
    Tally tally = {0, 0, 0, {0}};
    add_chunks(&tally, walker, as_defined(rules), lane.chunks, front, false);
    add_chunks(&tally, walker, as_defined(rules), back_chunks, back, true);
    return tally;
}

// Leaves the forces on the tile's atoms, and returns this thread's sums. `memory` takes the sites, and then a force for
// each thread. A group is whole bunches.
FUNCTION Sums visit_tile(Atoms atoms, Grid grid, Lists lists, PairRules rules, PairTable table, LOCAL uint4* memory) {
    const Stage stage = open_stage(grid, lists, (LOCAL Front*)memory);
    LOCAL real* parts = STAGED ? stage.further_fields + max((int)SITE_FIELDS - (int)FRONT_FIELDS, 0) * stage.capacity
                               : (LOCAL real*)memory;
    fill_stage(atoms, lists, stage);

    Sums sums = {{0}};
    const uint thread = thread_in_group();
    const uint member = thread % BUNCH_ATOMS;
    const uint lanes = bunch_count(stage.tile) * BUNCH_LANES;
    for (uint first = 0; first < lanes; first += group_size() / BUNCH_ATOMS) {
        const uint number = first + thread / BUNCH_ATOMS;
        const Lane lane = lane_at(grid, lists, stage.tile, number);
        const bool has_atom = number < lanes && member < lane.member_count;
        Tally tally = {0, 0, 0, {0}};
        if (has_atom) tally = walk_lane(atoms, grid, lists, stage, rules, table, lane, member);
#pragma unroll
        for (int term = 0; term < SUM_KINETIC; ++term) sums.of[term] += tally.sums[term];

        sync_group();
        parts[3 * thread] = tally.fx;
        parts[3 * thread + 1] = tally.fy;
        parts[3 * thread + 2] = tally.fz;
        sync_group();
        if (has_atom && lane.index == 0) {
            Vec3 force = vec3(0, 0, 0);
#pragma unroll
            for (int other = 0; other < BUNCH_LANES; ++other) {
                LOCAL const real* part = parts + 3 * (thread + other * BUNCH_ATOMS);
                force = force + vec3(part[0], part[1], part[2]);
            }
            leave_pair_force(atoms, atom_of_member(lane, stage.tile, member), force);
        }
    }
    return sums;
}

GROUP_KERNEL(1024)
void step_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms* table,
                Motion motion, uint turn WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!may_step(atoms)) return;
    const Lists lists = LISTS;
    visit_tile(atoms, grid, lists, rules, table, local_memory);
}

GROUP_KERNEL(1024)
void measure_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms* table,
                   Motion motion, GLOBAL Sums* sums_by_tile WITH_LOCAL_MEMORY) {
    const Lists lists = LISTS;
    const Sums sums = visit_tile(ATOMS_ON_TURN(0), grid, lists, rules, table, local_memory);
    add_up_group(sums, (LOCAL double*)local_memory, sums_by_tile + group_index());
}
