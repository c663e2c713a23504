// Finding the paths. Each atom works out its own against the paths that its neighbours had in the sweep before, until
// no path changes. An event depends only on earlier ones, so each sweep puts the earliest wrong one right, and the
// paths that remain are those of a serial run.
#pragma once

#include "md/engine/collisions/encounters.h"

BEGIN_KERNELS

// When a leg takes its atom beyond the leash, if that is before `end`.
FUNCTION uint leash_mark(Flight flight, Vec3 anchor, Leg leg, double end) {
    const double leash_squared = flight.rules.leash * flight.rules.leash;
    const Vec3 last = position_at(leg, end) - anchor;
    if (dot(last, last) <= leash_squared) return NO_MARK;

    const Vec3 offset = unpack(leg.position) - anchor;
    const Vec3 velocity = unpack(leg.velocity);
    const double slack = leash_squared - dot(offset, offset);
    const double outward = dot(offset, velocity);
    const double delay = slack <= 0 ? 0 : slack / (outward + sqrt(outward * outward + dot(velocity, velocity) * slack));
    return mark_of(flight, min(end, leg.time + delay), leg.depth);
}

// In the window's time.
FUNCTION double last_collision_of(Flight flight, Sphere sphere) {
    if (flight.rules.is_elastic) return 0;  // it would not matter
    return sphere.leg.depth > 0 ? sphere.leg.time : flight.impacts[sphere.id].last_time - flight.window->clock;
}

FUNCTION Obstacle obstacle_in(Flight flight, uint atom, Sphere own, Encounter encounter, uint sweep) {
    const uint partner = partner_in(encounter.moment, own.id);
    const double own_last = last_collision_of(flight, own);
    if (partner >= FIRST_WALL_ID)
        return wall_as_obstacle(own, wall_for(flight.atoms, atom, partner - FIRST_WALL_ID), own_last);

    const uint other_atom = atom_in(encounter.entry);
    Sphere other = sphere_at_start(flight, other_atom);
    if (encounter.leg > 0) other.leg = version_before(flight, other_atom, sweep).legs[encounter.leg - 1];
    return sphere_as_obstacle(own, other, shift_of(flight, encounter.entry), encounter.moment.time,
                              flight.paths[other_atom].inverse_mass, flight.rules.restitution,
                              max(own_last, last_collision_of(flight, other)));
}

// `slot` is the sweep's place in the beat.
FUNCTION void enqueue(Flight flight, uint slot, uint atom) {
    flight.queues[slot % 2 * flight.atoms.count + atomic_add(&flight.window->queued[slot], 1)] = atom;
}

FUNCTION void enqueue_once(Flight flight, uint slot, uint sweep, uint atom) {
    if (atomic_swap(&flight.paths[atom].queued_for, sweep) != sweep) enqueue(flight, slot, atom);
}

FUNCTION bool has_partner(Version path, uint id) {
    bool found = false;
    for (uint leg = 0; leg < path.count; ++leg) found |= path.legs[leg].partner == id;
    return found;
}

FUNCTION bool are_same(Leg a, Leg b) {
    return a.time == b.time && a.depth == b.depth && a.partner == b.partner && a.velocity.x == b.velocity.x &&
           a.velocity.y == b.velocity.y && a.velocity.z == b.velocity.z;
}

FUNCTION uint mark_of_leg(Flight flight, Version path, uint leg) {
    return leg < path.count ? mark_of(flight, path.legs[leg].time, path.legs[leg].depth) : NO_MARK;
}

// A change matters to the new partners, and to those who count on this atom. And to the atom itself, since a neighbour
// may have changed in this very sweep. A whole group calls this.
FUNCTION void spread_change(Flight flight, uint atom, Version fresh, uint slot) {
    const uint sweep = flight.window->sweeps + slot + 1;
    const uint contact_count = flight.paths[atom].contact_count;
    FOR_EACH_IN_GROUP (index, contact_count + 1) {
        const uint other = index < contact_count ? atom_in(contact_of(flight, atom, index)) : atom;
        if (flight.atoms.world->is_split && is_ghost(flight.atoms, other)) continue;
        if (other == atom || has_partner(fresh, flight.paths[other].id) ||
            has_partner(version_before(flight, other, sweep), flight.paths[atom].id)) {
            enqueue_once(flight, slot + 1, sweep + 1, other);
        }
    }
}

