// The devices' solver for constraint networks (physics/constraints/constraint_networks.hpp), one block at a time.
//
// A block is what one group of threads solves: some small networks, or a piece of a large one together with a halo. An
// impulse on one link dies away within a dozen links, so the halo can be solved as if the network ended there, and
// blocks need no word from each other. P-LINCS does the same between ranks (Hess, J. Chem. Theory Comput. 4, 116).
//
// The equations are SHAKE's, and the unknowns are the impulses along the links. In each round, all links correct their
// impulses at once, from those that their neighbours had in the round before, as in Jacobi's method. Each correction
// also keeps a share of the one before (Polyak's heavy ball), which makes the rounds as few as conjugate gradients
// would need, with no sums over the block. A protein takes about 16. Only then do the atoms take the impulses.
// network_blocks.cpp cuts the blocks and tunes them.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// The host defines WORK_IS_LOCAL as 1 if every block fits into local memory, with a thread for each link. That thread
// then keeps its LinkWork in registers.
#if WORK_IS_LOCAL
#define WORK LOCAL
#define HELD
#else
#define WORK GLOBAL
#define HELD GLOBAL
#endif

// A block's atoms are called slots, since an atom in a halo has one in several blocks. Its own atoms come first.
typedef struct {
    double stride;    // the share of Jacobi's correction that a round takes
    double momentum;  // and the share of the last round's correction that it keeps
    uint rounds;      // so many make an error 10^7 times smaller
    uint first_slot, slot_count, own_count;
    uint first_link, link_count;
    uint first_work;  // in doubles; zero if the work is in local memory
} NetworkBlock;

typedef struct {
    double inverse_mass;
    uint id;
    uint member;     // the atom's index among those of all networks
    uint first_end;  // the ends of links at this atom, in the array of all ends
    uint end_count;
} NetworkSlot;

typedef struct {
    double length;
    uint slots[2];  // of its tail and its head, counted from the block's first
    uint ids[2];
    uint first_coupling;  // in the array of all couplings. A link's first is to itself.
    uint coupling_count;  // padded to HELD_COUPLINGS with some of no weight
} NetworkLink;

// A unit impulse along `link` moves the head of the coupled link against its tail by `weight` times the bond of `link`.
// The weight is the inverse mass of the atom that the two share, with a sign.
typedef struct {
    double weight;
    uint link;
} ALIGNED(16) Coupling;

// As many couplings as a bond between two carbons has: to itself and to six others.
enum { HELD_COUPLINGS = 7 };

// A block's tables. An end is twice the number of a link within the block, plus one for its head.
typedef struct {
    NetworkBlock block;
    GLOBAL const NetworkSlot* slots;
    GLOBAL const NetworkLink* links;
    GLOBAL const uint* ends;
    GLOBAL const Coupling* couplings;
} BlockTables;

// Two vectors are corrected at once. The second is always projected, as a velocity is. The first is too, or else it is
// a displacement, which must leave the links with their lengths.
typedef struct {
    StoredVec3 first;
    StoredVec3 second;
} VectorPair;

typedef struct {
    double first;
    double second;
} ALIGNED(16) ImpulsePair;

// A Coupling at the present positions.
typedef struct {
    StoredVec3 shift;  // of head against tail, for a unit impulse along `link`
    double stretch;    // the dot product of `shift` with the coupled link's bond
    uint link;
} Effect;

// What a link needs in every round.
typedef struct {
    StoredVec3 bond;         // from tail to head, before the step
    StoredVec3 first_shift;  // the first vector of the head less that of the tail, with no impulses
    double second_stretch;   // the same of the second, dotted with `bond`
    double response;         // the correction that a round makes for a unit residual
    double half_square;      // of the length
    Effect effects[HELD_COUPLINGS];
    uint next_coupling, end_coupling;  // the rest, which are read in every round
} LinkWork;

