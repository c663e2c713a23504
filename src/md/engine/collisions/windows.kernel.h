// The end of a window, once its paths have settled. find_cut finds the cut, which is the earliest moment from which
// some path cannot be trusted. follow_paths moves the atoms to the cut, or to the window's end if there is none, and
// close_window advances the clock. The sum of the collisions' totals, for a measurement, is here too.
#pragma once

#include "md/engine/collisions/paths.kernel.h"

BEGIN_KERNELS

// Whether the window may close, which it normally does when the last sweep has changed no path. But among spheres that
// touch, a collision that never happened can echo for ever, each echo a moment later than the last. All that comes
// before the earliest change is final, so after enough sweeps the window is cut there, provided that this makes any
// progress.
FUNCTION bool has_settled(IN(Flight) flight) {
    const uint unsettled = flight.window->unsettled;
    return flight.active && (unsettled == NO_MARK || (flight.sweeps >= PATIENT_SWEEPS && unsettled > 1));
}

FUNCTION bool ends_step(IN(Flight) flight) {
    return flight.window->cut == NO_MARK && flight.length == flight.time_left;
}

// Sets Window::cut. If time has stood still for too many step attempts, this also reports a jammed atom.
KERNEL void find_cut(ATOM_PARAMETERS, FLIGHT_PARAMETERS) {
    const Flight flight = FLIGHT;
    if (flight.active && window->stalled_attempts >= MOST_STALLED_ATTEMPTS) {
        FOR_EACH_ITEM (atom, atom_count) {
            if (paths[atom].heads[0] != 0 || progress[atom].stop != NO_MARK)
                atomic_min(&control->jammed_atom, paths[atom].id);
        }
    }
    if (!has_settled(flight)) return;
    const uint suspects = window->has_stops ? atom_count : 0;
    uint earliest = is_first_thread() ? window->unsettled : NO_MARK;
    FOR_EACH_ITEM (atom, suspects) earliest = min(earliest, progress[atom].stop);
    if (earliest != NO_MARK) atomic_min(&window->cut, earliest);
}

// Books a collision under forces in the sphere's account. Returns the part of its impulse that is deferred.
FUNCTION Vec3 book_excess(IN(Flight) flight, uint id, IN(Leg) after, Vec3 impulse) {
    const Excess own = *account_of(flight, id);
    const Excess other = excess_of(flight, after.partner);
    const Vec3 deferred = deferred_impulse(own, other, after, impulse, step_time_of(flight));
    *account_of(flight, id) = with_collision(own, other, after, impulse, deferred, step_time_of(flight));
    return deferred;
}

// Adds the collision that starts `leg` to the atom's totals and, under forces, to its account.
FUNCTION void record_impact(IN(Flight) flight, uint atom, IN(Sphere) before, GLOBAL const Leg* leg) {
    const Leg after = *leg;
    const Vec3 impulse = (1 / flight.paths[atom].inverse_mass) * (unpack(after.velocity) - unpack(before.leg.velocity));
    const Vec3 deferred = has_forces(flight) ? book_excess(flight, before.id, after, impulse) : vec3(0, 0, 0);

    GLOBAL Impacts* total = impacts_of(flight.impacts, flight.rules.is_split, atom, before.id);
    total->last_time = flight.window->clock + after.time;
    if (is_wall(after.partner)) return;
    const Vec3 arm = has_states(flight) ? unpack(aftermath_of(flight, leg)->arm)
                                        : arm_of(impulse, scale_at(flight.laws.growth, after.time) * before.radius);
    add_impulse(total, arm, impulse + deferred);
    total->count += 1;
}

// Applies the change of velocity that this step's collisions have deferred (see BOUNCE_IN_TWO_PARTS). It is due at the
// end of the step's flight, which may have taken several windows.
FUNCTION void add_deferred_velocity(IN(Flight) flight, uint atom, IN(Sphere) own) {
    const bool may_have_collided = own.leg.depth > 0 || flight.atoms.control->mid_step;
    if (!may_have_collided) return;
    store(flight.atoms.velocities, atom, unpack(own.leg.velocity) + unpack(account_of(flight, own.id)->deferred));
    account_of(flight, own.id)->deferred = pack(vec3(0, 0, 0));
}

