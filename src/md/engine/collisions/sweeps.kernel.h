// The sweeps, which find the paths by iteration. Each queued atom works out its own path against the paths that its
// contacts had in the sweep before, until no path changes. An event depends only on earlier ones, so each sweep puts
// the earliest wrong event right, and the paths that remain are those of a serial event-driven run.
#pragma once

#include "md/engine/collisions/encounters.kernel.h"
#include "md/engine/collisions/requests.kernel.h"

#ifdef KERNELS_ON_HOST
#define HAS_WARPS 0
#else
#include "kernel/warps.h"
#define HAS_WARPS (WARP_SIZE > 1)
#endif

BEGIN_KERNELS

// A short sweep lasts as long as its slowest path takes, so a group of this many threads then redoes one path at a
// time. Each thread keeps one segment of the contacts' paths in its registers and tests the atom against it. In all
// else the threads do the same work.
//
// So many groups share a compute unit, which leaves each thread 128 registers on NVIDIA's cards.
enum { SWEEP_GROUP = 32, SWEEP_GROUPS_IN_UNIT = 16 };

// Identifies a segment by the contact's entry and the leg of its path.
typedef struct ALIGNED(8) {
    uint entry;
    uint leg;
} SegmentName;

// A group's local memory holds one Note for each thread. Only the counts in a team's first Note are used.
typedef struct {
    Leg bounce;  // a bounce that some thread has found on the present leg; the bounces come in no fixed order
    SegmentName name;
    uint segment_count;
    uint bounce_count;  // the bounces found on all legs so far
} Note;

// The threads that redo one path: SWEEP_GROUP of them, or a single one. A long sweep is bound by how many paths are
// under way at once, and so each thread takes its own. The CPU's groups have one thread anyway.
typedef struct {
    uint size;
    uint rank;  // of this thread in the team
    bool is_group;
    LOCAL Note* notes;
} Team;

FUNCTION Team whole_group(LOCAL Note* group_notes) {
    const Team team = {SWEEP_GROUP, thread_in_group(), true, group_notes};
    return team;
}

// One of several teams in a group: a warp, or a single thread.
FUNCTION Team team_of(uint size, LOCAL Note* group_notes) {
    const uint rank = thread_in_group() % size;
    const Team team = {size, rank, false, group_notes + (thread_in_group() - rank)};
    return team;
}

FUNCTION void sync_team(Team team) {
    if (team.is_group) sync_group();
#if HAS_WARPS
    if (!team.is_group && team.size > 1) sync_warp();
#endif
}

// Deals the segments of an atom's contacts out to the first threads of the team, one each, and returns their number.
// Each thread passes the entry of the contact that has its rank, and the number of that contact's later legs. The first
// note's `segment_count` starts as `contact_count`. Unless the segments leave a thread to spare, the path is crowded:
// the names in the notes are of no use, and each thread has to loop over contacts instead.
FUNCTION uint deal_segments(uint contact_count, uint entry, uint later_legs, Team team) {
    LOCAL Note* notes = team.notes;
    if (team.rank < contact_count && contact_count < team.size) {
        SegmentName name = {entry, 0};
        notes[team.rank].name = name;
        uint note_index = later_legs > 0 ? atomic_add(&notes->segment_count, later_legs) : 0;
        ROLLED
        for (name.leg = 1; name.leg <= later_legs && note_index < team.size; ++name.leg)
            notes[note_index++].name = name;
    }
    sync_team(team);
    return notes->segment_count;
}

FUNCTION Segment named_segment(IN(Flight) flight, SegmentName name, uint sweep, uint asking_id) {
    return segment_of(flight, name.entry, version_before(flight, atom_in(name.entry), sweep), name.leg, asking_id);
}

// For a crowded path, or a thread on its own: the first segment that `own` meets among the contacts in `share`. If
// there is none, the result names the atom itself.
FUNCTION SegmentName first_segment_met(IN(Flight) flight, Suspects share, IN(Sphere) own, Version so_far, uint sweep) {
    const Hull hull = hull_of_leg(flight, own.leg, own.radius);
    Encounter first = {no_moment(), (uint)UNSHIFTED << ATOM_BITS | share.atom, 0};
    while (has_suspect(flight, &share, hull, sweeps_use_hulls(flight)))
        first = or_contact(first, flight, own, so_far, take_suspect(flight, &share), sweep);
    const SegmentName name = {first.entry, first.leg};
    return name;
}

// The leg that starts with the earliest of the `count` bounces in `notes` and a bounce off a wall, or else no_leg(). If
// it is the wall's, that bounce takes the place of `found`.
FUNCTION Leg next_leg(IN(Flight) flight, uint atom, IN(Sphere) own, LOCAL const Note* notes, uint count,
                      Rebound* found) {
    Leg next = count > 0 ? notes[0].bounce : no_leg();
    ROLLED
    for (uint note_index = 1; note_index < count; ++note_index) {
        if (is_before(start_of(notes[note_index].bounce, own.id), start_of(next, own.id)))
            next = notes[note_index].bounce;
    }
    const Moment wall = next_wall(flight, atom, own);
    if (wall.time == NO_TIME || !is_before(wall, start_of(next, own.id))) return next;
    *found = off_wall(flight, atom, own, wall);
    return found->leg;
}

