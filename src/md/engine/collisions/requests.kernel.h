// Which paths a sweep must redo, and from which leg on.
#pragma once

#include "md/engine/collisions/encounters.kernel.h"

BEGIN_KERNELS

// `slot` is a sweep's place in the beat.
FUNCTION uint sweep_at(Flight flight, uint slot) {
    return flight.sweeps + slot + 1;
}

FUNCTION GLOBAL uint* queue_of(Flight flight, uint slot) {
    return flight.queues + (uint64)(slot % 2) * flight.atoms.count;
}

// The first `kept` collisions of the atom's path stand, unless another request says fewer.
FUNCTION void request_redo(Flight flight, uint slot, uint atom, uint kept) {
    if (is_elsewhere(flight, atom)) return;
    const uint sweep = sweep_at(flight, slot);
    atomic_max(&flight.progress[atom].requests[slot % 2], sweep * 256 + 255 - kept);
    if (atomic_swap(&flight.progress[atom].queued_for, sweep) != sweep)
        queue_of(flight, slot)[atomic_add(&flight.window->queued[slot], 1)] = atom;
}

FUNCTION uint legs_to_keep(Flight flight, uint slot, uint atom) {
    return 255 - flight.progress[atom].requests[slot % 2] % 256;
}

// Where two versions of a path part.
typedef struct {
    double time;  // NO_TIME if they do not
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

FUNCTION bool are_same(Leg a, Leg b) {
    return (a.time == b.time) & (a.depth == b.depth) & (a.partner == b.partner) & (a.velocity.x == b.velocity.x) &
           (a.velocity.y == b.velocity.y) & (a.velocity.z == b.velocity.z);
}

// Takes the new legs in order, and last of all one that starts at NO_TIME.
FUNCTION Change or_change(Change change, Version old, uint index, Leg fresh) {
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

// A change matters to a contact that the new path meets by the end of this stretch, or that counts on meeting it there.
FUNCTION bool upsets(Change change, Version fresh, uint id, Segment box_scale) {
    bool meets = ends_on(box_scale, id) & (box_scale.end.time >= change.time);
    for (uint leg = change.leg; leg < fresh.count && !meets; ++leg)
        meets = (fresh.legs[leg].partner == box_scale.sphere.id) & (fresh.legs[leg].time <= box_scale.end.time);
    return meets;
}

// Tells the contacts of a change in the sweep at `slot`. A whole group calls this.
FUNCTION void spread_change(Flight flight, uint atom, Version fresh, Change change, uint slot) {
    const uint id = flight.paths[atom].id;
    FOR_EACH_IN_GROUP (index, flight.paths[atom].contact_count) {
        const uint entry = contact_of(flight, atom, index);
        const Version path = version_before(flight, atom_in(entry), sweep_at(flight, slot));
        uint leg = 0;
        while (leg <= path.count && !upsets(change, fresh, id, segment_of(flight, entry, path, leg, id))) ++leg;
        if (leg <= path.count) request_redo(flight, slot + 1, atom_in(entry), leg);
    }
}

END_KERNELS
