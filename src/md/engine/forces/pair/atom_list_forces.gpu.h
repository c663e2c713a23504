// Pair forces on a GPU. A group stages its tile's halo in local memory, and each thread walks one atom's full list.
// Every pair is computed twice; in return there are no atomics, sums have a fixed order, and the step is fused in.
#pragma once

#include "md/engine/forces/pair/halo_buffer.gpu.h"
#include "md/engine/neighbour/atom_list/list_writer.gpu.h"

FUNCTION Stage stage_halo(Atoms atoms, Grid grid, Lists lists, LOCAL Front* memory) {
    const Stage stage = open_stage(grid, lists, memory);
    if (thread_in_group() < stage.tile.atom_count) {  // what the walk needs first
        const uint atom = stage.tile.first_atom + thread_in_group();
        prefetch_line(lists.lengths + atom);
        prefetch_chunk(first_chunk_of(grid, lists, atom));
        prefetch_chunk(first_chunk_of(grid, lists, atom) + CHUNK_STRIDE);
    }
    fill_stage(atoms, lists, stage);
    return stage;
}

FUNCTION Tally walk_list(Atoms atoms, Grid grid, Lists lists, Stage stage, PairRules rules,
                         GLOBAL const LennardJonesTerms* table, uint atom) {
    // Chunks take turns in two sets of registers, so that one is on its way while the other is worked through.
    GLOBAL const uint* next = first_chunk_of(grid, lists, atom);
    Chunk chunks[2] = {load_chunk(next), load_chunk(next + CHUNK_STRIDE)};
    next += 2 * CHUNK_STRIDE;

    // What the step needs afterwards. All the prefetches together save 5% of a step of lj1m in mixed, on an H100.
    if (!MOLECULAR) {
        prefetch_line(lists.anchors + atom);
        prefetch_line(atoms.tags + atom);
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) prefetch_line(atoms.velocities.numbers + axis * atoms.count + atom);
    }

    const Site own = site_for(atoms, lists, stage.tile, entry_of_own(atom));
    GLOBAL const LennardJonesTerms* row = table + (TYPED ? type_of(own) * rules.type_count : 0);
    const LennardJonesTerms only_terms = table[0];
    const int length = lists.lengths[atom];
    if (length > 3) {
        prefetch_chunk(next);
        prefetch_chunk(next + CHUNK_STRIDE);
    }

    Tally tally = {0, 0, 0, {0}};
    for (int left = length; left > 0; left -= 2) {
#pragma unroll
        for (int turn = 0; turn < 2; ++turn) {
            if (turn == left) break;
#pragma unroll
            for (int column = 0; column < COLUMNS; ++column) {
                const Site other = site_in(atoms, lists, stage, slot_in_chunk(chunks[turn], column));
                const Pair pair = pair_of(own, other);
                const LennardJonesTerms terms = TYPED ? row[type_of(other)] : only_terms;
                add_pair(&tally, pair, interact_with_splines(as_defined(rules), table, terms, pair.charges, pair.r2));
            }
            if (left > turn + 2) chunks[turn] = load_chunk(next);
            next += CHUNK_STRIDE;
        }
    }
    return tally;
}

GROUP_KERNEL(1024)
void step_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms* table,
                Motion motion, uint turn WITH_LOCAL_MEMORY) {
    await_earlier();
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!begin_pairs(atoms, MOLECULAR, turn)) return;
    const Lists lists = LISTS;
    const Stage stage = stage_halo(atoms, grid, lists, (LOCAL Front*)local_memory);

    FOR_EACH_IN_GROUP (own, stage.tile.atom_count) {
        const uint atom = stage.tile.first_atom + own;
        const Tally tally = walk_list(atoms, grid, lists, stage, rules, table, atom);
        use_pair_force(atoms, MOLECULAR, lists, stage.tile, motion, atom, vec3(tally.fx, tally.fy, tally.fz));
    }
}

GROUP_KERNEL(1024)
void measure_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms* table,
                   Motion motion, GLOBAL Sums* sums_by_tile WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_ON_TURN(0);
    const Lists lists = LISTS;
    const Stage stage = stage_halo(atoms, grid, lists, (LOCAL Front*)local_memory);

    Sums sums = {{0}};
    FOR_EACH_IN_GROUP (own, stage.tile.atom_count) {
        const uint atom = stage.tile.first_atom + own;
        const Tally tally = walk_list(atoms, grid, lists, stage, rules, table, atom);
        add_tally(&sums, tally);
        measure_pair_force(atoms, MOLECULAR, motion, atom, vec3(tally.fx, tally.fy, tally.fz), &sums);
    }
    add_up_group(sums, (LOCAL double*)local_memory, sums_by_tile + group_index());
}