// Rounds use the two halves of `impulses` and of `last_unmet` in turn, so that one barrier is enough for a round.
typedef struct {
    WORK ImpulsePair* impulses;
    WORK double* last_unmet;   // the last round in which a link lacked its length
    WORK VectorPair* vectors;  // by slot, with no impulses
    WORK StoredVec3* bonds;    // by link
    WORK LinkWork* links;      // unless the work is local
} BlockWork;

// An even number, so that the next block's work is aligned too.
FUNCTION uint doubles_of_work(NetworkBlock block, bool is_local) {
    const uint link_bytes = 2 * sizeof(ImpulsePair) + sizeof(StoredVec3) + (is_local ? 0 : sizeof(LinkWork));
    const uint doubles =
        (uint)((block.slot_count * sizeof(VectorPair) + block.link_count * link_bytes) / sizeof(double));
    return 2 + doubles + doubles % 2;
}

FUNCTION BlockWork work_at(WORK double* start, NetworkBlock block) {
    BlockWork work;
    work.impulses = (WORK ImpulsePair*)start;
    work.last_unmet = (WORK double*)(work.impulses + block.link_count + block.link_count);
    work.vectors = (WORK VectorPair*)(work.last_unmet + 2);
    work.bonds = (WORK StoredVec3*)(work.vectors + block.slot_count);
    work.links = (WORK LinkWork*)(work.bonds + block.link_count);
    return work;
}

FUNCTION Vec3 first_shift_of(BlockWork work, NetworkLink link) {
    return unpack(work.vectors[link.slots[1]].first) - unpack(work.vectors[link.slots[0]].first);
}

FUNCTION Effect effect_of(BlockWork work, Coupling coupling, Vec3 bond) {
    const Vec3 shift = coupling.weight * unpack(work.bonds[coupling.link]);
    const Effect effect = {pack(shift), dot(shift, bond), coupling.link};
    return effect;
}

FUNCTION void prepare_link(BlockTables tables, BlockWork work, uint index, HELD LinkWork* own) {
    const NetworkLink link = tables.links[index];
    GLOBAL const Coupling* couplings = tables.couplings + link.first_coupling;
    const Vec3 bond = unpack(work.bonds[index]);
    own->bond = pack(bond);
    own->first_shift = pack(first_shift_of(work, link));
    own->second_stretch =
        dot(bond, unpack(work.vectors[link.slots[1]].second) - unpack(work.vectors[link.slots[0]].second));
    own->response = tables.block.stride / (couplings[0].weight * link.length * link.length);
    own->half_square = 0.5 * link.length * link.length;
    UNROLLED
    for (uint k = 0; k < HELD_COUPLINGS; ++k) own->effects[k] = effect_of(work, couplings[k], bond);
    own->next_coupling = link.first_coupling + HELD_COUPLINGS;
    own->end_coupling = link.first_coupling + link.coupling_count;
}

// The impulses after a round. Those after the round before it lie in the other half.
FUNCTION WORK ImpulsePair* impulses_after(BlockTables tables, BlockWork work, uint round) {
    return work.impulses + (round % 2 == 1 ? tables.block.link_count : 0);
}