// Moves each atom along its path as far as the cut, and records the collisions on the way. The window that ends the
// step writes the other array of positions, as any step does; earlier windows move the atoms in place.
KERNEL void follow_paths(ATOM_PARAMETERS, FLIGHT_PARAMETERS) {
    const Flight flight = FLIGHT;
    if (!has_settled(flight)) return;
    const uint cut = window->cut;
    const double end = time_of_mark(flight, cut);
    const Vectors new_positions = ends_step(flight) ? flight.atoms.next_positions : flight.atoms.positions;

    FOR_EACH_ITEM (atom, atom_count) {
        Sphere own = sphere_at_start(flight, atom);
        const Version path = version_before(flight, atom, flight.sweeps + SWEEPS_IN_ATTEMPT + 1);
        for (uint leg = 0; leg < path.count && starts_before_mark(flight, path.legs[leg], cut); ++leg) {
            record_impact(flight, atom, own, path.legs + leg);
            put_on_leg(flight, &own, path.legs + leg);
        }
        store(new_positions, atom, position_at(own.leg, end));
        if (own.leg.depth > 0) store(flight.atoms.velocities, atom, unpack(own.leg.velocity));
        if (own.leg.depth > 0 && has_states(flight)) *state_at_start(flight, atom) = *own.state;
        if (has_forces(flight) && ends_step(flight)) add_deferred_velocity(flight, atom, own);

        // Ask for a rebuild if the atom nears the half skin, or would within one more window. A rebuild at this point
        // is cheaper than a cut in the next window.
        const Vec3 anchor = load(flight.anchors, atom);
        const Vec3 now = position_at(own.leg, end) - anchor;
        const Vec3 soon = position_at(own.leg, end + flight.length) - anchor;
        if (max(dot(now, now), dot(soon, soon)) > 0.9 * flight.half_skin * flight.half_skin) window->wants_rebuild = 1;
    }
}

// The limit on the length of the next window. Work beyond a cut is lost, and a long window makes paths change many
// times before they settle. So windows shrink after a cut or too many redone paths, and otherwise grow back. A cut at
// time 0 is not caused by the length, and leaves the limit as it is.
FUNCTION double next_span(IN(Flight) flight, double flown) {
    GLOBAL const Window* window = flight.window;
    if (window->cut < FIRST_TIME_MARK) return window->span;
    if (window->cut != NO_MARK) return max(flown, 0.6 * flight.length);
    return window->paths_redone > flight.rules.path_budget ? 0.7 * flight.length : min(1.5 * window->span, NO_TIME);
}

// Advances the clock if the window has settled, and prepares the Window for the next step attempt. This runs in one
// thread, at the end of every attempt.
KERNEL void close_window(ATOM_PARAMETERS, FLIGHT_PARAMETERS) {
    if (!is_first_thread()) return;
    const Flight flight = FLIGHT;
    // A kick that blows up counts as a step. That brings the clock to `stale_step`, which stops all further steps.
    if (control->blown_atom != NO_ATOM) control->step[0] = control->stale_step;
    if (!flight.active) return;

    const bool settled = has_settled(flight);
    const bool step_is_done = settled && ends_step(flight);
    const double flown = settled ? time_of_mark(flight, window->cut) : 0;
    control->attempts += 1;
    control->mid_step = !step_is_done;
    control->step[0] += step_is_done ? 1 : 0;
    if (window->wants_rebuild) control->stale_step = control->step[0];
    const bool jammed = control->jammed_atom != NO_ATOM;
    if (jammed) control->last_step = -1;  // which stops all steps

    for (int slot = 0; slot < SWEEPS_IN_ATTEMPT; ++slot) window->paths_redone += window->queued[slot];
    if (settled) window->span = next_span(flight, flown);

    window->stalled_attempts = step_is_done || flown > LEAST_GAIN * rules.dt ? 0 : window->stalled_attempts + 1;
    window->clock += flown;
    if (step_is_done) window->growth = 0;
    window->time_left = flight.time_left - flown;
    window->sweeps = settled ? 0 : window->sweeps + SWEEPS_IN_ATTEMPT;
    window->queued[0] = settled || jammed ? 0 : window->queued[SWEEPS_IN_ATTEMPT];
    for (int slot = 1; slot <= SWEEPS_IN_ATTEMPT; ++slot) window->queued[slot] = 0;
    if (settled) {
        window->paths_redone = 0;
        window->has_stops = 0;
    }
    window->unsettled = NO_MARK;
    window->bounced = 0;
    window->cut = NO_MARK;
    window->wants_rebuild = 0;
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
