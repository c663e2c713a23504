// What an atom runs into next, a wall or a contact, and the leg on which it then flies. These functions apply the
// formulas of md/physics/collision/events.kernel.h to paths, for the first bounces and for the sweeps.
#pragma once

#include "md/engine/collisions/paths.kernel.h"

BEGIN_KERNELS

// The wall at `index`, shifted into the frame of the atom's stored position, which is wrapped onto the torus.
FUNCTION Plane wall_for(Atoms atoms, uint atom, uint index) {
    Plane wall = atoms.system_params->external.walls[index];
    wall.offset -= dot(unpack(wall.normal), image_offset(atoms, atom));
    return wall;
}

// When an atom first meets a hard wall in this window, if it stays on the leg of `own`.
FUNCTION Moment next_wall(IN(Flight) flight, uint atom, IN(Sphere) own) {
    Moment first = no_moment();
    ROLLED
    for (uint index = 0; flight.rules.has_walls && index < flight.atoms.system_params->external.wall_count; ++index) {
        const Moment moment =
            meet_wall(flight.laws, own, wall_for(flight.atoms, atom, index), index, flight.timing.length);
        if (is_before(moment, first)) first = moment;
    }
    return first;
}

// When a pair last collided, according to the path of one of the two. Both fields are zero if that path has no such
// collision.
typedef struct {
    double time;
    uint depth;
} LastMeeting;

FUNCTION LastMeeting meeting_at(IN(Leg) leg) {
    const LastMeeting meeting = {leg.time, leg.depth};
    return meeting;
}

// The last collision with the sphere `id` among the first `count` collisions of a path.
FUNCTION LastMeeting last_meeting(Version path, uint count, uint id) {
    while (count > 0 && path.legs[count - 1].partner != id) --count;
    const LastMeeting none = {0, 0};
    return count > 0 ? meeting_at(path.legs[count - 1]) : none;
}

// A segment is one leg of a contact's path, with all that an atom needs to meet the contact there and bounce off it.
typedef struct {
    Sphere sphere;
    StoredVec3 shift;
    double inverse_mass;
    LastMeeting last_met;  // the contact's last collision with that atom before this leg
    Moment end;            // the contact's next collision, or no_moment()
    uint atom;
    uint leg;  // 0 is the first
} Segment;

FUNCTION Segment segment_of(IN(Flight) flight, uint entry, Version path, uint leg, uint asking_id) {
    const uint atom = atom_in(entry);
    Sphere sphere = sphere_at_start(flight, atom);
    if (leg > 0) put_on_leg(flight, &sphere, path.legs + (leg - 1));
    const Moment end = leg < path.count ? start_of(path.legs[leg], sphere.id) : no_moment();
    const Segment segment = {sphere,
                             pack(shift_of(flight, entry)),
                             class_on_path(flight, atom)->inverse_mass,
                             last_meeting(path, leg, asking_id),
                             end,
                             atom,
                             leg};
    return segment;
}

// Whether a segment and the atom's own path agree on when the pair last collided. If they do not, one of the two paths
// is false from there on, and they must ignore each other. Otherwise an atom between two neighbours whose paths do not
// yet have its collisions would rattle until its path is full, and hold up the whole sweep.
FUNCTION bool agrees_with(IN(Segment) segment, LastMeeting own) {
    return (segment.last_met.time == own.time) & (segment.last_met.depth == own.depth);
}

// Whether the segment ends in a collision with the sphere `id`.
FUNCTION bool ends_on(IN(Segment) segment, uint id) {
    return (segment.end.time != NO_TIME) & (partner_in(segment.end, segment.sphere.id) == id);
}

// Whether `own` meets a contact at `moment` within a segment that agrees with its path. Whether the two collide is the
// very question, so a segment that ends on `own` is taken to go on. This saves a sweep for each false bounce.
FUNCTION bool lies_within(IN(Segment) segment, IN(Sphere) own, Moment moment) {
    return ends_on(segment, own.id) ||
           (is_before(start_of(own.leg, own.id), segment.end) && !is_before(segment.end, moment));
}

