// The pair loop over a GPU's atom lists: a full Verlet neighbour list for each atom, laid out as
// neighbour/atom_list/list_writer.gpu.h describes. A group copies its tile halo into local memory, and each thread
// walks one atom's list. Every pair is computed twice; in return there are no atomics, and sums have a fixed order.
// An evaluator must have been included before this file.
//
// Defines: LIST_LANES, which is `TilePlan::list_lanes`. A small system has too few atoms to keep a GPU busy, so that
// many lanes of a warp share one list, and take its chunks in turn. MOST_THREADS is `TilePlan::most_threads`.
#pragma once

#include "kernel/warps.h"
#include "md/engine/forces/pair/halo_buffer.gpu.h"
#include "md/engine/neighbour/atom_list/list_writer.gpu.h"

// LANE_STRIDE is the distance between two chunks that a lane reads one after the other.
enum { ATOMS_IN_WARP = WARP_SIZE / LIST_LANES, LANE_STRIDE = LIST_LANES * CHUNK_STRIDE };

// Shares the tile's atoms among the threads of the group, as `seat`s of which LIST_LANES have the same atom. Those lie
// ATOMS_IN_WARP apart in one warp, so that neighbouring lanes still have neighbouring atoms, as the lists' columns
// want. Lanes that share lists must stay together, so the last warp is filled up with spare seats.
#define FOR_EACH_SEAT(seat, tile) FOR_EACH_IN_GROUP (seat, seats_in(tile))

FUNCTION uint seats_in(Tile tile) {
    return LIST_LANES == 1 ? tile.atom_count : (tile.atom_count + ATOMS_IN_WARP - 1) / ATOMS_IN_WARP * WARP_SIZE;
}

FUNCTION uint index_in_tile(uint seat) {
    return LIST_LANES == 1 ? seat : seat / WARP_SIZE * ATOMS_IN_WARP + seat % ATOMS_IN_WARP;
}

// Which of its atom's seats this is, from 0.
FUNCTION uint turn_of(uint seat) {
    return LIST_LANES == 1 ? 0 : seat % WARP_SIZE / ATOMS_IN_WARP;
}

FUNCTION bool is_spare(Tile tile, uint seat) {
    return LIST_LANES > 1 && index_in_tile(seat) >= tile.atom_count;
}

// A spare seat repeats the tile's first atom.
FUNCTION uint atom_at(Tile tile, uint seat) {
    return tile.first_atom + (is_spare(tile, seat) ? 0 : index_in_tile(seat));
}

// True for one seat of each atom, which is to use the totals.
FUNCTION bool leads_list(Tile tile, uint seat) {
    return turn_of(seat) == 0 && !is_spare(tile, seat);
}

FUNCTION GLOBAL const uint* first_chunk_at(Grid grid, Lists lists, Tile tile, uint seat) {
    return first_chunk_of(grid, lists, atom_at(tile, seat)) + turn_of(seat) * CHUNK_STRIDE;
}

// Fills the halo buffer, and meanwhile prefetches the start of each thread's list. Every thread of the group must call
// this.
FUNCTION HaloBuffer stage_halo(Atoms atoms, Grid grid, Lists lists, GLOBAL const double* payloads,
                               LOCAL Front* memory) {
    const HaloBuffer halo_buffer = open_halo_buffer(grid, lists, payloads, memory);
    const uint seat = thread_in_group();
    if (seat < seats_in(halo_buffer.tile)) {  // what walk_list() reads first
        prefetch_line(lists.lengths + atom_at(halo_buffer.tile, seat));
        prefetch_chunk(first_chunk_at(grid, lists, halo_buffer.tile, seat));
        prefetch_chunk(first_chunk_at(grid, lists, halo_buffer.tile, seat) + LANE_STRIDE);
    }
    fill_halo_buffer(atoms, lists, halo_buffer);
    return halo_buffer;
}

// Gives each of the lanes that share a list the sum of their totals.
FUNCTION PairTotals over_list_lanes(PairTotals totals) {
#pragma unroll
    for (uint distance = WARP_SIZE / 2; distance >= ATOMS_IN_WARP; distance /= 2) {
#pragma unroll
        for (int k = 0; k < OUTPUTS; ++k) totals.outputs[k] += from_across(totals.outputs[k], distance);
    }
    return totals;
}

// Sums the pairs in the list of a seat's atom. Each of the atom's seats gets the whole of the outputs, and its own part
// of the sums; a spare seat has no part. The list is in chunks of COLUMNS slots. Spare places name padding slots, which
// are out of every atom's range, so a chunk needs no test for the end of the list.
//
// `is_fused` says that the atom's step will follow, whose data is then prefetched.
FUNCTION PairTotals walk_list(Atoms atoms, Grid grid, Lists lists, HaloBuffer halo_buffer, Evaluator evaluator,
                              uint seat, bool is_fused) {
    // Chunks alternate between two sets of registers, so that one chunk is being loaded while the other is worked
    // through.
    const uint atom = atom_at(halo_buffer.tile, seat);
    GLOBAL const uint* next = first_chunk_at(grid, lists, halo_buffer.tile, seat);
    Chunk chunks[2] = {load_chunk(next), load_chunk(next + LANE_STRIDE)};
    next += 2 * LANE_STRIDE;

    // All the prefetches together save 5% of a step of the lj1m benchmark, in mixed precision on an H100.
    if (is_fused) {
        prefetch_line(lists.anchors + atom);
        prefetch_line(atoms.tags + atom);
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) prefetch_line(atoms.velocities.numbers + axis * atoms.count + atom);
    }

    const StagedAtom own = stage_atom(atoms, lists, halo_buffer, entry_of_own(atom));
    const int length =
        is_spare(halo_buffer.tile, seat) ? 0 : (lists.lengths[atom] + LIST_LANES - 1 - turn_of(seat)) / LIST_LANES;
    if (length > 3) {
        prefetch_chunk(next);
        prefetch_chunk(next + LANE_STRIDE);
    }

    PairTotals totals = ALL_ZERO;
    for (int left = length; left > 0; left -= 2) {
#pragma unroll
        for (int ahead = 0; ahead < 2; ++ahead) {
            if (ahead == left) break;
#pragma unroll
            for (int column = 0; column < COLUMNS; ++column) {
                const StagedAtom other =
                    staged_atom_in(atoms, lists, halo_buffer, slot_in_chunk(chunks[ahead], column));
                add_share(&totals,
                          evaluate_pair(evaluator, payload_in(own), payload_in(other), separation_of(own, other)));
            }
            if (left > ahead + 2) chunks[ahead] = load_chunk(next);
            next += LANE_STRIDE;
        }
    }
    return over_list_lanes(totals);
}

// Finds the pair forces of a step for this group's tile. The same thread then moves its atom and checks it against the
// half skin, or in a MOLECULAR system stores the force for a later launch.
FUNCTION void step_tile(Atoms atoms, Grid grid, Lists lists, Evaluator evaluator, LOCAL Front* memory) {
    const HaloBuffer halo_buffer = stage_halo(atoms, grid, lists, 0, memory);
    const Tile tile = halo_buffer.tile;
    FOR_EACH_SEAT(seat, tile) {
        const PairTotals totals = walk_list(atoms, grid, lists, halo_buffer, evaluator, seat, !MOLECULAR);
        if (leads_list(tile, seat))
            use_pair_force(atoms, MOLECULAR, lists, tile, atom_at(tile, seat), outputs_of(totals));
    }
}
