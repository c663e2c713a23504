// The outline of a window: each atom's straight path through it, and the hull of that.
#pragma once

#include "md/engine/collisions/repayment.kernel.h"
#include "md/engine/collisions/suspects.kernel.h"

BEGIN_KERNELS

FUNCTION bool has_finite_speed(IN(Leg) leg) {
    return isfinite(dot(unpack(leg.velocity), unpack(leg.velocity)));
}

FUNCTION bool opens_window(IN(Flight) flight) {
    return (flight.timing.is_due != 0) & (flight.sweeps == 0);
}

// Gives each atom a straight path through the window, its hull, and a stop if it goes beyond the half skin. There is
// nothing to do if the window before has left such paths.
//
// On a single rank, the first window of a step also repays the excess energy, which saves a launch.
KERNEL void outline_flights(ATOM_PARAMETERS, FLIGHT_PARAMETERS, GLOBAL const Offer* offers) {
    const Flight flight = FLIGHT;
    let_next_start();
    const bool is_outlined = flight.timing.length <= window->outlined_length;
    if (is_outlined | !opens_window(flight)) return;
    const bool repays = has_forces(flight) && !flight.rules.is_split && !flight.timing.is_mid_step;
    FOR_EACH_ITEM (atom, atom_count) {
        Path path = straight_path(flight.atoms, atom);
        const Vec3 anchor = load(flight.anchors, atom);
        if (repays && repay_atom(flight.atoms, excesses, offers, local_indices, impacts, NO_LIMIT, atom))
            path.velocity = pack(load(flight.atoms.velocities, atom));
        const Sphere own = sphere_starting(flight, atom, path);
        paths[atom] = path;
        hulls[atom] = hull_of_leg(flight, own.leg, own.radius);
        const uint stop = half_skin_mark(flight, anchor, own.leg, flight.timing.length);
        if (stop != NO_MARK && !is_elsewhere(flight, atom)) note_stop(flight, atom, stop);
        // The kick normally reports a blow-up, but with no forces there may be no kick.
        if (!has_finite_speed(own.leg)) report_blown(flight.atoms, own.id);
    }
}

// Does for the next window what outline_flights would, for an atom that starts it on `next`. No stop is due, since
// follow_paths asks for a rebuild well before that. Unless the old path `has_heads`, its velocity stands.
FUNCTION void outline_next(IN(Flight) flight, uint atom, IN(Leg) next, double radius, bool has_heads) {
    GLOBAL Path* path = flight.paths + atom;
    path->position = next.position;
    flight.hulls[atom] = hull_of_leg(flight, next, radius);
    if (!has_heads) return;
    path->velocity = next.velocity;
    path->heads[0] = path->heads[1] = 0;
    if (!has_finite_speed(next)) flight.window->outlined_length = NOT_OUTLINED;  // so that outline_flights reports it
}

END_KERNELS
