// Pair forces of dense molecular systems on a GPU, from the cluster lists that
// neighbour/cluster_list/i_clusters.kernel.h describes.
//
// An i-cluster is four nearby atoms, its members, that share one neighbour list. One group works on a tile, and one
// warp on an i-cluster. Every lane keeps all the members in registers, and in each iteration takes one neighbour from
// the list and computes its pairs with them. Unlike in GROMACS, the neighbours are single atoms and not j-clusters.
// With half lists, the force on the neighbour (the j-force) goes to shared_force_buffer.gpu.h.
//
// This loop takes no other evaluator than the force field's. It is the fast path for Lennard-Jones with Coulomb, and
// sorts its pairs by which of the two they need.
//
// Defines: ONE_CUTOFF, which is PairArithmetic::has_one_cutoff. The cutoff then comes from PairRules, so without a
// switch only half of a row of LennardJonesTerms has to be loaded.
#pragma once

#include "kernel/warps.h"
#include "md/engine/forces/pair/force_field_program.gpu.h"
#include "md/engine/forces/pair/shared_force_buffer.gpu.h"

// One lane's cursor in an i-cluster's list, which is a ring of 32-bit words. A warp reads WARP_SIZE consecutive words
// in each iteration, and loads them one iteration before it needs them.
typedef struct {
    GLOBAL const uint* words;
    uint capacity;
    uint ring_index;  // of the word to load next; it may be past the end of the ring
    uint word;        // for this iteration
    uint next_word;   // for the next iteration
} Reader;

// Returns ring_index % capacity, for ring_index < 2 * capacity. Below `capacity` the unsigned difference wraps round to
// a large number, and min() picks `ring_index`.
FUNCTION uint in_ring(uint ring_index, uint capacity) {
    return min(ring_index, ring_index - capacity);
}

// Moves on to the next word and starts to load the one after it: a software prefetch. Call this at the end of an
// iteration, so that the load has the whole of the next iteration to arrive in. If it is called at the start, the
// compiler moves the load down to save a register and the iteration waits for it, which costs a seventh of the kernel's
// time.
FUNCTION void read_on(Reader* reader) {
    reader->word = reader->next_word;
    reader->ring_index = in_ring(reader->ring_index, reader->capacity);
    reader->next_word = load_once(reader->words + reader->ring_index);
    reader->ring_index += WARP_SIZE;
}

// Returns a cursor at the first of the Coulomb-only neighbours. These lie at the end of the ring, so the cursor wraps
// round from them to the other neighbours. Each lane also prefetches the cache line of one later iteration.
FUNCTION Reader open_ring(GLOBAL const uint* words, uint capacity, ICluster i_cluster) {
    const uint start = capacity - i_cluster.coulomb_only_words;
    const uint later = (lane_in_warp() + 2) * WARP_SIZE;
    Reader reader = {words, warp_broadcast(capacity), start + lane_in_warp(), 0, 0};
    read_on(&reader);
    read_on(&reader);
    if (later < i_cluster.words) prefetch_line(words + in_ring(start + later, capacity));

    // No word exceeds this bound, so the value stays the same. Using the first word here makes the GPU wait for its
    // load before the loop; otherwise every iteration would wait for the newest load.
    reader.word = min(reader.word, ALL_EXCLUSION_BITS | word_for(0xFFFF));
    return reader;
}

// The members of an i-cluster, and this lane's partial sums for each.
typedef struct {
    StagedAtom staged_atoms[I_CLUSTER_ATOMS];
    uint rows[I_CLUSTER_ATOMS];  // the index in the pair table at which each member's type starts
    PairTotals totals[I_CLUSTER_ATOMS];
} ClusterAccumulator;

FUNCTION real charge_of(StagedAtom staged) {
    return payload_in(staged).of[PAYLOAD_CHARGE];
}

FUNCTION void add_both_ways(PairTotals* totals, JForce* j_force, PairShare share) {
    add_share(totals, share);
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) j_force->of[axis] -= share.from_other[axis];
}

FUNCTION void scale_totals(PairTotals* totals, real factor) {
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) totals->outputs[axis] *= factor;
    UNROLLED
    for (int term = 0; term < SUM_KINETIC; ++term) totals->sums[term] *= factor;
}

