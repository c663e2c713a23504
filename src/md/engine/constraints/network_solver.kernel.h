// The devices' solver for constraint networks (physics/constraints/constraint_networks.hpp), one block at a time.
//
// A block is what one group of threads solves: some small networks, or a piece of a large one together with a halo. An
// impulse on one link dies away within a dozen links, so the halo can be solved as if the network ended there, and
// blocks need no word from each other. P-LINCS does the same between ranks (Hess, J. Chem. Theory Comput. 4, 116).
//
// The equations are SHAKE's. In each round, all links find their impulses at once, and then all atoms take them, as in
// Jacobi's method. Each impulse also keeps a share of the one before (Polyak's heavy ball), which makes the rounds as
// few as conjugate gradients would need, with no sums over the block. A protein takes about 16. network_blocks.cpp cuts
// the blocks and tunes them.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// The solver works in local memory if the largest block fits there. The host then defines WORK_IS_LOCAL as 1.
#if WORK_IS_LOCAL
#define WORK LOCAL
#else
#define WORK GLOBAL
#endif

// A block's atoms are called slots, since an atom in a halo has one in several blocks. Its own atoms come first.
typedef struct {
    double stride;    // the share of Jacobi's impulse that a round takes
    double momentum;  // and the share of the last round's impulse that it keeps
    uint rounds;      // so many make an error 10^7 times smaller
    uint first_slot, slot_count, own_count;
    uint first_link, link_count;
    uint first_work;  // in doubles, if the work is not in local memory
} NetworkBlock;

typedef struct {
    uint id;
    uint member;     // the atom's index among those of all networks
    uint first_end;  // the ends of links at this atom, in the array of all ends
    uint end_count;
} NetworkSlot;

typedef struct {
    double length;
    uint slots[2];  // of its tail and its head, counted from the block's first
    uint ids[2];
} NetworkLink;

// A block's tables. An end is twice the number of a link within the block, plus one for its head.
typedef struct {
    NetworkBlock block;
    GLOBAL const NetworkSlot* slots;
    GLOBAL const NetworkLink* links;
    GLOBAL const uint* ends;
} BlockTables;

// Two vectors are corrected at once. The second is always projected, as a velocity is. The first is too, or else it is
// a displacement, which must leave the links with their lengths.
typedef struct {
    StoredVec3 first;
    StoredVec3 second;
    double inverse_mass;
} SlotWork;

typedef struct {
    StoredVec3 bond;     // from tail to head, before the step
    double response;     // the impulse that a round gives for a unit residual
    double half_square;  // of the length
    double first_impulse;
    double second_impulse;
} LinkWork;

typedef struct {
    WORK double* last_unmet;  // the last round in which a link lacked its length
    WORK SlotWork* slots;
    WORK LinkWork* links;
} BlockWork;

FUNCTION uint doubles_of_work(NetworkBlock block) {
    return 1 + (uint)((block.slot_count * sizeof(SlotWork) + block.link_count * sizeof(LinkWork)) / sizeof(double));
}

FUNCTION BlockWork work_at(WORK double* start, NetworkBlock block) {
    WORK SlotWork* slots = (WORK SlotWork*)(start + 1);
    const BlockWork work = {start, slots, (WORK LinkWork*)(slots + block.slot_count)};
    return work;
}

FUNCTION LinkWork link_work(NetworkBlock block, double length, Vec3 bond, double inverse_masses) {
    const LinkWork work = {pack(bond), block.stride / (inverse_masses * length * length), 0.5 * length * length, 0, 0};
    return work;
}

// Finds a link's impulses of one round. Returns whether it has its length, to one part in 10^9.
FUNCTION bool find_impulses(BlockTables tables, BlockWork work, uint link, bool is_displacement) {
    const LinkWork own = work.links[link];
    WORK const SlotWork* tail = work.slots + tables.links[link].slots[0];
    WORK const SlotWork* head = work.slots + tables.links[link].slots[1];
    const Vec3 bond = unpack(own.bond);
    const Vec3 change = unpack(head->first) - unpack(tail->first);
    const double residual =
        is_displacement ? own.half_square - 0.5 * dot(bond + change, bond + change) : -dot(bond, change);
    work.links[link].first_impulse = tables.block.momentum * own.first_impulse + own.response * residual;
    work.links[link].second_impulse = tables.block.momentum * own.second_impulse -
                                      own.response * dot(bond, unpack(head->second) - unpack(tail->second));
    return fabs(residual) < 2e-9 * own.half_square;
}

// Gives an atom the impulses of its links, in a fixed order.
FUNCTION void take_impulses(BlockTables tables, BlockWork work, uint slot) {
    enum { AT_ONCE = 4 };  // as many as a carbon has; a GPU then waits for their loads only once
    const uint first_end = tables.slots[slot].first_end;
    const uint count = tables.slots[slot].end_count;
    Vec3 first = vec3(0, 0, 0);
    Vec3 second = vec3(0, 0, 0);
    for (uint done = 0; done < count; done += AT_ONCE) {
        UNROLLED
        for (uint k = 0; k < AT_ONCE; ++k) {
            if (done + k >= count) continue;
            const uint end = tables.ends[first_end + done + k];
            WORK const LinkWork* link = work.links + end / 2;
            const Vec3 direction = (end % 2 == 1 ? 1.0 : -1.0) * unpack(link->bond);
            first = first + link->first_impulse * direction;
            second = second + link->second_impulse * direction;
        }
    }
    WORK SlotWork* own = work.slots + slot;
    own->first = pack(unpack(own->first) + own->inverse_mass * first);
    own->second = pack(unpack(own->second) + own->inverse_mass * second);
}

// Corrects the two vectors of each slot. All threads of the group call this, once they have filled `work`. It takes at
// least `rounds` rounds, and for displacements goes on until the links have their lengths. Returns false if they never
// do.
FUNCTION bool relax_block(BlockTables tables, BlockWork work, uint rounds, bool is_displacement) {
    const uint most_rounds = 50 * rounds + 500;
    FOR_EACH_IN_GROUP (k, 1) *work.last_unmet = 0;
    sync_group();
    uint round = 0;
    bool is_met = false;
    while (round < most_rounds && !(is_met && round >= rounds)) {
        ++round;
        FOR_EACH_IN_GROUP (link, tables.block.link_count) {
            if (!find_impulses(tables, work, link, is_displacement) && is_displacement) *work.last_unmet = round;
        }
        sync_group();
        is_met = *work.last_unmet != round;
        FOR_EACH_IN_GROUP (slot, tables.block.slot_count) take_impulses(tables, work, slot);
        sync_group();
    }
    return is_met;
}

END_KERNELS
