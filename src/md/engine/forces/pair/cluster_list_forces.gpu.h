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
    reader->place += TEAM_SIZE;
}

// At the first of the bare charges. Each thread also asks for the line of one later turn.
FUNCTION Reader open_ring(GLOBAL const uint* words, uint capacity, Bunch bunch) {
    const uint start = capacity - bunch.bare_words;
    const uint later = (seat_in_team() + 2) * TEAM_SIZE;
    Reader reader = {words, agreed(capacity), start + seat_in_team(), 0, 0};
    read_on(&reader);
    read_on(&reader);
    if (later < bunch.words) prefetch_line(words + in_ring(start + later, capacity));

    // This changes no word. A GPU waits for the first one here, or else it would wait for the newest in every turn.
    reader.word = min(reader.word, ALL_VEILS | word_for(0xFFFF));
    return reader;
}

// A bunch's atoms, and what this thread has added up for them.
typedef struct {
    Site sites[BUNCH_ATOMS];
    uint rows[BUNCH_ATOMS];  // where their types start in the table
    Tally tallies[BUNCH_ATOMS];
} Huddle;

FUNCTION void add_both_ways(Tally* tally, Push* push, Pair pair, PairResult result) {
    add_pair(tally, pair, result);
    push->of[0] -= result.force_over_r * pair.dx;
    push->of[1] -= result.force_over_r * pair.dy;
    push->of[2] -= result.force_over_r * pair.dz;
}

// These two return the reaction. Whole lists need none, and spare a product here by taking the members for unit
// charges.
FUNCTION Push feel_bare_charge(Huddle* own, PairRules rules, Site other) {
    Push push = {{0}};
    FOR_EACH_IN_BUNCH (member) {
        const Pair pair = pair_of(own->sites[member], other);
        const real charges = HALVED ? pair.charges : other.of[SITE_CHARGE];
        add_both_ways(&own->tallies[member], &push, pair,
                      interact_as_charges(rules, charges, pair.r2, inverse_sqrt(pair.r2)));
    }
    return push;
}

// The members from `first_bare` on must be bare charges.
FUNCTION Push feel_any_atom(Huddle* own, int first_bare, PairRules rules, PairTable table, uint word, Site other) {
    Push push = {{0}};
    FOR_EACH_IN_BUNCH (member) {
        Pair pair = pair_of(own->sites[member], other);
        if ((word & FIRST_VEIL << member) != 0) pair.r2 = (real)1e30;  // as far as padding
        LennardJonesTerms terms = table[TYPED ? own->rows[member] + type_of(other) : 0];
        if (ONE_CUTOFF) terms.cutoff_squared = screen_term(&rules, SCREEN_END);
        add_both_ways(&own->tallies[member], &push, pair,
                      member < first_bare ? interact_with_splines(rules, table, terms, pair.charges, pair.r2)
                                          : interact_as_charges(rules, pair.charges, pair.r2, inverse_sqrt(pair.r2)));
    }
    return push;
}

FUNCTION void leave_forces(Atoms atoms, const Huddle* own, GLOBAL const Bunch* bunch, GLOBAL const uint* entries) {
    real fx[BUNCH_ATOMS];
    real fy[BUNCH_ATOMS];
    real fz[BUNCH_ATOMS];
    FOR_EACH_IN_BUNCH (member) {
        fx[member] = own->tallies[member].fx;
        fy[member] = own->tallies[member].fy;
        fz[member] = own->tallies[member].fz;
    }
    share_out_sums(fx, BUNCH_ATOMS);
    share_out_sums(fy, BUNCH_ATOMS);
    share_out_sums(fz, BUNCH_ATOMS);
    if (seat_in_team() * BUNCH_ATOMS % TEAM_SIZE != 0) return;
    UNROLLED
    for (int k = 0; k * TEAM_SIZE < BUNCH_ATOMS; ++k) {
        const uint slot = bunch->slots[seat_in_team() * BUNCH_ATOMS / TEAM_SIZE + k];
        if (slot != 0) leave_pair_force(atoms, atom_in(entries[slot]), vec3(fx[k], fy[k], fz[k]));
    }
}

// `first_bare` is a constant, so a turn has no branch.
FUNCTION void walk_on(Atoms atoms, Lists lists, Stage stage, Ledger ledger, PairRules rules, PairTable table,
                      int first_bare, uint turns, Reader* reader, Huddle* own) {
#pragma unroll 1
    for (; turns > 0; --turns, read_on(reader)) {
        const uint slot = slot_in_word(reader->word);
        enter_push(atoms, ledger, stage, slot,
                   feel_any_atom(own, first_bare, rules, table, reader->word, site_in(atoms, lists, stage, slot)));
    }
}

FUNCTION bool is_in_range(Grid grid, const Huddle* own, Site other) {
    bool is_in = false;
    FOR_EACH_IN_BUNCH (member) is_in |= pair_of(own->sites[member], other).r2 < grid.range_squared;
    return is_in;
}

