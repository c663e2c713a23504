// The moves of the atoms along their paths, once a window has closed, and the records of their collisions. The sum of
// those records, for a measurement, is here too.
#pragma once

#include "md/engine/collisions/outlines.kernel.h"

BEGIN_KERNELS

// Books a collision under forces in the sphere's account. Returns the part of its impulse that is deferred.
FUNCTION Vec3 book_excess(IN(Flight) flight, uint id, IN(Leg) after, Vec3 impulse) {
    const Excess own = *account_of(flight, id);
    const Excess other = excess_of(flight, after.partner);
    const Vec3 deferred = deferred_impulse(own, other, after, impulse, step_time_of(flight));
    *account_of(flight, id) = with_collision(own, other, after, impulse, deferred, step_time_of(flight));
    return deferred;
}

// Adds the collision that starts `leg` to the atom's totals and, under forces, to its account.
FUNCTION void record_impact(IN(Flight) flight, Impacts* total, uint atom, IN(Sphere) before, GLOBAL const Leg* leg) {
    const Leg after = *leg;
    const Vec3 impulse =
        (1 / class_on_path(flight, atom)->inverse_mass) * (unpack(after.velocity) - unpack(before.leg.velocity));
    const Vec3 deferred = has_forces(flight) ? book_excess(flight, before.id, after, impulse) : vec3(0, 0, 0);

    total->last_time = flight.timing.clock + after.time;
    if (is_wall(after.partner)) return;
    const Vec3 arm = has_states(flight) ? unpack(aftermath_of(flight, leg)->arm)
                                        : arm_of(impulse, scale_at(flight.laws.growth, after.time) * before.radius);
    add_impulse(total, arm, impulse + deferred);
    total->count += 1;
}

// Takes a sphere through the collisions of its path that come before `cut`, and records them.
FUNCTION void follow_legs(IN(Flight) flight, uint atom, Sphere* own, Version path, uint cut) {
    GLOBAL Impacts* stored = impacts_of(flight.impacts, flight.rules.is_split, atom, own->id);
    Impacts total = *stored;
    for (uint leg = 0; leg < path.count && (cut == NO_MARK || starts_before_mark(flight, path.legs[leg], cut)); ++leg) {
        record_impact(flight, &total, atom, *own, path.legs + leg);
        put_on_leg(flight, own, path.legs + leg);
    }
    *stored = total;
}

// Applies the change of velocity that this step's collisions have deferred (see BOUNCE_IN_TWO_PARTS). It is due at the
// end of the step's flight, which may have taken several windows.
FUNCTION void add_deferred_velocity(IN(Flight) flight, uint atom, IN(Sphere) own) {
    const bool may_have_collided = own.leg.depth > 0 || flight.timing.is_mid_step;
    if (!may_have_collided) return;
    store(flight.atoms.velocities, atom, unpack(own.leg.velocity) + unpack(account_of(flight, own.id)->deferred));
    account_of(flight, own.id)->deferred = pack(vec3(0, 0, 0));
}

// Whether an atom that ends the window on `next`, its first leg in the next one, nears the half skin, or would within
// one more window. A rebuild at this point is cheaper than a cut in that window.
FUNCTION bool nears_half_skin(IN(Flight) flight, IN(Leg) next, Vec3 anchor) {
    const Vec3 now = unpack(next.position) - anchor;
    const Vec3 soon = position_at(next, flight.timing.length) - anchor;
    return max(dot(now, now), dot(soon, soon)) > 0.9 * flight.half_skin * flight.half_skin;
}

// Moves each atom along its path as far as the cut, and records the collisions on the way. The window that ends the
// step writes the other array of positions, as any step does; earlier windows move the atoms in place. Either way that
// is the array of the clock's present step.
//
// It gets at most 128 registers, so that a GPU has room for all threads of a small system at once.
BOUNDED_KERNEL(128, 4) void follow_paths(ATOM_PARAMETERS, FLIGHT_PARAMETERS) {
    const Flight flight = FLIGHT_AT(window->closed.timing);
    const ClosedWindow closed = window->closed;
    if (!closed.timing.is_due) return;
    const double end = time_of_mark(flight, closed.cut);
    const bool ends_step = flight.atoms.step != closed.timing.step;

    FOR_EACH_ITEM (atom, atom_count) {
        const Vec3 anchor = load(flight.anchors, atom);
        const bool has_heads = (paths[atom].heads[0] | paths[atom].heads[1]) != 0;
        const Version path = newest_version(flight, atom);
        Sphere own = sphere_at_start(flight, atom);
        if (path.count > 0) follow_legs(flight, atom, &own, path, closed.cut);

        const Leg next = first_leg(position_at(own.leg, end), unpack(own.leg.velocity));
        store(flight.atoms.positions, atom, unpack(next.position));
        if (own.leg.depth > 0) store(flight.atoms.velocities, atom, unpack(next.velocity));
        if (own.leg.depth > 0 && has_states(flight)) *state_at_start(flight, atom) = *own.state;
        if (has_forces(flight) && ends_step) add_deferred_velocity(flight, atom, own);

        if (nears_half_skin(flight, next, anchor)) control->stale_step = flight.atoms.step;
        if (closed.outlines_next) outline_next(flight, atom, next, own.radius, has_heads);
    }
}

FUNCTION void add_impacts(Impacts* sum, Impacts more) {
    const Impacts both = {sum->xx + more.xx,
                          sum->yy + more.yy,
                          sum->zz + more.zz,
                          sum->xy + more.xy,
                          sum->xz + more.xz,
                          sum->yz + more.yz,
                          0,
                          sum->count + more.count};
    *sum = both;
}

// Sums the totals of this rank's own atoms into `part_count` partial sums, each in a fixed order. The host adds those
// up.
KERNEL void sum_impacts(ATOM_PARAMETERS, GLOBAL Impacts* impacts, GLOBAL Impacts* parts, uint part_count) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_ITEM (part, part_count) {
        Impacts sum = ALL_ZERO;
        for (uint atom = part; atom < atoms.count; atom += part_count) {
            if (!is_ghost(atoms, atom))
                add_impacts(&sum, *impacts_of(impacts, system_params->is_split, atom, atoms.tags[atom].id));
        }
        parts[part] = sum;
    }
}

END_KERNELS