// Takes a link through a round. Returns whether it had its length before, to one part in 10^9.
FUNCTION bool correct_impulses(BlockTables tables, BlockWork work, uint link, HELD const LinkWork* own, uint round,
                               bool is_displacement) {
    WORK const ImpulsePair* present = impulses_after(tables, work, round - 1);
    const Vec3 bond = unpack(own->bond);
    Vec3 shift = unpack(own->first_shift);
    double stretch = own->second_stretch;
    UNROLLED
    for (uint k = 0; k < HELD_COUPLINGS; ++k) {
        const ImpulsePair impulses = present[own->effects[k].link];
        shift = shift + impulses.first * unpack(own->effects[k].shift);
        stretch += impulses.second * own->effects[k].stretch;
    }
    for (uint k = own->next_coupling; k < own->end_coupling; ++k) {
        const Effect effect = effect_of(work, tables.couplings[k], bond);
        shift = shift + present[effect.link].first * unpack(effect.shift);
        stretch += present[effect.link].second * effect.stretch;
    }
    const double residual =
        is_displacement ? own->half_square - 0.5 * dot(bond + shift, bond + shift) : -dot(bond, shift);
    WORK ImpulsePair* next = impulses_after(tables, work, round) + link;
    const ImpulsePair now = present[link];
    const ImpulsePair earlier = *next;
    const double momentum = tables.block.momentum;
    const ImpulsePair corrected = {now.first + momentum * (now.first - earlier.first) + own->response * residual,
                                   now.second + momentum * (now.second - earlier.second) - own->response * stretch};
    *next = corrected;
    return !is_displacement || fabs(residual) < 2e-9 * own->half_square;
}

typedef struct {
    WORK const ImpulsePair* impulses;  // by link
    bool is_met;                       // false if the links never got their lengths
} BlockImpulses;

// All threads of the group call this, once they have filled the vectors and the bonds of `work`. It takes at least
// `rounds` rounds, and for displacements goes on until the links have their lengths.
FUNCTION BlockImpulses find_impulses(BlockTables tables, BlockWork work, uint rounds, bool is_displacement) {
#if WORK_IS_LOCAL
    LinkWork in_registers;
#define WORK_OF(link) (&in_registers)
#else
#define WORK_OF(link) (work.links + (link))
#endif
    const ImpulsePair none = ALL_ZERO;
    FOR_EACH_IN_GROUP (k, 2 * tables.block.link_count) work.impulses[k] = none;
    FOR_EACH_IN_GROUP (k, 2) work.last_unmet[k] = 0;
    sync_group();
    FOR_EACH_IN_GROUP (link, tables.block.link_count) prepare_link(tables, work, link, WORK_OF(link));

    const uint most_rounds = 50 * rounds + 500;
    uint round = 0;
    bool is_met = false;
    while (round < most_rounds && !is_met) {
        ++round;
        FOR_EACH_IN_GROUP (link, tables.block.link_count) {
            if (!correct_impulses(tables, work, link, WORK_OF(link), round, is_displacement) && round >= rounds)
                work.last_unmet[round % 2] = round;
        }
        sync_group();
        is_met = round >= rounds && work.last_unmet[round % 2] != round;
    }
    const BlockImpulses found = {impulses_after(tables, work, round), is_met};
    return found;
}

// The vectors of a slot, once its atom has taken the impulses of its links, in a fixed order.
FUNCTION VectorPair with_impulses(BlockTables tables, BlockWork work, BlockImpulses found, uint slot) {
    const NetworkSlot own = tables.slots[slot];
    Vec3 first = unpack(work.vectors[slot].first);
    Vec3 second = unpack(work.vectors[slot].second);
    for (uint k = 0; k < own.end_count; ++k) {
        const uint end = tables.ends[own.first_end + k];
        const Vec3 shift = (end % 2 == 1 ? own.inverse_mass : -own.inverse_mass) * unpack(work.bonds[end / 2]);
        first = first + found.impulses[end / 2].first * shift;
        second = second + found.impulses[end / 2].second * shift;
    }
    const VectorPair corrected = {pack(first), pack(second)};
    return corrected;
}

// The link whose ends the first vectors would move furthest against each other. Once a block has diverged, all its
// links have, so this one gets the blame.
FUNCTION uint most_strained_link(BlockTables tables, BlockWork work) {
    uint worst = 0;
    double largest = -1;
    for (uint link = 0; link < tables.block.link_count && isfinite(largest); ++link) {
        const Vec3 shift = first_shift_of(work, tables.links[link]);
        if (!(dot(shift, shift) <= largest)) worst = link, largest = dot(shift, shift);
    }
    return worst;
}

END_KERNELS
