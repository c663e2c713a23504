// The opening of a window. Each atom bounces off the first thing in its way, as if all other atoms flew straight, and
// the bounces are then checked against each other. Most atoms meet nothing, and most of the rest collide only once, so
// that few paths are left for the sweeps.
#pragma once

#include "md/engine/collisions/encounters.kernel.h"
#include "md/engine/collisions/requests.kernel.h"

BEGIN_KERNELS

FUNCTION bool opens_window(IN(Flight) flight) {
    return flight.active && flight.sweeps == 0;
}

// The hull, for this window, of an atom that starts on the leg `first`, and may turn off it and go straight to `end`.
FUNCTION Hull hull_of_flight(IN(Flight) flight, IN(Leg) first, double radius, Vec3 end) {
    const Vec3 half_way = flight.length / 2 * unpack(first.velocity);
    const Vec3 middle = unpack(first.position) + half_way;
    const double scale = max(1.0, scale_at(flight.laws.growth, flight.length));
    return hull_around(middle, scale * radius, sqrt(max(dot(half_way, half_way), dot(end - middle, end - middle))));
}

// Widens an atom's hull to hold the leg after its first bounce too. Other threads may be reading the hull, but they
// only test the straight flight, for which the old radius and the new are equally good.
FUNCTION void widen_hull(IN(Flight) flight, uint atom, IN(Sphere) own, IN(Leg) second) {
    flight.hulls[atom].radius = hull_of_flight(flight, own.leg, own.radius, position_at(second, flight.length)).radius;
}

// Gives each atom the hull of its straight flight through the window.
KERNEL void outline_flights(ATOM_PARAMETERS, FLIGHT_PARAMETERS) {
    const Flight flight = FLIGHT;
    if (!opens_window(flight)) return;
    FOR_EACH_ITEM (atom, atom_count) {
        const Leg leg = first_leg(load(flight.atoms.positions, atom), load(flight.atoms.velocities, atom));
        hulls[atom] = hull_of_flight(flight, leg, class_of(flight.atoms, atom).radius, unpack(leg.position));
        // The kick normally reports a blow-up, but with no forces there may be no kick.
        if (!isfinite(dot(unpack(leg.velocity), unpack(leg.velocity)))) report_blown(flight.atoms, tags[atom].id);
    }
}

// Bit k is set if the atom may meet contact `first + k`, to judge by their hulls. This tests up to 32 contacts, and
// none from `end` on.
FUNCTION uint suspects_among(IN(Flight) flight, uint atom, uint first, uint end) {
    const Hull own = flight.hulls[atom];
    const uint last = min(end - first, 32U) - 1;
    uint suspects = 0;
    for (uint done = 0; done <= last; done += HULLS_AT_ONCE) {
        uint entries[HULLS_AT_ONCE];
        Hull others[HULLS_AT_ONCE];
        bool any_is_shifted = false;
        UNROLLED
        for (uint k = 0; k < HULLS_AT_ONCE; ++k) {
            entries[k] = contact_of(flight, atom, first + min(done + k, last));
            others[k] = flight.hulls[atom_in(entries[k])];
            any_is_shifted |= is_shifted(entries[k]);
        }
        if (any_is_shifted) {
            UNROLLED
            for (uint k = 0; k < HULLS_AT_ONCE; ++k)
                others[k] = shifted(others[k], unpack(flight.shifts[entries[k] >> ATOM_BITS]));
        }
        uint found = 0;
        UNROLLED
        for (uint k = 0; k < HULLS_AT_ONCE; ++k) found |= (uint)overlap(own, others[k]) << k;
        if (has(flight.laws, WITH_WELLS)) {
            UNROLLED
            for (uint k = 0; k < HULLS_AT_ONCE; ++k) found |= (uint)may_reach(flight.rules.shell, own, others[k]) << k;
        }
        suspects |= found << done;
    }
    return suspects & ((2U << last) - 1);  // past the end, the last contact was tested again
}

// The atom's first encounter with a wall or with a contact, if every contact flies straight.
FUNCTION Encounter first_encounter(IN(Flight) flight, uint atom, IN(Sphere) own) {
    Encounter first = {next_wall(flight, atom, own), 0, 0};
    const uint count = flight.paths[atom].contact_count;
    for (uint base = 0; base < count; base += 32) {
        for (uint suspects = suspects_among(flight, atom, base, count); suspects != 0;
             suspects ^= 1U << highest_bit(suspects)) {
            const uint entry = contact_of(flight, atom, base + highest_bit(suspects));
            const Encounter encounter = {meet_sphere(flight.laws, own, sphere_at_start(flight, atom_in(entry)),
                                                     shift_of(flight, entry), flight.length),
                                         entry, 0};
            if (encounter.moment.time != NO_TIME && is_before(encounter.moment, first.moment)) first = encounter;
        }
    }
    return first;
}

