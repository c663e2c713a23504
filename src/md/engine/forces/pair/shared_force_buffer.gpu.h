// A group adds up its tile's share of core/fixed_point_forces.kernel.h in local memory, in 32 bits, and hands it in at
// the end.
//
// Defines: HALVED, as in TilePlan.
#pragma once

#include "md/engine/core/fixed_point_forces.kernel.h"
#include "md/engine/forces/pair/halo_buffer.gpu.h"
#include "md/engine/neighbour/cluster_list/i_clusters.kernel.h"

typedef struct {
    real of[3];
} Push;

// The two bounds are on the size of a push, which is that of its largest component.
typedef struct {
    Reactions reactions;
    LOCAL int* counts;      // three for each slot
    LOCAL int* tickets;     // in place of those of the first slot, which is padding
    real per_force;         // 1 / unit
    real least;             // a push under this rounds to nothing, or an earlier pass has had it
    real most_local;        // every bunch of the tile can add this much to one count
    GLOBAL uint* has_more;  // a measurement sets this if it has met what no tally fits; a step has none
} Ledger;

// Of 16 bytes, that the counts take at the start of local memory.
FUNCTION uint ledger_words(Grid grid) {
    return HALVED ? grid.halo_capacity * 3 / 4 : 0;
}

// It is ready after the next barrier.
FUNCTION Ledger open_ledger(Reactions reactions, Grid grid, Tile tile, bool is_first_pass, GLOBAL uint* has_more,
                            LOCAL uint4* memory) {
    const real unit = (real)reactions.unit;
    const Ledger ledger = {reactions,
                           (LOCAL int*)memory,
                           (LOCAL int*)memory,
                           1 / unit,
                           is_first_pass ? unit / 2 : unit * (1 << (MOST_REACTION_BITS - COARSER_BITS)),
                           unit * (real)(0x7FFF0000 / (bunch_count(tile) + 1)),
                           has_more};
    const uint4 zeros = {0, 0, 0, 0};
    FOR_EACH_IN_GROUP (word, ledger_words(grid)) memory[word] = zeros;
    return ledger;
}

FUNCTION void enter_large_push(Atoms atoms, Ledger ledger, uint atom, Push push) {
    const Vec3 force = vec3(push.of[0], push.of[1], push.of[2]);
    if (ledger.has_more && !fits_tally(ledger.reactions, force)) {
        *ledger.has_more = 1;
    } else {
        add_reaction(atoms, ledger.reactions, atom, force);
    }
}

// A push that is not a number may be lost. The force on the other atom tells of it.
FUNCTION void enter_push(Atoms atoms, Ledger ledger, Stage stage, uint slot, Push push) {
    if (!HALVED) return;
    const real size = fmax(fabs(push.of[0]), fmax(fabs(push.of[1]), fabs(push.of[2])));
    if ((size >= ledger.least) & (size < ledger.most_local)) {
        UNROLLED
        for (int axis = 0; axis < 3; ++axis)
            atomic_add(ledger.counts + 3 * slot + axis, (int)rint(ledger.per_force * push.of[axis]));
    } else if (size >= ledger.least) {
        enter_large_push(atoms, ledger, atom_in(stage.entries[slot]), push);
    }
}

// Every thread of the group must call this.
FUNCTION void close_ledger(Atoms atoms, Ledger ledger, Stage stage) {
    if (!HALVED) return;
    sync_group();
#pragma unroll 4
    for (uint slot = 1 + thread_in_group(); slot < stage.tile.halo_size; slot += group_size()) {
        const uint atom = atom_in(stage.entries[slot]);
        UNROLLED
        for (int axis = 0; axis < 3; ++axis) {
            const int64 count = ledger.counts[3 * slot + axis];
            if (count != 0) atomic_add_64(reaction_tally(atoms, ledger.reactions, atom, axis), count);
        }
    }
}

// Ends a pass of a measurement.
KERNEL void collect_reactions(ATOM_PARAMETERS, REACTION_PARAMETERS) {
    const Atoms atoms = ATOMS_ON_TURN(0);
    const Reactions reactions = REACTIONS;
    FOR_EACH_ITEM (atom, atoms.count) {
        leave_pair_force(atoms, atom, load(atoms.spare_velocities, atom) + reaction_on(atoms, reactions, atom));
        clear_reaction(atoms, reactions, atom);
    }
}
