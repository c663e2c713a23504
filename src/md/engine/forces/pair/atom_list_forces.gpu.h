// Pair forces on a GPU from atom lists: a full Verlet neighbour list for each atom, laid out as
// neighbour/atom_list/list_writer.gpu.h describes. A group copies its tile halo into local memory, and each thread
// walks one atom's list. Every pair is computed twice; in return there are no atomics, sums have a fixed order, and the
// integrator is fused in unless the system is MOLECULAR.
#pragma once

#include "md/engine/forces/pair/halo_buffer.gpu.h"
#include "md/engine/neighbour/atom_list/list_writer.gpu.h"

// Fills the halo buffer, and meanwhile prefetches the start of each thread's list. Every thread of the group must call
// this.
FUNCTION HaloBuffer stage_halo(Atoms atoms, Grid grid, Lists lists, LOCAL Front* memory) {
    const HaloBuffer halo_buffer = open_halo_buffer(grid, lists, memory);
    if (thread_in_group() < halo_buffer.tile.atom_count) {  // what walk_list() reads first
        const uint atom = halo_buffer.tile.first_atom + thread_in_group();
        prefetch_line(lists.lengths + atom);
        prefetch_chunk(first_chunk_of(grid, lists, atom));
        prefetch_chunk(first_chunk_of(grid, lists, atom) + CHUNK_STRIDE);
    }
    fill_halo_buffer(atoms, lists, halo_buffer);
    return halo_buffer;
}

// Sums the pairs in one atom's list. The list is in chunks of COLUMNS slots. Spare places name padding slots, which are
// out of every atom's range, so a chunk needs no test for the end of the list.
FUNCTION PairAccumulator walk_list(Atoms atoms, Grid grid, Lists lists, HaloBuffer halo_buffer, PairRules rules,
                                   GLOBAL const LennardJonesTerms* table, uint atom) {
    // Chunks alternate between two sets of registers, so that one chunk is being loaded while the other is worked
    // through.
    GLOBAL const uint* next = first_chunk_of(grid, lists, atom);
    Chunk chunks[2] = {load_chunk(next), load_chunk(next + CHUNK_STRIDE)};
    next += 2 * CHUNK_STRIDE;

    // The fused integrator reads these after the loop. All the prefetches together save 5% of a step of the lj1m
    // benchmark, in mixed precision on an H100.
    if (!MOLECULAR) {
        prefetch_line(lists.anchors + atom);
        prefetch_line(atoms.tags + atom);
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) prefetch_line(atoms.velocities.numbers + axis * atoms.count + atom);
    }

    const StagedAtom own = stage_atom(atoms, lists, halo_buffer.tile, entry_of_own(atom));
    GLOBAL const LennardJonesTerms* row = table + (TYPED ? type_of(own) * rules.type_count : 0);
    const LennardJonesTerms only_terms = table[0];
    const int length = lists.lengths[atom];
    if (length > 3) {
        prefetch_chunk(next);
        prefetch_chunk(next + CHUNK_STRIDE);
    }

    PairAccumulator accumulator = {0, 0, 0, {0}};
    for (int left = length; left > 0; left -= 2) {
#pragma unroll
        for (int ahead = 0; ahead < 2; ++ahead) {
            if (ahead == left) break;
#pragma unroll
            for (int column = 0; column < COLUMNS; ++column) {
                const StagedAtom other =
                    staged_atom_in(atoms, lists, halo_buffer, slot_in_chunk(chunks[ahead], column));
                const Pair pair = pair_of(own, other);
                const LennardJonesTerms terms = TYPED ? row[type_of(other)] : only_terms;
                add_pair(&accumulator, pair,
                         interact_with_splines(as_defined(rules), table, terms, pair.charges, pair.r2));
            }
            if (left > ahead + 2) chunks[ahead] = load_chunk(next);
            next += CHUNK_STRIDE;
        }
    }
    return accumulator;
}

// Finds the pair forces of a step, with one group for each tile. The same thread then moves its atom and checks it
// against the half skin, or in a MOLECULAR system stores the force for a later launch.
GROUP_KERNEL(1024)
void step_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms* table,
                uint parity WITH_LOCAL_MEMORY) {
    await_earlier();
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!begin_pairs(atoms, MOLECULAR, parity)) return;
    const Lists lists = LISTS;
    const HaloBuffer halo_buffer = stage_halo(atoms, grid, lists, (LOCAL Front*)local_memory);

    FOR_EACH_IN_GROUP (own, halo_buffer.tile.atom_count) {
        const uint atom = halo_buffer.tile.first_atom + own;
        const PairAccumulator accumulator = walk_list(atoms, grid, lists, halo_buffer, rules, table, atom);
        use_pair_force(atoms, MOLECULAR, lists, halo_buffer.tile, *atoms.integrator, atom,
                       vec3(accumulator.fx, accumulator.fy, accumulator.fz));
    }
}

// Finds the pair forces, energies and virial without advancing the state, and leaves one Sums for each tile.
GROUP_KERNEL(1024)
void measure_tiles(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms* table,
                   GLOBAL Sums* sums_by_tile WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const Lists lists = LISTS;
    const HaloBuffer halo_buffer = stage_halo(atoms, grid, lists, (LOCAL Front*)local_memory);

    Sums sums = {{0}};
    FOR_EACH_IN_GROUP (own, halo_buffer.tile.atom_count) {
        const uint atom = halo_buffer.tile.first_atom + own;
        const PairAccumulator accumulator = walk_list(atoms, grid, lists, halo_buffer, rules, table, atom);
        add_accumulator(&sums, accumulator);
        measure_pair_force(atoms, MOLECULAR, *atoms.integrator, atom,
                           vec3(accumulator.fx, accumulator.fy, accumulator.fz), &sums);
    }
    STORE_GROUP_SUMS(sums, sums_by_tile + group_index());
}