// Adds the pairs of all members with a Coulomb-only neighbour that none of them excludes, and returns the j-force. Full
// lists need no j-force, and save a product here by treating the members as unit charges; walk_ring() multiplies by the
// members' charges afterwards.
FUNCTION JForce feel_coulomb_only(ClusterAccumulator* own, PairRules rules, StagedAtom other) {
    JForce j_force = {{0}};
    FOR_EACH_IN_I_CLUSTER (member) {
        const Separation separation = separation_of(own->staged_atoms[member], other);
        const real charges = HALF_LISTS ? charge_of(own->staged_atoms[member]) * charge_of(other) : charge_of(other);
        const PairResult result = interact_as_charges(rules, charges, separation.r2, inverse_sqrt(separation.r2));
        add_both_ways(&own->totals[member], &j_force, share_of(result, separation));
    }
    return j_force;
}

// Adds the pairs of all members with any neighbour, and returns the j-force. A member skips the neighbour if its
// exclusion bit is set in `word`. The members from `first_coulomb_only` on must be Coulomb-only atoms.
FUNCTION JForce feel_any_atom(ClusterAccumulator* own, int first_coulomb_only, PairRules rules, PairTable table,
                              uint word, StagedAtom other) {
    JForce j_force = {{0}};
    FOR_EACH_IN_I_CLUSTER (member) {
        const Separation separation = separation_of(own->staged_atoms[member], other);
        const real charges = charge_of(own->staged_atoms[member]) * charge_of(other);
        const bool is_excluded = (word & FIRST_EXCLUSION_BIT << member) != 0;
        const real r2 = is_excluded ? (real)1e30 : separation.r2;  // out of range, like padding
        LennardJonesTerms terms = table[TYPED ? own->rows[member] + type_in(payload_in(other)) : 0];
        if (ONE_CUTOFF) terms.cutoff_squared = rule_constant(&rules, CORRECTION_END);
        const PairResult result = member < first_coulomb_only
                                      ? interact_with_splines(rules, table, terms, charges, r2)
                                      : interact_as_charges(rules, charges, r2, inverse_sqrt(r2));
        add_both_ways(&own->totals[member], &j_force, share_of(result, separation));
    }
    return j_force;
}

// Sums the members' forces over the warp, and stores each as its atom's pair force. Slot 0 marks a missing member.
FUNCTION void leave_forces(Atoms atoms, const ClusterAccumulator* own, GLOBAL const ICluster* i_cluster,
                           GLOBAL const uint* entries) {
    real fx[I_CLUSTER_ATOMS];
    real fy[I_CLUSTER_ATOMS];
    real fz[I_CLUSTER_ATOMS];
    FOR_EACH_IN_I_CLUSTER (member) {
        fx[member] = own->totals[member].outputs[0];
        fy[member] = own->totals[member].outputs[1];
        fz[member] = own->totals[member].outputs[2];
    }
    share_out_sums(fx, I_CLUSTER_ATOMS);
    share_out_sums(fy, I_CLUSTER_ATOMS);
    share_out_sums(fz, I_CLUSTER_ATOMS);
    if (lane_in_warp() * I_CLUSTER_ATOMS % WARP_SIZE != 0) return;
    UNROLLED
    for (int k = 0; k * WARP_SIZE < I_CLUSTER_ATOMS; ++k) {
        const uint slot = i_cluster->slots[lane_in_warp() * I_CLUSTER_ATOMS / WARP_SIZE + k];
        if (slot != 0) leave_pair_force(atoms, atom_in(entries[slot]), vec3(fx[k], fy[k], fz[k]));
    }
}

// Runs feel_any_atom() over the next `iterations` words of each lane. Callers pass a constant for `first_coulomb_only`,
// so the loop has no branch on the kind of member.
FUNCTION void walk_on(Atoms atoms, Lists lists, HaloBuffer halo_buffer, SharedForceBuffer force_buffer, PairRules rules,
                      PairTable table, int first_coulomb_only, uint iterations, Reader* reader,
                      ClusterAccumulator* own) {
#pragma unroll 1
    for (; iterations > 0; --iterations, read_on(reader)) {
        const uint slot = slot_in_word(reader->word);
        add_j_force(atoms, force_buffer, halo_buffer, slot,
                    feel_any_atom(own, first_coulomb_only, rules, table, reader->word,
                                  staged_atom_in(atoms, lists, halo_buffer, slot)));
    }
}