// Stores the leg `next` of a path. Only the thread that has found it knows its aftermath; for a wall, all do.
FUNCTION void store_leg(IN(Flight) flight, Team team, GLOBAL Leg* place, IN(Leg) next, IN(Rebound) found) {
    if (team.rank == 0) *place = next;
    const bool is_finder = is_wall(next.partner) ? team.rank == 0 : are_same(found.leg, next);
    if (has_states(flight) && is_finder) *aftermath_of(flight, place) = found.aftermath;
}

// The mark at which a path of `count` collisions must stop on its leg `last`, because the atom goes beyond the half
// skin or because the path is full and cannot hold `next`. Returns NO_MARK if the path may go on.
FUNCTION uint stop_before(IN(Flight) flight, Vec3 anchor, IN(Leg) last, IN(Leg) next, uint count) {
    const uint stop = half_skin_mark(flight, anchor, last, min(next.time, flight.timing.length));
    return count == MOST_LEGS && next.time != NO_TIME ? min(stop, mark_of(flight, next.time, next.depth)) : stop;
}

// Makes the new version of a path visible to later sweeps.
FUNCTION void publish(IN(Flight) flight, uint atom, Version fresh, Hull hull, Change change, uint slot) {
    if (sweeps_use_hulls(flight)) flight.hulls[atom].radius = hull.radius;
    flight.paths[atom].heads[fresh.index] = sweep_at(flight, slot) * 256 + fresh.count;
    if (sweep_at(flight, slot) >= PATIENT_SWEEPS)
        atomic_min(&flight.window->changes[slot], mark_of(flight, change.time, change.depth));
}

// Starts a new version of a path with the legs that stand. A team copies the others too, which brings them into the
// cache in time for `or_change`.
FUNCTION void copy_legs(IN(Flight) flight, Team team, Version old, Version fresh) {
    ROLLED
    for (uint leg = team.rank; leg < (team.size == 1 ? fresh.count : old.count); leg += team.size) {
        fresh.legs[leg] = old.legs[leg];
        if (has_states(flight) && leg < fresh.count)
            *aftermath_of(flight, fresh.legs + leg) = *aftermath_of(flight, old.legs + leg);
    }
}

// Works out an atom's path again, from its first doubtful leg on. If the path changes, the atoms that this affects are
// queued for the next sweep. A whole team calls this, and each iteration of the loop finds the next leg.
FUNCTION void redo_path(IN(Flight) flight, uint atom, uint slot, Team team) {
    LOCAL Note* notes = team.notes;
    const uint sweep = sweep_at(flight, slot);

    // A short sweep is bound by reads that wait for each other. So these go together, and the barrier keeps the
    // compiler from putting any off. The entry is void if the list is shorter than the team.
    const uint contact_count = flight.contact_counts[atom];
    const uint entry = contact_of(flight, atom, min(team.rank, flight.rules.contact_capacity - 1));
    const uint kept = legs_to_keep(flight, slot, atom);
    const Vec3 anchor = load(flight.anchors, atom);
    const Path start = flight.paths[atom];
    if (team.rank == 0) {
        notes->segment_count = contact_count;
        notes->bounce_count = 0;
    }
    sync_team(team);

    Sphere own = sphere_starting(flight, atom, start);
    const Version old = version_among(flight, atom, start.heads[0], start.heads[1], sweep);
    Version fresh = {legs_of(flight, atom, 1 - old.index), min(old.count, kept), 1 - old.index};
    if (fresh.count > 0) put_on_leg(flight, &own, old.legs + (fresh.count - 1));

    // Likewise the heads of this thread's contact go together with the old legs.
    const uint contact = team.rank < contact_count ? atom_in(entry) : atom;
    const uint heads[2] = {flight.paths[contact].heads[0], flight.paths[contact].heads[1]};
    copy_legs(flight, team, old, fresh);
    const uint later_legs = version_among(flight, contact, heads[0], heads[1], sweep).count;
    const uint segment_count = team.size == 1 ? 1 : deal_segments(contact_count, entry, later_legs, team);
    const bool is_crowded = segment_count >= team.size;
    const bool has_segment = !is_crowded && team.rank < segment_count;
    Segment segment = ALL_ZERO;
    if (has_segment) segment = named_segment(flight, notes[team.rank].name, sweep, own.id);
    bool is_valid = has_segment && agrees_with(segment, last_meeting(old, fresh.count, segment.sphere.id));

    Change change = no_change();
    uint stop = NO_MARK;
    uint bounces_seen = 0;
    Rebound found = ALL_ZERO;  // by this thread, on the present leg
    for (bool flies_on = true; flies_on;) {
        if (is_crowded) {
            const Suspects share = part_of_contacts(flight, atom, team.rank, team.size);
            const SegmentName name = first_segment_met(flight, share, own, fresh, sweep);
            is_valid = atom_in(name.entry) != atom;
            segment = named_segment(flight, name, sweep, own.id);
        }
        const Moment moment = is_valid ? meet_segment(flight, own, segment) : no_moment();
        found.leg.time = NO_TIME;
        if (moment.time != NO_TIME) {
            found = off_segment(flight, atom, own, segment, moment);
            notes[atomic_add(&notes->bounce_count, 1) - bounces_seen].bounce = found.leg;
        }
        sync_team(team);

        const Leg next = next_leg(flight, atom, own, notes, notes->bounce_count - bounces_seen, &found);
        bounces_seen = notes->bounce_count;
        stop = stop_before(flight, anchor, own.leg, next, fresh.count);
        flies_on = next.time != NO_TIME && stop == NO_MARK;
        if (has_segment && next.partner == segment.sphere.id) is_valid = agrees_with(segment, meeting_at(next));
        own.leg = next;
        if (!flies_on) own.leg.time = NO_TIME;  // a leg beyond a stop is left out
        change = or_change(change, old, fresh.count, own.leg);
        if (flies_on) store_leg(flight, team, fresh.legs + fresh.count, next, found);
        if (flies_on && has_states(flight)) own.state = &aftermath_of(flight, fresh.legs + fresh.count)->state;
        fresh.count += flies_on ? 1 : 0;
        sync_team(team);
    }

    if (has_changed(change)) {
        const Hull hull = hull_with_path(flight, atom, fresh, change.leg);
        if (team.rank == 0) publish(flight, atom, fresh, hull, change, slot);

        // The spare thread queues the atom itself again, since a contact's path may have changed in this very sweep.
        const bool is_spare = team.rank == (is_crowded ? 0 : segment_count);
        if (is_crowded)
            spread_change(flight, part_of_contacts(flight, atom, team.rank, team.size), hull, fresh, change, slot);
        if (is_spare || (has_segment && upsets(change, fresh, own.id, segment)))
            request_redo(flight, slot + 1, is_spare ? atom : segment.atom, is_spare ? change.leg : segment.leg);
    }
    if (team.rank == 0) {
        note_stop(flight, atom, stop);
        *request_for(flight, slot, atom) = no_request();
    }
}