FUNCTION Rebound first_bounce(IN(Flight) flight, uint atom, IN(Sphere) own, Encounter first) {
    if (is_wall(partner_in(first.moment, own.id))) return off_wall(flight, atom, own, first.moment);
    const Version straight = {flight.legs, 0, 0};
    return off_segment(flight, atom, own, segment_of(flight, first.entry, straight, 0, own.id), first.moment);
}

// Queues an atom that has bounced for check_bounces. This uses queue 1, since check_bounces fills queue 0 for the first
// sweep.
FUNCTION void submit_for_check(IN(Flight) flight, uint atom, IN(Sphere) own, IN(Leg) second) {
    widen_hull(flight, atom, own, second);
    queue_of(flight, 1)[atomic_add(&flight.window->bounced, 1)] = atom;
}

// Gives each atom a path with at most one collision. These paths count as the version of sweep 0.
KERNEL void find_bounces(ATOM_PARAMETERS, FLIGHT_PARAMETERS) {
    const Flight flight = FLIGHT;
    if (!opens_window(flight)) return;
    FOR_EACH_ITEM (atom, atom_count) {
        Progress fresh = {{0, 0}, 0, NO_MARK};
        const bool had_legs = (paths[atom].heads[0] | paths[atom].heads[1]) != 0;
        bool bounces = false;
        if (!is_elsewhere(flight, atom)) {
            const Sphere own = sphere_at_start(flight, atom);
            const Encounter first = first_encounter(flight, atom, own);
            const Vec3 anchor = load(flight.anchors, atom);  // loaded any earlier, it costs a GPU 16 registers
            fresh.stop = half_skin_mark(flight, anchor, own.leg, min(first.moment.time, flight.length));
            bounces = first.moment.time != NO_TIME && fresh.stop == NO_MARK;
            if (bounces) {
                const Rebound second = first_bounce(flight, atom, own, first);
                fresh.stop = half_skin_mark(flight, anchor, second.leg, flight.length);
                // In this order, since a CPU's atomic operation would wait for the leg to reach the cache.
                submit_for_check(flight, atom, own, second.leg);
                store_rebound(flight, legs_of(flight, atom, 0), second);
            }
        }
        if (bounces || had_legs) {  // most paths stay straight, and need not be written
            paths[atom].heads[0] = bounces ? 1 : 0;
            paths[atom].heads[1] = 0;
        }
        progress[atom] = fresh;
        if (fresh.stop != NO_MARK) window->has_stops = 1;
    }
}

// Checks an atom's first bounce against one contact; `own` is on the leg after that bounce. The bounce is false if the
// contact is its partner and has an earlier bounce. It is not the atom's last if `own` meets the contact.
FUNCTION void check_contact(IN(Flight) flight, uint atom, IN(Sphere) own, uint entry) {
    const uint other = atom_in(entry);
    const Version path = version_before(flight, other, 1);
    const Version own_path = {legs_of(flight, atom, 0), 1, 0};
    const Encounter none = {no_moment(), 0, 0};
    const Encounter next = or_contact(none, flight, own, own_path, entry, 1);
    const bool is_false = flight.paths[other].id == own.leg.partner && path.count > 0 &&
                          is_before(start_of(path.legs[0], own.leg.partner), start_of(own.leg, own.id));
    const bool meets = next.moment.time != NO_TIME;
    if (is_false || meets) request_redo(flight, 0, atom, is_false ? 0 : 1);
    if (meets) request_redo(flight, 0, other, next.leg);
}

// Queues for the first sweep the atoms whose first bounce is false or not their last, and the atoms that those go on to
// meet. An atom's contacts are split into `parts` parts, with a thread for each.
KERNEL void check_bounces(ATOM_PARAMETERS, FLIGHT_PARAMETERS, uint parts) {
    const Flight flight = FLIGHT;
    const uint items = window->bounced * parts;
    FOR_EACH_ITEM (item, items) {
        const uint atom = queue_of(flight, 1)[item / parts];
        const uint part = item % parts;
        Sphere own = sphere_at_start(flight, atom);
        put_on_leg(flight, &own, legs_of(flight, atom, 0));
        const uint end = paths[atom].contact_count * (part + 1) / parts;
        for (uint base = paths[atom].contact_count * part / parts; base < end; base += 32) {
            for (uint suspects = suspects_among(flight, atom, base, end); suspects != 0;
                 suspects ^= 1U << highest_bit(suspects))
                check_contact(flight, atom, own, contact_of(flight, atom, base + highest_bit(suspects)));
        }
        if (part == 0 && next_wall(flight, atom, own).time != NO_TIME) request_redo(flight, 0, atom, 1);
    }
}

END_KERNELS
