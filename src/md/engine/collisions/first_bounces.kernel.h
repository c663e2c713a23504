// The first collisions of a window. Each atom bounces off the first thing in its way, as if all other atoms flew
// straight, and the bounces are then checked against each other. Most atoms meet nothing, and most of the rest collide
// only once, so that few paths are left for the sweeps.
//
// Most contacts are ruled out by their hulls. If each thread went on to work out its own suspects in fp64, most lanes
// of a warp would idle. So a group first gathers what is left on a shortlist in local memory, and then shares that out.
#pragma once

#include "md/engine/collisions/encounters.kernel.h"
#include "md/engine/collisions/outlines.kernel.h"
#include "md/engine/collisions/requests.kernel.h"

BEGIN_KERNELS

// The size of these kernels' groups on a GPU, and the length of a shortlist; the CPU has less local memory.
//
// A thread of find_bounces tests at most ATOMS_FOR_THREAD atoms for one shortlist. In the benchmark hs1m a quarter of
// them are left, so with 3 that is one round for the group, and with 4 mostly two: on an H200 the kernel takes 73 and
// 86 us.
enum {
    BOUNCE_GROUP = 128,
    ATOMS_FOR_THREAD = 3,
    GPU_SHORTLIST_LENGTH = ATOMS_FOR_THREAD * BOUNCE_GROUP,
    SHORTLIST_LENGTH = RUNS_ON_HOST ? 64 : GPU_SHORTLIST_LENGTH
};

typedef struct {
    uint first;
    uint end;
} ItemRange;

// This group's share of `count` items, in whole rounds of its threads.
FUNCTION ItemRange share_of_group(uint count) {
    const uint threads = group_count() * group_size();
    const uint each = (count + threads - 1) / threads * group_size();
    const ItemRange share = {group_index() * each, min(count, (group_index() + 1) * each)};
    return share;
}

// Counts a shortlist up, and returns the old count. The CPU's groups have one thread, and need no atomic operation.
FUNCTION uint take_place(LOCAL uint* count) {
    return RUNS_ON_HOST ? (*count)++ : atomic_add(count, 1);
}

// The atom's first encounter with a wall or with one of its suspects, if all of those fly straight.
FUNCTION Encounter first_encounter(IN(Flight) flight, Suspects suspects, IN(Sphere) own) {
    Encounter first = {next_wall(flight, suspects.atom, own), 0, 0};
    while (has_suspect(flight, &suspects, flight.hulls[suspects.atom], true)) {
        const uint entry = take_suspect(flight, &suspects);
        const Sphere other = sphere_at_start(flight, atom_in(entry));
        const Encounter encounter = {
            meet_sphere(flight.laws, own, other, shift_of(flight, entry), flight.timing.length), entry, 0};
        if (encounter.moment.time != NO_TIME && is_before(encounter.moment, first.moment)) first = encounter;
    }
    return first;
}

FUNCTION Rebound first_bounce(IN(Flight) flight, uint atom, IN(Sphere) own, Encounter first) {
    if (is_wall(partner_in(first.moment, own.id))) return off_wall(flight, atom, own, first.moment);
    const Version straight = {flight.legs, 0, 0};
    return off_segment(flight, atom, own, segment_of(flight, first.entry, straight, 0, own.id), first.moment);
}

// Queues an atom that has bounced for check_bounces. This borrows the queue of the second sweep, since check_bounces
// fills that of the first.
FUNCTION void submit_for_check(IN(Flight) flight, uint atom, Hull hull, IN(Sphere) own, IN(Leg) second) {
    const uint place = atomic_add(&flight.window->bounced, 1);
    flight.hulls[atom].radius = with_leg(flight, hull, own.radius, second).radius;
    queue_of(flight, 1)[place] = atom;
}

// Gives an atom its first collision, if it has one before its stop.
FUNCTION void find_bounce(IN(Flight) flight, Suspects suspects) {
    const uint atom = suspects.atom;
    const Sphere own = sphere_at_start(flight, atom);
    const Encounter first = first_encounter(flight, suspects, own);
    if (first.moment.time == NO_TIME) return;

    // A GPU waits for these reads while it works out the bounce.
    const Vec3 anchor = load(flight.anchors, atom);
    const Hull hull = flight.hulls[atom];
    const Rebound second = first_bounce(flight, atom, own, first);
    const bool had_stop = half_skin_mark(flight, anchor, own.leg, flight.timing.length) != NO_MARK;
    if (had_stop && half_skin_mark(flight, anchor, own.leg, first.moment.time) != NO_MARK) return;

    // In this order, since a CPU's atomic operation would wait for the leg to reach the cache.
    submit_for_check(flight, atom, hull, own, second.leg);
    store_rebound(flight, legs_of(flight, atom, 0), second);
    flight.paths[atom].heads[0] = 1;
    const uint stop = half_skin_mark(flight, anchor, second.leg, flight.timing.length);
    if (had_stop || stop != NO_MARK) note_stop(flight, atom, stop);
}

FUNCTION bool meets_wall(IN(Flight) flight, uint atom) {
    return flight.rules.has_walls && next_wall(flight, atom, sphere_at_start(flight, atom)).time != NO_TIME;
}

// The shortlist of find_bounces: the atoms that may meet something.
typedef struct {
    uint count;
    Suspects searches[SHORTLIST_LENGTH];
} AtomShortlist;