FUNCTION bool is_in_range(Grid grid, const ClusterAccumulator* own, StagedAtom other) {
    bool is_in = false;
    FOR_EACH_IN_I_CLUSTER (member) is_in |= separation_of(own->staged_atoms[member], other).r2 < grid.range_squared;
    return is_in;
}

// The outer shell holds neighbours that lay well beyond the cutoff when the list was made. In most iterations no lane
// finds one in range, and the warp stops at the distances, for a third of the cost. That is too short to hide the load
// of the next word, so several are loaded at once, which saves dhfr27 2% on an H200.
FUNCTION void walk_outer_shell(Atoms atoms, Grid grid, Lists lists, HaloBuffer halo_buffer,
                               SharedForceBuffer force_buffer, PairRules rules, PairTable table, int iterations,
                               Reader* reader, ClusterAccumulator* own) {
    enum { AT_ONCE = 4 };
#pragma unroll 1
    for (int left = iterations; left > 0; left -= AT_ONCE) {
        uint words[AT_ONCE];
        UNROLLED
        for (int k = 0; k < AT_ONCE; ++k, read_on(reader)) words[k] = reader->word;
        uint in_range = 0;
        UNROLLED
        for (int k = 0; k < AT_ONCE; ++k) {
            if (k >= left) break;
            const StagedAtom other = staged_atom_in(atoms, lists, halo_buffer, slot_in_word(words[k]));
            if (warp_ballot(is_in_range(grid, own, other)) != 0) in_range |= 1U << k;
        }
#pragma unroll 1
        for (; in_range != 0; in_range /= 2) {
            const uint slot = slot_in_word(words[0]);
            if (in_range % 2 != 0)
                add_j_force(atoms, force_buffer, halo_buffer, slot,
                            feel_any_atom(own, I_CLUSTER_ATOMS, rules, table, words[0],
                                          staged_atom_in(atoms, lists, halo_buffer, slot)));
            UNROLLED
            for (int k = 1; k < AT_ONCE; ++k) words[k - 1] = words[k];
        }
    }
}

// Walks the list of the tile's i-cluster number `index`, and returns this lane's partial sums for the members. The list
// has three parts, each with its own loop: the Coulomb-only neighbours, the other near neighbours, and the outer shell.
FUNCTION ClusterAccumulator walk_ring(Atoms atoms, Grid grid, Lists lists, HaloBuffer halo_buffer,
                                      SharedForceBuffer force_buffer, PairRules rules, PairTable table, uint index) {
    const ICluster i_cluster = i_clusters_of(lists, halo_buffer.tile)[index];
    Reader reader =
        open_ring(ring_of(grid, lists, halo_buffer.tile, index), grid.chunk_capacity * WORDS_IN_CHUNK, i_cluster);
    ClusterAccumulator own = ALL_ZERO;
    FOR_EACH_IN_I_CLUSTER (member)
        own.staged_atoms[member] = staged_atom_in(atoms, lists, halo_buffer, i_cluster.slots[member]);

    const uint coulomb_only_iterations = CHARGED != 0 ? i_cluster.coulomb_only_words / WARP_SIZE : 0;
#pragma unroll 1
    for (uint iteration = 0; iteration < coulomb_only_iterations; ++iteration, read_on(&reader)) {
        const uint slot = slot_in_word(reader.word);
        add_j_force(atoms, force_buffer, halo_buffer, slot,
                    feel_coulomb_only(&own, rules, staged_atom_in(atoms, lists, halo_buffer, slot)));
    }
    if (CHARGED != 0 && !HALF_LISTS) {
        FOR_EACH_IN_I_CLUSTER (member) scale_totals(&own.totals[member], charge_of(own.staged_atoms[member]));
    }

    FOR_EACH_IN_I_CLUSTER (member)
        own.rows[member] = warp_broadcast(type_in(payload_in(own.staged_atoms[member])) * rules.type_count);

    // In water, one or two members of an i-cluster have a Lennard-Jones force, so those cases have loops of their own.
    const uint iterations = i_cluster.words / WARP_SIZE - coulomb_only_iterations - i_cluster.outer_iterations;
    if (CHARGED == 0 || i_cluster.first_coulomb_only > 2) {
        walk_on(atoms, lists, halo_buffer, force_buffer, rules, table, I_CLUSTER_ATOMS, iterations, &reader, &own);
    } else if (i_cluster.first_coulomb_only == 2) {
        walk_on(atoms, lists, halo_buffer, force_buffer, rules, table, 2, iterations, &reader, &own);
    } else {
        walk_on(atoms, lists, halo_buffer, force_buffer, rules, table, 1, iterations, &reader, &own);
    }

    walk_outer_shell(atoms, grid, lists, halo_buffer, force_buffer, rules, table, i_cluster.outer_iterations, &reader,
                     &own);
    return own;
}

