// Pair forces of dense molecules on a GPU, from the lists of cluster_list/i_clusters.kernel.h. A team has a bunch, and
// each thread sets one neighbour at a time against all its members, which it keeps in registers.
//
// Defines: ONE_CUTOFF, as PairArithmetic::has_one_cutoff. Half of a row of the table is then enough.
#pragma once

#include "kernel/warps.h"
#include "md/engine/forces/pair/shared_force_buffer.gpu.h"

// A thread's way round a ring.
typedef struct {
    GLOBAL const uint* words;
    uint capacity;
    uint place;
    uint word;
    uint next_word;
} Reader;

// For a place less than a lap past the end. The difference wraps round to a large number for any before it.
FUNCTION uint in_ring(uint place, uint capacity) {
    return min(place, place - capacity);
}

// This ends a turn, so that a word has all of the next to arrive in. At a turn's start, a compiler moves the load down
// to save a register, and the turn waits for it: a seventh of the kernel's time.
FUNCTION void read_on(Reader* reader) {
    reader->word = reader->next_word;
    reader->place = in_ring(reader->place, reader->capacity);
    reader->next_word = load_once(reader->words + reader->place);
    reader->place += WARP_SIZE;
}

// At the first of the bare charges. Each thread also asks for the line of one later turn.
FUNCTION Reader open_ring(GLOBAL const uint* words, uint capacity, ICluster i_cluster) {
    const uint start = capacity - i_cluster.coulomb_only_words;
    const uint later = (lane_in_warp() + 2) * WARP_SIZE;
    Reader reader = {words, warp_broadcast(capacity), start + lane_in_warp(), 0, 0};
    read_on(&reader);
    read_on(&reader);
    if (later < i_cluster.words) prefetch_line(words + in_ring(start + later, capacity));

    // This changes no word. A GPU waits for the first one here, or else it would wait for the newest in every turn.
    reader.word = min(reader.word, ALL_EXCLUSION_BITS | word_for(0xFFFF));
    return reader;
}

// A bunch's atoms, and what this thread has added up for them.
typedef struct {
    Site sites[I_CLUSTER_ATOMS];
    uint rows[I_CLUSTER_ATOMS];  // where their types start in the table
    PairAccumulator accumulators[I_CLUSTER_ATOMS];
} ClusterAccumulator;

FUNCTION void add_both_ways(PairAccumulator* accumulator, JForce* j_force, Pair pair, PairResult result) {
    add_pair(accumulator, pair, result);
    j_force->of[0] -= result.force_over_r * pair.dx;
    j_force->of[1] -= result.force_over_r * pair.dy;
    j_force->of[2] -= result.force_over_r * pair.dz;
}

// These two return the reaction. Whole lists need none, and spare a product here by taking the members for unit
// charges.
FUNCTION JForce feel_coulomb_only(ClusterAccumulator* own, PairRules rules, Site other) {
    JForce j_force = {{0}};
    FOR_EACH_IN_I_CLUSTER (member) {
        const Pair pair = pair_of(own->sites[member], other);
        const real charges = HALF_LISTS ? pair.charges : other.of[SITE_CHARGE];
        add_both_ways(&own->accumulators[member], &j_force, pair,
                      interact_as_charges(rules, charges, pair.r2, inverse_sqrt(pair.r2)));
    }
    return j_force;
}

// The members from `first_coulomb_only` on must be bare charges.
FUNCTION JForce feel_any_atom(ClusterAccumulator* own, int first_coulomb_only, PairRules rules, PairTable table,
                              uint word, Site other) {
    JForce j_force = {{0}};
    FOR_EACH_IN_I_CLUSTER (member) {
        Pair pair = pair_of(own->sites[member], other);
        if ((word & FIRST_EXCLUSION_BIT << member) != 0) pair.r2 = (real)1e30;  // as far as padding
        LennardJonesTerms terms = table[TYPED ? own->rows[member] + type_of(other) : 0];
        if (ONE_CUTOFF) terms.cutoff_squared = correction_term(&rules, CORRECTION_END);
        add_both_ways(&own->accumulators[member], &j_force, pair,
                      member < first_coulomb_only
                          ? interact_with_splines(rules, table, terms, pair.charges, pair.r2)
                          : interact_as_charges(rules, pair.charges, pair.r2, inverse_sqrt(pair.r2)));
    }
    return j_force;
}