// What this thread has of the sums for a bunch's members.
FUNCTION Huddle walk_ring(Atoms atoms, Grid grid, Lists lists, Stage stage, Ledger ledger, PairRules rules,
                          PairTable table, uint index) {
    const Bunch bunch = bunches_of(lists, stage.tile)[index];
    Reader reader = open_ring(ring_of(grid, lists, stage.tile, index), grid.chunk_capacity * WORDS_IN_CHUNK, bunch);
    Huddle own = ALL_ZERO;
    FOR_EACH_IN_BUNCH (member) own.sites[member] = site_in(atoms, lists, stage, bunch.slots[member]);

    const uint bare_turns = CHARGED != 0 ? bunch.bare_words / TEAM_SIZE : 0;
#pragma unroll 1
    for (uint turn = 0; turn < bare_turns; ++turn, read_on(&reader)) {
        const uint slot = slot_in_word(reader.word);
        enter_push(atoms, ledger, stage, slot, feel_bare_charge(&own, rules, site_in(atoms, lists, stage, slot)));
    }
    if (CHARGED != 0 && !HALVED) {
        FOR_EACH_IN_BUNCH (member) scale_tally(&own.tallies[member], own.sites[member].of[SITE_CHARGE]);
    }

    FOR_EACH_IN_BUNCH (member) own.rows[member] = agreed(type_of(own.sites[member]) * rules.type_count);

    // In water, a bunch has one or two members that are not bare.
    const uint turns = bunch.words / TEAM_SIZE - bare_turns - bunch.fringe_turns;
    if (CHARGED == 0 || bunch.first_bare > 2) {
        walk_on(atoms, lists, stage, ledger, rules, table, BUNCH_ATOMS, turns, &reader, &own);
    } else if (bunch.first_bare == 2) {
        walk_on(atoms, lists, stage, ledger, rules, table, 2, turns, &reader, &own);
    } else {
        walk_on(atoms, lists, stage, ledger, rules, table, 1, turns, &reader, &own);
    }

    // Most turns in the fringe end with their distances, at a third of the cost.
#pragma unroll 1
    for (uint turn = 0; turn < bunch.fringe_turns; ++turn, read_on(&reader)) {
        const uint slot = slot_in_word(reader.word);
        const Site other = site_in(atoms, lists, stage, slot);
        if (team_votes(is_in_range(grid, &own, other)) == 0) continue;
        enter_push(atoms, ledger, stage, slot, feel_any_atom(&own, BUNCH_ATOMS, rules, table, reader.word, other));
    }
    return own;
}

// Returns this thread's sums. Halved lists differ in length, so in a step a team takes whichever bunch is next. A later
// pass of a measurement only adds reactions.
FUNCTION Sums visit_tile(Atoms atoms, Grid grid, Lists lists, Reactions reactions, PairRules rules, PairTable table,
                         bool is_first_pass, GLOBAL uint* has_more, LOCAL uint4* memory) {
    const Stage stage = open_stage(grid, lists, (LOCAL Front*)(memory + ledger_words(grid)));
    const Ledger ledger = open_ledger(reactions, grid, stage.tile, is_first_pass, has_more, memory);
    fill_stage(atoms, lists, stage);
    Sums sums = {{0}};
    const uint teams = group_size() / TEAM_SIZE;
    const bool takes_turns = !HALVED || has_more;  // a measurement's sums need a fixed order
    for (uint bunch = team_in_group(); bunch < bunch_count(stage.tile);
         bunch = teams + (takes_turns ? bunch : take_ticket(ledger.tickets))) {
        Huddle own = walk_ring(atoms, grid, lists, stage, ledger, as_defined(rules), table, bunch);
        if (is_first_pass) leave_forces(atoms, &own, bunches_of(lists, stage.tile) + bunch, stage.entries);
        FOR_EACH_IN_BUNCH (member) {
            if (HALVED) scale_tally(&own.tallies[member], 2);  // as Sums has them
            add_tally(&sums, own.tallies[member]);
        }
    }
    close_ledger(atoms, ledger, stage);
    return sums;
}

ROOMY_KERNEL(DOUBLE_PRECISION ? ROOMY_BUNCH_GROUP : BUNCH_GROUP, 1)
void step_bunches(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules, GLOBAL const LennardJonesTerms* table,
                  REACTION_PARAMETERS, uint turn WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_ON_TURN(turn);
    if (!may_step(atoms)) return;
    const Lists lists = LISTS;
    const Reactions reactions = REACTIONS;
    visit_tile(atoms, grid, lists, reactions, rules, table, true, 0, local_memory);
    leave_together();
}

ROOMY_KERNEL(ROOMY_BUNCH_GROUP, 1)
void measure_bunches(ATOM_PARAMETERS, Grid grid, LIST_PARAMETERS, PairRules rules,
                     GLOBAL const LennardJonesTerms* table, REACTION_PARAMETERS, int pass, GLOBAL uint* has_more,
                     GLOBAL Sums* sums_by_tile WITH_LOCAL_MEMORY) {
    const Lists lists = LISTS;
    const Reactions reactions = REACTIONS;
    const Sums sums =
        visit_tile(ATOMS_ON_TURN(0), grid, lists, reactions, rules, table, pass == 0, has_more, local_memory);
    add_up_group(sums, (LOCAL double*)local_memory, sums_by_tile + group_index());
}