// Finds the pair forces of this group's tile, and returns this thread's share of the energies and the virial.
// `has_more` is null in a step. A later pass of a measurement adds only the j-forces that were too large for the passes
// before.
//
// Half lists differ in length, so in a step a warp that is free takes the next i-cluster from a shared counter.
// Otherwise the i-clusters are dealt out to the warps in a fixed order.
FUNCTION Sums visit_tile(Atoms atoms, Grid grid, Lists lists, FixedPointForces fixed_point, PairRules rules,
                         PairTable table, bool is_first_pass, GLOBAL uint* has_more, LOCAL uint4* memory) {
    const HaloBuffer halo_buffer = open_halo_buffer(grid, lists, 0, (LOCAL Front*)(memory + force_buffer_words(grid)));
    const SharedForceBuffer force_buffer =
        open_force_buffer(fixed_point, grid, halo_buffer.tile, is_first_pass, has_more, memory);
    fill_halo_buffer(atoms, lists, halo_buffer);
    Sums sums = {{0}};
    const uint warps = group_size() / WARP_SIZE;
    const bool is_round_robin = !HALF_LISTS || has_more;  // a measurement's sums need a fixed order
    for (uint i_cluster = warp_in_group(); i_cluster < i_cluster_count(halo_buffer.tile);
         i_cluster = warps + (is_round_robin ? i_cluster : take_ticket(force_buffer.tickets))) {
        ClusterAccumulator own =
            walk_ring(atoms, grid, lists, halo_buffer, force_buffer, as_defined(rules), table, i_cluster);
        if (is_first_pass)
            leave_forces(atoms, &own, i_clusters_of(lists, halo_buffer.tile) + i_cluster, halo_buffer.entries);
        FOR_EACH_IN_I_CLUSTER (member) {
            if (HALF_LISTS) scale_totals(&own.totals[member], 2);  // Sums counts each pair twice
            add_sums(&sums, own.totals[member]);
        }
    }
    close_force_buffer(atoms, force_buffer, halo_buffer);
    return sums;
}

// Finds the pair forces of a step. A later launch adds the other forces and moves the atoms.
BOUNDED_KERNEL(DOUBLE_PRECISION ? SMALL_I_CLUSTER_GROUP : I_CLUSTER_GROUP, 1)
void step_i_clusters(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules,
                     GLOBAL const LennardJonesTerms* table, FIXED_POINT_PARAMETERS, uint parity WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!may_step(atoms)) return;
    const Lists lists = LISTS;
    const FixedPointForces fixed_point = FIXED_POINT_FORCES;
    visit_tile(atoms, grid, lists, fixed_point, rules, table, true, 0, local_memory);
    leave_together();
}

// One pass of a measurement, which leaves one Sums for each tile. ListForces::add_large_forces() runs those after the
// first.
BOUNDED_KERNEL(SMALL_I_CLUSTER_GROUP, 1)
void measure_i_clusters(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules,
                        GLOBAL const LennardJonesTerms* table, FIXED_POINT_PARAMETERS, int pass, GLOBAL uint* has_more,
                        GLOBAL Sums* sums_by_tile WITH_LOCAL_MEMORY) {
    const Lists lists = LISTS;
    const FixedPointForces fixed_point = FIXED_POINT_FORCES;
    const Sums sums =
        visit_tile(ATOMS_AT_PARITY(0), grid, lists, fixed_point, rules, table, pass == 0, has_more, local_memory);
    STORE_GROUP_SUMS(sums, sums_by_tile + group_index());
}