FUNCTION Moment meet_segment(IN(Flight) flight, IN(Sphere) own, IN(Segment) segment) {
    const Moment moment = meet_sphere(flight.laws, own, segment.sphere, unpack(segment.shift), flight.timing.length);
    return moment.time == NO_TIME || lies_within(segment, own, moment) ? moment : no_moment();
}

typedef struct {
    Moment moment;
    uint entry;  // the partner's entry in the contact list
    uint leg;    // the leg of the partner's path on which the two meet
} Encounter;

// The earlier of `first` and the next meeting with the contact `entry`, on the path that the contact had before
// `sweep`. `so_far` is the atom's own path, and `own` is on its last leg.
FUNCTION Encounter or_contact(Encounter first, IN(Flight) flight, IN(Sphere) own, Version so_far, uint entry,
                              uint sweep) {
    const Version path = version_before(flight, atom_in(entry), sweep);
    for (uint leg = 0; leg <= path.count; ++leg) {
        Sphere other = sphere_at_start(flight, atom_in(entry));
        if (leg > 0) put_on_leg(flight, &other, path.legs + (leg - 1));
        const Encounter encounter = {
            meet_sphere(flight.laws, own, other, shift_of(flight, entry), flight.timing.length), entry, leg};
        if (encounter.moment.time == NO_TIME || !is_before(encounter.moment, first.moment)) continue;

        // Most legs are never met, and need no more of their segment than this.
        const Segment segment = segment_of(flight, entry, path, leg, own.id);
        if (lies_within(segment, own, encounter.moment) &&
            agrees_with(segment, last_meeting(so_far, so_far.count, other.id)))
            first = encounter;
    }
    return first;
}

// The time of a sphere's last collision, counted from the start of the window, for the rule against inelastic collapse.
FUNCTION double last_collision_of(IN(Flight) flight, uint atom, IN(Sphere) sphere) {
    if (flight.rules.is_elastic) return 0;  // that rule does not apply
    if (sphere.leg.depth > 0) return sphere.leg.time;
    return impacts_of(flight.impacts, flight.rules.is_split, atom, sphere.id)->last_time - flight.window->clock;
}

// How the forces act on a collision of `own` with `partner`: a sphere that is on `other_leg`, or a wall.
FUNCTION Forcing forcing_on(IN(Flight) flight, IN(Sphere) own, uint partner, IN(Leg) other_leg) {
    const Forcing none = ALL_ZERO;
    if (!has_forces(flight)) return none;
    return forcing_of(*account_of(flight, own.id), own.leg, excess_of(flight, partner), other_leg, step_time_of(flight),
                      flight.rules.defers);
}

FUNCTION Rebound off_wall(IN(Flight) flight, uint atom, IN(Sphere) own, Moment moment) {
    const Impact impact = {moment, class_on_path(flight, atom)->inverse_mass, last_collision_of(flight, atom, own),
                           forcing_on(flight, own, FIRST_WALL_ID, no_leg())};
    return rebound_off_wall(flight.laws, own, wall_for(flight.atoms, atom, partner_in(moment, own.id) - FIRST_WALL_ID),
                            impact);
}

FUNCTION Rebound off_segment(IN(Flight) flight, uint atom, IN(Sphere) own, IN(Segment) segment, Moment moment) {
    const double last_collision =
        max(last_collision_of(flight, atom, own), last_collision_of(flight, segment.atom, segment.sphere));
    const Impact impact = {moment, class_on_path(flight, atom)->inverse_mass, last_collision,
                           forcing_on(flight, own, segment.sphere.id, segment.sphere.leg)};
    return rebound_off_sphere(flight.laws, own, segment.sphere, unpack(segment.shift), segment.inverse_mass, impact);
}

END_KERNELS