// Gives each atom a path with at most one collision. These paths count as the version of sweep 0.
//
// The kernels here wait for memory, and so get as many groups on a compute unit as leave them about the registers that
// they need. On an H200 this one takes 73, 67 and 75 us with 6, 7 and 8 in the benchmark hs1m.
BOUNDED_KERNEL(BOUNCE_GROUP, FEATURES == 0 ? 7 : 5)
void find_bounces(ATOM_PARAMETERS, FLIGHT_PARAMETERS WITH_LOCAL_MEMORY) {
    const Flight flight = FLIGHT;
    LOCAL AtomShortlist* shortlist = (LOCAL AtomShortlist*)local_memory;
    const ItemRange share = share_of_group(atom_count);
    for (uint first = share.first; opens_window(flight) && first < share.end; first += SHORTLIST_LENGTH) {
        if (thread_in_group() == 0) shortlist->count = 0;
        sync_group();
        FOR_EACH_IN_GROUP (index, min(share.end - first, (uint)SHORTLIST_LENGTH)) {
            const uint atom = first + index;
            if (is_elsewhere(flight, atom)) continue;
            const Suspects suspects = first_suspects(flight, atom);
            if (!is_exhausted(suspects) || meets_wall(flight, atom))
                shortlist->searches[take_place(&shortlist->count)] = suspects;
        }
        sync_group();
        FOR_EACH_IN_GROUP (index, shortlist->count) find_bounce(flight, shortlist->searches[index]);
        sync_group();
    }
}

FUNCTION Sphere after_first_bounce(IN(Flight) flight, uint atom) {
    Sphere sphere = sphere_at_start(flight, atom);
    put_on_leg(flight, &sphere, legs_of(flight, atom, 0));
    return sphere;
}

// Checks an atom's first bounce against one contact. The bounce is false if the contact is its partner and has an
// earlier bounce. It is not the atom's last if the atom goes on to meet the contact.
FUNCTION void check_contact(IN(Flight) flight, uint atom, uint entry) {
    const Sphere own = after_first_bounce(flight, atom);
    const uint other = atom_in(entry);
    const Version path = version_before(flight, other, 1);
    const Version own_path = {legs_of(flight, atom, 0), 1, 0};
    const Encounter none = {no_moment(), 0, 0};
    const Encounter next = or_contact(none, flight, own, own_path, entry, 1);
    const bool is_false = flight.paths[other].id == own.leg.partner && path.count > 0 &&
                          is_before(start_of(path.legs[0], own.leg.partner), start_of(own.leg, own.id));
    const bool meets = next.moment.time != NO_TIME;

    // The two requests go side by side, so that a GPU waits for their atomic operations together.
    const bool queues_own = (is_false || meets) && is_first_to_ask(flight, 0, atom, is_false ? 0 : 1);
    const bool queues_other = meets && is_first_to_ask(flight, 0, other, next.leg);
    if (!queues_own && !queues_other) return;
    GLOBAL uint* room = room_in_queue(flight, 0, queues_own && queues_other ? 2 : 1);
    if (queues_own) *room++ = atom;
    if (queues_other) *room = other;
}

typedef struct ALIGNED(8) {
    uint atom;
    uint entry;
} SuspectPair;

// The shortlist of check_bounces: the pairs of an atom that has bounced and a contact that it may meet after that.
typedef struct {
    uint count;  // may run past the length
    SuspectPair pairs[SHORTLIST_LENGTH];
} PairShortlist;

FUNCTION SuspectPair take_pair(IN(Flight) flight, Suspects* suspects) {
    const SuspectPair pair = {suspects->atom, take_suspect(flight, suspects)};
    return pair;
}

// Checks the suspects of all threads of a group, each of which has a search for its atom, and the hull of the leg after
// that atom's bounce. A thread keeps for itself any that the shortlist has no room for.
FUNCTION void check_suspects(IN(Flight) flight, Suspects suspects, Hull hull, LOCAL PairShortlist* shortlist) {
    if (thread_in_group() == 0) shortlist->count = 0;
    sync_group();
    while (has_suspect(flight, &suspects, hull, true)) {
        const uint place = take_place(&shortlist->count);
        if (place >= SHORTLIST_LENGTH) break;
        shortlist->pairs[place] = take_pair(flight, &suspects);
    }
    sync_group();
    const uint count = min(shortlist->count, (uint)SHORTLIST_LENGTH);
    for (uint index = thread_in_group(); index < count || has_suspect(flight, &suspects, hull, true);
         index += group_size()) {
        const SuspectPair pair = index < count ? shortlist->pairs[index] : take_pair(flight, &suspects);
        check_contact(flight, pair.atom, pair.entry);
    }
    sync_group();
}

// Queues for the first sweep the atoms whose first bounce is false or not their last, and the atoms that those go on to
// meet. An atom's contacts are split into `parts` parts, with a thread for each.
BOUNDED_KERNEL(BOUNCE_GROUP, 5)
void check_bounces(ATOM_PARAMETERS, FLIGHT_PARAMETERS, uint parts WITH_LOCAL_MEMORY) {
    const Flight flight = FLIGHT;
    const ItemRange share = share_of_group(window->bounced * parts);
    for (uint first = share.first; first < share.end; first += group_size()) {
        const uint item = first + thread_in_group();
        Suspects suspects = {0, 0, 0, 0};
        Hull hull = ALL_ZERO;
        if (item < share.end) {
            const uint atom = queue_of(flight, 1)[item / parts];
            const Sphere own = after_first_bounce(flight, atom);
            suspects = part_of_contacts(flight, atom, item % parts, parts);
            hull = hull_of_leg(flight, own.leg, own.radius);
            if (item % parts == 0 && next_wall(flight, atom, own).time != NO_TIME) request_redo(flight, 0, atom, 1);
        }
        check_suspects(flight, suspects, hull, (LOCAL PairShortlist*)local_memory);
    }
}

END_KERNELS