// One sweep, with a group for each of the atoms that are queued for `slot`, if they are fewer than `long_queue`.
BOUNDED_KERNEL(SWEEP_GROUP, SWEEP_GROUPS_IN_UNIT)
void sweep_paths(ATOM_PARAMETERS, FLIGHT_PARAMETERS, uint slot, uint long_queue WITH_LOCAL_MEMORY) {
    const Flight flight = FLIGHT;

    // The group's first atom is fetched from both queues, before it is known which one counts or how long that is. The
    // barrier keeps the compiler from putting those reads off. On an H200 that saves 0.3 us.
    const uint queued = window->queued[slot];
    const uint even_first = queue_at(flight, 0)[group_index()];
    const uint odd_first = queue_at(flight, 1)[group_index()];
    sync_group();
    if (queued >= long_queue) return;

    uint atom = sweep_at(flight, slot) % 2 == 0 ? even_first : odd_first;
    for (uint place = group_index(); place < queued; place += group_count()) {
        const uint next = queue_of(flight, slot)[min(place + group_count(), queued - 1)];
        redo_path(flight, atom, slot, whole_group((LOCAL Note*)local_memory));
        atom = next;
    }
}

// The same sweep with a thread for each atom, if there are at least `long_queue`.
BOUNDED_KERNEL(SWEEP_GROUP, SWEEP_GROUPS_IN_UNIT)
void sweep_many_paths(ATOM_PARAMETERS, FLIGHT_PARAMETERS, uint slot, uint long_queue WITH_LOCAL_MEMORY) {
    const Flight flight = FLIGHT;
    const uint queued = window->queued[slot];
    if (queued < long_queue) return;
    FOR_EACH_ITEM (place, queued)
        redo_path(flight, queue_of(flight, slot)[place], slot, team_of(1, (LOCAL Note*)local_memory));
}

// The sweeps from `slot` on, all within one group, for as long as they have some paths and no more than `short_queue`.
// A barrier then does what otherwise takes a launch. Returns the slot of the first sweep that is not done.
FUNCTION uint sweep_within_group(IN(Flight) flight, uint slot, uint short_queue, LOCAL Note* notes) {
    for (; slot < SWEEPS_IN_ATTEMPT; ++slot) {
        const uint queued = flight.window->queued[slot];
        if (queued == 0 || queued > short_queue) break;
        const Team team = team_of(HAS_WARPS ? SWEEP_GROUP : 1, notes);
        for (uint place = thread_in_group() / team.size; place < queued; place += group_size() / team.size)
            redo_path(flight, queue_of(flight, slot)[place], slot, team);
        sync_group();
    }
    return slot;
}

END_KERNELS