FUNCTION void leave_forces(Atoms atoms, const ClusterAccumulator* own, GLOBAL const ICluster* i_cluster,
                           GLOBAL const uint* entries) {
    real fx[I_CLUSTER_ATOMS];
    real fy[I_CLUSTER_ATOMS];
    real fz[I_CLUSTER_ATOMS];
    FOR_EACH_IN_I_CLUSTER (member) {
        fx[member] = own->accumulators[member].fx;
        fy[member] = own->accumulators[member].fy;
        fz[member] = own->accumulators[member].fz;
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

// `first_coulomb_only` is a constant, so a turn has no branch.
FUNCTION void walk_on(Atoms atoms, Lists lists, HaloBuffer halo_buffer, SharedForceBuffer force_buffer, PairRules rules,
                      PairTable table, int first_coulomb_only, uint iterations, Reader* reader,
                      ClusterAccumulator* own) {
#pragma unroll 1
    for (; iterations > 0; --iterations, read_on(reader)) {
        const uint slot = slot_in_word(reader->word);
        add_j_force(atoms, force_buffer, halo_buffer, slot,
                    feel_any_atom(own, first_coulomb_only, rules, table, reader->word,
                                  site_in(atoms, lists, halo_buffer, slot)));
    }
}

FUNCTION bool is_in_range(Grid grid, const ClusterAccumulator* own, Site other) {
    bool is_in = false;
    FOR_EACH_IN_I_CLUSTER (member) is_in |= pair_of(own->sites[member], other).r2 < grid.range_squared;
    return is_in;
}

// What this thread has of the sums for a bunch's members.
FUNCTION ClusterAccumulator walk_ring(Atoms atoms, Grid grid, Lists lists, HaloBuffer halo_buffer,
                                      SharedForceBuffer force_buffer, PairRules rules, PairTable table, uint index) {
    const ICluster i_cluster = i_clusters_of(lists, halo_buffer.tile)[index];
    Reader reader =
        open_ring(ring_of(grid, lists, halo_buffer.tile, index), grid.chunk_capacity * WORDS_IN_CHUNK, i_cluster);
    ClusterAccumulator own = ALL_ZERO;
    FOR_EACH_IN_I_CLUSTER (member) own.sites[member] = site_in(atoms, lists, halo_buffer, i_cluster.slots[member]);

    const uint coulomb_only_iterations = CHARGED != 0 ? i_cluster.coulomb_only_words / WARP_SIZE : 0;
#pragma unroll 1
    for (uint iteration = 0; iteration < coulomb_only_iterations; ++iteration, read_on(&reader)) {
        const uint slot = slot_in_word(reader.word);
        add_j_force(atoms, force_buffer, halo_buffer, slot,
                    feel_coulomb_only(&own, rules, site_in(atoms, lists, halo_buffer, slot)));
    }
    if (CHARGED != 0 && !HALF_LISTS) {
        FOR_EACH_IN_I_CLUSTER (member) scale_accumulator(&own.accumulators[member], own.sites[member].of[SITE_CHARGE]);
    }

    FOR_EACH_IN_I_CLUSTER (member) own.rows[member] = warp_broadcast(type_of(own.sites[member]) * rules.type_count);

    // In water, a bunch has one or two members that are not bare.
    const uint iterations = i_cluster.words / WARP_SIZE - coulomb_only_iterations - i_cluster.outer_iterations;
    if (CHARGED == 0 || i_cluster.first_coulomb_only > 2) {
        walk_on(atoms, lists, halo_buffer, force_buffer, rules, table, I_CLUSTER_ATOMS, iterations, &reader, &own);
    } else if (i_cluster.first_coulomb_only == 2) {
        walk_on(atoms, lists, halo_buffer, force_buffer, rules, table, 2, iterations, &reader, &own);
    } else {
        walk_on(atoms, lists, halo_buffer, force_buffer, rules, table, 1, iterations, &reader, &own);
    }

    // Most turns in the fringe end with their distances, at a third of the cost.
#pragma unroll 1
    for (uint iteration = 0; iteration < i_cluster.outer_iterations; ++iteration, read_on(&reader)) {
        const uint slot = slot_in_word(reader.word);
        const Site other = site_in(atoms, lists, halo_buffer, slot);
        if (warp_ballot(is_in_range(grid, &own, other)) == 0) continue;
        add_j_force(atoms, force_buffer, halo_buffer, slot,
                    feel_any_atom(&own, I_CLUSTER_ATOMS, rules, table, reader.word, other));
    }
    return own;
}

// Returns this thread's sums. Halved lists differ in length, so in a step a team takes whichever bunch is next. A later
// pass of a measurement only adds reactions.
FUNCTION Sums visit_tile(Atoms atoms, Grid grid, Lists lists, FixedPointForces fixed_point, PairRules rules,
                         PairTable table, bool is_first_pass, GLOBAL uint* has_more, LOCAL uint4* memory) {
    const HaloBuffer halo_buffer = open_halo_buffer(grid, lists, (LOCAL Front*)(memory + force_buffer_words(grid)));
    const SharedForceBuffer force_buffer =
        open_force_buffer(fixed_point, grid, halo_buffer.tile, is_first_pass, has_more, memory);
    fill_halo_buffer(atoms, lists, halo_buffer);
    Sums sums = {{0}};
    const uint warps = group_size() / WARP_SIZE;
    const bool takes_turns = !HALF_LISTS || has_more;  // a measurement's sums need a fixed order
    for (uint i_cluster = warp_in_group(); i_cluster < i_cluster_count(halo_buffer.tile);
         i_cluster = warps + (takes_turns ? i_cluster : take_ticket(force_buffer.tickets))) {
        ClusterAccumulator own =
            walk_ring(atoms, grid, lists, halo_buffer, force_buffer, as_defined(rules), table, i_cluster);
        if (is_first_pass)
            leave_forces(atoms, &own, i_clusters_of(lists, halo_buffer.tile) + i_cluster, halo_buffer.entries);
        FOR_EACH_IN_I_CLUSTER (member) {
            if (HALF_LISTS) scale_accumulator(&own.accumulators[member], 2);  // as Sums has them
            add_accumulator(&sums, own.accumulators[member]);
        }
    }
    close_force_buffer(atoms, force_buffer, halo_buffer);
    return sums;
}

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

BOUNDED_KERNEL(SMALL_I_CLUSTER_GROUP, 1)
void measure_i_clusters(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules,
                        GLOBAL const LennardJonesTerms* table, FIXED_POINT_PARAMETERS, int pass, GLOBAL uint* has_more,
                        GLOBAL Sums* sums_by_tile WITH_LOCAL_MEMORY) {
    const Lists lists = LISTS;
    const FixedPointForces fixed_point = FIXED_POINT_FORCES;
    const Sums sums =
        visit_tile(ATOMS_AT_PARITY(0), grid, lists, fixed_point, rules, table, pass == 0, has_more, local_memory);
    add_up_group(sums, (LOCAL double*)local_memory, sums_by_tile + group_index());
}
