// Requests to redo a path: which paths a sweep must work out again, and from which leg on. When a path changes, only
// the contacts that the change can affect are queued.
#pragma once

#include "md/engine/collisions/encounters.kernel.h"
#include "md/engine/collisions/suspects.kernel.h"

BEGIN_KERNELS

// The number of a sweep within its window, counted from 1. `slot` is the sweep's index within the step attempt.
FUNCTION uint sweep_at(IN(Flight) flight, uint slot) {
    return flight.sweeps + slot + 1;
}

FUNCTION GLOBAL uint* queue_of(IN(Flight) flight, uint slot) {
    return queue_at(flight, sweep_at(flight, slot) % 2);
}

FUNCTION GLOBAL Request* request_for(IN(Flight) flight, uint slot, uint atom) {
    return flight.progress[atom].requests + sweep_at(flight, slot) % 2;
}

// Asks the sweep at `slot` to redo an atom's path. The first `kept` collisions stand, unless another request keeps
// fewer. However many threads ask, this returns true to just one, which must then queue the atom.
FUNCTION bool is_first_to_ask(IN(Flight) flight, uint slot, uint atom, uint kept) {
    if (is_elsewhere(flight, atom)) return false;
    GLOBAL Request* request = request_for(flight, slot, atom);
    atomic_max(&request->doubt, MOST_LEGS - kept);
    return atomic_swap(&request->is_queued, 1) == 0;
}

// Room for `count` more atoms in the queue for the sweep at `slot`.
FUNCTION GLOBAL uint* room_in_queue(IN(Flight) flight, uint slot, uint count) {
    return queue_of(flight, slot) + atomic_add(&flight.window->queued[slot], count);
}

FUNCTION void request_redo(IN(Flight) flight, uint slot, uint atom, uint kept) {
    if (is_first_to_ask(flight, slot, atom, kept)) *room_in_queue(flight, slot, 1) = atom;
}

FUNCTION uint legs_to_keep(IN(Flight) flight, uint slot, uint atom) {
    return MOST_LEGS - request_for(flight, slot, atom)->doubt;
}

FUNCTION Request no_request() {
    const Request none = {0, 0};
    return none;
}

// Where two versions of a path first differ.
typedef struct {
    double time;  // NO_TIME if the versions are the same
    uint depth;
    uint leg;
} Change;

FUNCTION Change no_change() {
    const Change none = {NO_TIME, 0, 0};
    return none;
}

FUNCTION bool has_changed(Change change) {
    return change.time != NO_TIME;
}

FUNCTION bool are_same(IN(Leg) a, IN(Leg) b) {
    return (a.time == b.time) & (a.depth == b.depth) & (a.partner == b.partner) & (a.velocity.x == b.velocity.x) &
           (a.velocity.y == b.velocity.y) & (a.velocity.z == b.velocity.z);
}

// Returns `change` if a difference has been found already, and otherwise compares `fresh` with the leg of `old` at
// `index`. Call it for the new legs in order, and last of all for one that starts at NO_TIME.
FUNCTION Change or_change(Change change, Version old, uint index, IN(Leg) fresh) {
    if (has_changed(change)) return change;
    Change parting = {fresh.time, fresh.depth, index};
    if (index == old.count) return parting;

    const Leg former = old.legs[index];
    if (former.time <= fresh.time) {
        parting.time = former.time;
        parting.depth = former.time < fresh.time ? former.depth : min((uint)fresh.depth, (uint)former.depth);
    }
    return are_same(fresh, former) ? change : parting;
}

// Whether a change in the path of the sphere `id` affects a segment of a contact. It does if the new path, `fresh`,
// meets the contact by the end of the segment, or if the segment ends on that sphere no earlier than the change.
FUNCTION bool upsets(Change change, Version fresh, uint id, IN(Segment) segment) {
    bool meets = ends_on(segment, id) & (segment.end.time >= change.time);
    for (uint leg = change.leg; leg < fresh.count && !meets; ++leg)
        meets = (fresh.legs[leg].partner == segment.sphere.id) & (fresh.legs[leg].time <= segment.end.time);
    return meets;
}

// Queues for the next sweep those of an atom's contacts in `share` that a change of its path, in the sweep at `slot`,
// affects. `hull` holds the old path and the new.
FUNCTION void spread_change(IN(Flight) flight, Suspects share, Hull hull, Version fresh, Change change, uint slot) {
    const uint id = flight.paths[share.atom].id;
    while (has_suspect(flight, &share, hull, sweeps_use_hulls(flight))) {
        const uint entry = take_suspect(flight, &share);
        const Version path = version_before(flight, atom_in(entry), sweep_at(flight, slot));
        uint leg = 0;
        while (leg <= path.count && !upsets(change, fresh, id, segment_of(flight, entry, path, leg, id))) ++leg;
        if (leg <= path.count) request_redo(flight, slot + 1, atom_in(entry), leg);
    }
}

END_KERNELS