// A whole group calls this. Its threads keep in step, and the first does the writing.
FUNCTION void redo_path(Flight flight, uint atom, uint slot, LOCAL Shortlist* shortlist) {
    const uint sweep = flight.window->sweeps + slot + 1;
    const bool writes = thread_in_group() == 0;
    const Version old = version_before(flight, atom, sweep);
    Version fresh = {legs_of(flight, atom, 1 - old.index), 0, 1 - old.index};
    const double inverse_mass = flight.paths[atom].inverse_mass;
    const Vec3 anchor = load(flight.anchors, atom);
    Sphere own = sphere_at_start(flight, atom);
    uint change = NO_MARK;  // where the two versions part
    uint stop = NO_MARK;
    for (bool flies_on = true; flies_on;) {
        const Encounter next = next_encounter(flight, atom, own, sweep, shortlist);
        const bool collides = next.moment.time != NO_TIME;
        stop = leash_mark(flight, anchor, own.leg, min(next.moment.time, flight.length));
        if (collides && fresh.count == MOST_LEGS)
            stop = min(stop, mark_of(flight, next.moment.time, next.moment.depth));
        flies_on = collides && stop == NO_MARK;
        if (flies_on) {
            own.leg = bounce(own, inverse_mass, obstacle_in(flight, atom, own, next, sweep), next.moment);
            if (fresh.count >= old.count || !are_same(own.leg, old.legs[fresh.count])) {
                change = min(change,
                             min(mark_of(flight, own.leg.time, own.leg.depth), mark_of_leg(flight, old, fresh.count)));
            }
            if (writes) fresh.legs[fresh.count] = own.leg;
            fresh.count += 1;
        }
    }
    change = min(change, mark_of_leg(flight, old, fresh.count));
    const bool changed = change != NO_MARK;
    if (writes) flight.paths[atom].stop = stop;
    if (changed && writes) {
        flight.paths[atom].heads[fresh.index] = sweep * 256 + fresh.count;
        if (slot == SWEEPS_IN_BEAT - 1) atomic_min(&flight.window->unsettled, change);
    }
    if (changed) spread_change(flight, atom, fresh, slot);
}

// Sweep 0 opens a window, and gives each path its first bounce. Most atoms meet nobody, and no later sweep looks at
// them.
KERNEL void find_encounters(ATOM_PARAMETERS, FLIGHT_PARAMETERS) {
    const Flight flight = FLIGHT;
    if (!flight.active || window->sweeps > 0) return;
    FOR_EACH_ITEM (atom, atom_count) {
        const Sphere own = sphere_at_start(flight, atom);
        const bool is_elsewhere = world->is_split && is_ghost(flight.atoms, atom);
        const Encounter none = {no_moment(), 0, 0};
        const Encounter first = is_elsewhere ? none : first_encounter(flight, atom, own);
        const bool meets = first.moment.time != NO_TIME;
        if (meets) {
            *legs_of(flight, atom, 0) =
                bounce(own, paths[atom].inverse_mass, obstacle_in(flight, atom, own, first, 0), first.moment);
            enqueue(flight, 0, atom);
        }
        paths[atom].heads[0] = meets ? 1 : 0;
        paths[atom].heads[1] = 0;
        paths[atom].queued_for = 0;
        paths[atom].stop =
            is_elsewhere ? NO_MARK : leash_mark(flight, load(flight.anchors, atom), own.leg, flight.length);
    }
}

// Local memory holds a Shortlist.
GROUP_KERNEL(SWEEP_GROUP)
void sweep_paths(ATOM_PARAMETERS, FLIGHT_PARAMETERS, uint slot WITH_LOCAL_MEMORY) {
    const uint queued = window->queued[slot];
    if (group_index() >= queued) return;
    const Flight flight = FLIGHT;
    for (uint place = group_index(); place < queued; place += group_count()) {
        redo_path(flight, queues[slot % 2 * atom_count + place], slot, (LOCAL Shortlist*)local_memory);
    }
}

END_KERNELS
