// What an atom runs into next, and the leg on which it then flies.
#pragma once

#include "md/engine/collisions/paths.kernel.h"

BEGIN_KERNELS

// With the offset as the atom's stored position sees it.
FUNCTION Plane wall_for(Atoms atoms, uint atom, uint index) {
    Plane wall = atoms.system_params->external.walls[index];
    wall.offset -= dot(unpack(wall.normal), image_offset(atoms, atom));
    return wall;
}

// When an atom first meets a wall, if it flies on as `own` does.
FUNCTION Moment next_wall(Flight flight, uint atom, Sphere own) {
    Moment first = no_moment();
    for (uint index = 0; flight.rules.has_walls && index < flight.atoms.system_params->external.wall_count; ++index) {
        const Moment moment = meet_wall(own, wall_for(flight.atoms, atom, index), index, flight.length);
        if (is_before(moment, first)) first = moment;
    }
    return first;
}

// When a pair last collided, by the path of one of them. Both are zero if it has not.
typedef struct {
    double time;
    uint depth;
} LastMeeting;

FUNCTION LastMeeting meeting_at(Leg leg) {
    const LastMeeting meeting = {leg.time, leg.depth};
    return meeting;
}

// With `id`, among the first `count` collisions of a path.
FUNCTION LastMeeting last_meeting(Version path, uint count, uint id) {
    while (count > 0 && path.legs[count - 1].partner != id) --count;
    const LastMeeting none = {0, 0};
    return count > 0 ? meeting_at(path.legs[count - 1]) : none;
}

// One leg of a contact's path, with all that it takes for an atom to meet it there and bounce off.
typedef struct {
    Sphere sphere;
    StoredVec3 shift;
    double inverse_mass;
    LastMeeting last_met;  // with that atom
    Moment end;
    uint atom;
    uint leg;  // 0 is the first
} Segment;

FUNCTION Segment segment_of(Flight flight, uint entry, Version path, uint leg, uint asking_id) {
    const uint atom = atom_in(entry);
    Sphere sphere = sphere_at_start(flight, atom);
    if (leg > 0) sphere.leg = path.legs[leg - 1];
    const Moment end = leg < path.count ? start_of(path.legs[leg], sphere.id) : no_moment();
    const Segment box_scale = {sphere,
                               pack(shift_of(flight, entry)),
                               flight.paths[atom].inverse_mass,
                               last_meeting(path, leg, asking_id),
                               end,
                               atom,
                               leg};
    return box_scale;
}

// If two paths differ on when the pair last collided, one is false from there on, and they must ignore each other. Else
// an atom between two that have not heard of it yet rattles until its path is full, and holds up the whole sweep.
FUNCTION bool agrees_with(Segment box_scale, LastMeeting own) {
    return (box_scale.last_met.time == own.time) & (box_scale.last_met.depth == own.depth);
}

FUNCTION bool ends_on(Segment box_scale, uint id) {
    return (box_scale.end.time != NO_TIME) & (partner_in(box_scale.end, box_scale.sphere.id) == id);
}

// When `own` meets a contact within a stretch that agrees with it. Whether the two collide is just what is asked, so a
// stretch that ends on `own` is taken to go on. This saves a sweep for each false bounce.
FUNCTION Moment meet_segment(Flight flight, Sphere own, Segment box_scale) {
    const Moment moment = meet_sphere(own, box_scale.sphere, unpack(box_scale.shift), flight.length);
    if (moment.time == NO_TIME || ends_on(box_scale, own.id)) return moment;
    return is_before(start_of(own.leg, own.id), box_scale.end) && !is_before(box_scale.end, moment) ? moment
                                                                                                    : no_moment();
}

typedef struct {
    Moment moment;
    uint entry;  // of the partner
    uint leg;    // on which that flies
} Encounter;

// The earlier of `first` and a meeting with one contact, on the path that it had before `sweep`. `own` is on the last
// leg of `so_far`.
FUNCTION Encounter or_contact(Encounter first, Flight flight, Sphere own, Version so_far, uint entry, uint sweep) {
    const Version path = version_before(flight, atom_in(entry), sweep);
    for (uint leg = 0; leg <= path.count; ++leg) {
        const Segment box_scale = segment_of(flight, entry, path, leg, own.id);
        const Encounter encounter = {meet_segment(flight, own, box_scale), entry, leg};
        if (encounter.moment.time == NO_TIME || !is_before(encounter.moment, first.moment)) continue;
        if (agrees_with(box_scale, last_meeting(so_far, so_far.count, box_scale.sphere.id))) first = encounter;
    }
    return first;
}

// In the window's time.
FUNCTION double last_collision_of(Flight flight, Sphere sphere) {
    if (flight.rules.is_elastic) return 0;  // it would not matter
    return sphere.leg.depth > 0 ? sphere.leg.time : flight.impacts[sphere.id].last_time - flight.window->clock;
}

// For a collision of `own` with a sphere that is on `other_leg`, or with a wall.
FUNCTION Forcing forcing_on(Flight flight, Sphere own, uint partner, Leg other_leg) {
    const Forcing none = ALL_ZERO;
    if (!has_forces(flight)) return none;
    return forcing_of(flight.excesses[own.id], own.leg, excess_of(flight, partner), other_leg, step_time_of(flight),
                      flight.rules.forces_vary);
}

FUNCTION Leg leg_off_wall(Flight flight, uint atom, Sphere own, Moment moment) {
    const Plane wall = wall_for(flight.atoms, atom, partner_in(moment, own.id) - FIRST_WALL_ID);
    return bounce(own, flight.paths[atom].inverse_mass, wall_as_obstacle(own, wall, last_collision_of(flight, own)),
                  moment, forcing_on(flight, own, FIRST_WALL_ID, no_leg()));
}

FUNCTION Leg leg_off_sphere(Flight flight, uint atom, Sphere own, Segment box_scale, Moment moment) {
    const double last_collision = max(last_collision_of(flight, own), last_collision_of(flight, box_scale.sphere));
    const Obstacle obstacle = sphere_as_obstacle(own, box_scale.sphere, unpack(box_scale.shift), moment.time,
                                                 box_scale.inverse_mass, flight.rules.restitution, last_collision);
    return bounce(own, flight.paths[atom].inverse_mass, obstacle, moment,
                  forcing_on(flight, own, box_scale.sphere.id, box_scale.sphere.leg));
}

END_KERNELS
