// The end of a step attempt, which is the work of a single group. It finds the cut, the earliest moment from which some
// path cannot be trusted. If the paths have settled, it closes the window there, or at its end if there is no cut, and
// advances the clock.
//
// The CPU may run a launch of one group in all of its threads, and so the kernels turn the others away.
//
// `sweeps` is always the number of sweeps that this attempt has done.
#pragma once

#include "md/engine/collisions/sweeps.kernel.h"

BEGIN_KERNELS

// The largest group that fits a compute unit with the registers of a sweep.
enum { LAST_GROUP = SWEEP_GROUP * SWEEP_GROUPS_IN_UNIT };

// The mark from which the paths may still change. Normally nothing counts as final until a sweep has changed no path.
// But among spheres that touch, a collision that never happened can echo for ever, each echo a moment later than the
// last. All that comes before the earliest change is final, so after enough sweeps the window is cut there.
FUNCTION uint unsettled_from(IN(Flight) flight, uint sweeps) {
    if (flight.sweeps + sweeps >= PATIENT_SWEEPS) return flight.window->changes[sweeps - 1];
    return flight.window->queued[sweeps] == 0 ? NO_MARK : 0;
}

// Whether the window may close: some of it is final, beyond the first collisions at time 0.
FUNCTION bool has_settled(IN(Flight) flight) {
    return flight.timing.is_due && flight.window->unsettled > 1;
}

// Sets Window::unsettled and Window::cut. If time has stood still for too many sweeps, this also reports a jammed
// atom.
FUNCTION void mark_cut(IN(Flight) flight, uint sweeps) {
    GLOBAL Window* window = flight.window;
    const bool is_jammed = flight.timing.is_due && window->stalled_sweeps >= MOST_STALLED_SWEEPS;
    FOR_EACH_IN_GROUP (atom, is_jammed ? flight.atoms.count : 0) {
        if (flight.paths[atom].heads[0] != 0 || flight.progress[atom].stop < LIFTED_STOP)
            atomic_min(&flight.atoms.control->jammed_atom, flight.paths[atom].id);
    }
    uint earliest = NO_MARK;
    if (thread_in_group() == 0) earliest = window->unsettled = unsettled_from(flight, sweeps);
    FOR_EACH_IN_GROUP (place, window->stopped)
        earliest = min(earliest, flight.progress[queue_at(flight, STOPPED_QUEUE)[place]].stop);
    if (earliest < LIFTED_STOP) atomic_min(&window->cut, earliest);
}

// The limit on the length of the next window. Work beyond a cut is lost, and a long window makes paths change many
// times before they settle. So windows shrink after a cut or too many redone paths, and otherwise grow back. A cut at
// time 0 is not caused by the length, and leaves the limit as it is.
FUNCTION double next_span(IN(Flight) flight, IN(Window) window, double flown) {
    if (window.cut < FIRST_TIME_MARK) return window.span;
    if (window.cut != NO_MARK) return max(flown, 0.6 * flight.timing.length);
    return window.paths_redone > flight.rules.path_budget ? 0.7 * flight.timing.length
                                                          : min(1.5 * window.span, NO_TIME);
}

// Whether the spheres will start the next window just as they end this one, with the clock already advanced. That takes
// no kick, growth or other rank, and no halt of the steps, at which an updater or the host could act. follow_paths then
// has all that the next outline needs in its registers, which saves a pass over the atoms.
FUNCTION bool flies_on_unchanged(IN(Flight) flight) {
    return !has(flight.laws, WITH_FORCES | WITH_GROWTH) && !has_bath(*flight.atoms.integrator) &&
           !flight.rules.is_split && flight.atoms.control->step[0] < flight.atoms.control->last_step;
}

// Advances the clock if the window has settled, and prepares the Window for the next attempt. One thread calls this.
FUNCTION void advance_clock(IN(Flight) flight, uint sweeps) {
    GLOBAL StepControl* control = flight.atoms.control;
    // A kick that blows up counts as a step. That brings the clock to `stale_step`, which stops all further steps.
    if (control->blown_atom != NO_ATOM) control->step[0] = control->stale_step;
    flight.window->closed.timing.is_due = 0;
    if (!flight.timing.is_due) return;

    Window window = *flight.window;
    const bool settled = has_settled(flight);
    const bool step_is_done = settled && window.cut == NO_MARK && flight.timing.length == flight.timing.time_left;
    const double flown = settled ? time_of_mark(flight, window.cut) : 0;
    const bool jammed = control->jammed_atom != NO_ATOM;
    control->attempts += 1;
    control->mid_step = !step_is_done;
    control->step[0] = flight.timing.step + (step_is_done ? 1 : 0);
    if (jammed) control->last_step = -1;  // which stops all steps

    UNROLLED
    for (uint slot = 0; slot < SWEEPS_IN_ATTEMPT; ++slot) {
        if (slot < sweeps) window.paths_redone += window.queued[slot];
        window.queued[slot] = 0;
        window.changes[slot] = NO_MARK;
    }
    window.queued[SWEEPS_IN_ATTEMPT] = 0;
    if (settled) {
        const ClosedWindow closed = {flight.timing, window.cut, flies_on_unchanged(flight)};
        window.closed = closed;
        window.outlined_length = closed.outlines_next ? flight.timing.length : NOT_OUTLINED;
        window.span = next_span(flight, window, flown);
        window.paths_redone = 0;
        window.stopped = 0;
    } else if (!jammed) {
        window.queued[0] = flight.window->queued[sweeps];
    }
    window.sweeps = settled ? 0 : window.sweeps + sweeps;
    window.stalled_sweeps = step_is_done || flown > LEAST_GAIN * flight.rules.dt ? 0 : window.stalled_sweeps + sweeps;
    window.clock += flown;
    plan_window(&window, step_is_done ? flight.rules.dt : flight.timing.time_left - flown);
    if (step_is_done) window.growth = 0;
    window.bounced = 0;
    window.cut = NO_MARK;
    *flight.window = window;
}

// Clears the stops and the requests of a window that has settled, and advances the clock.
FUNCTION void end_attempt(IN(Flight) flight, uint sweeps) {
    const bool settled = has_settled(flight);
    FOR_EACH_IN_GROUP (place, settled ? flight.window->stopped : 0)
        flight.progress[queue_at(flight, STOPPED_QUEUE)[place]].stop = NO_MARK;
    FOR_EACH_IN_GROUP (place, settled ? flight.window->queued[sweeps] : 0)
        *request_for(flight, sweeps, queue_of(flight, sweeps)[place]) = no_request();
    sync_group();
    if (thread_in_group() == 0) advance_clock(flight, sweeps);
    leave_together();
}

// Does the short sweeps from `first_slot` on, and ends the attempt.
BOUNDED_KERNEL(LAST_GROUP, 1)
void finish_window(ATOM_PARAMETERS, FLIGHT_PARAMETERS, uint first_slot, uint short_queue WITH_LOCAL_MEMORY) {
    const Flight flight = FLIGHT;
    if (group_index() > 0) return;
    let_next_start();
    const uint sweeps = sweep_within_group(flight, first_slot, short_queue, (LOCAL Note*)local_memory);
    mark_cut(flight, sweeps);
    sync_group();
    end_attempt(flight, sweeps);
}

// Where every sweep is a launch, these two end the attempt instead. Between them, several ranks agree on the cut.
KERNEL void find_cut(ATOM_PARAMETERS, FLIGHT_PARAMETERS) {
    if (group_index() == 0) mark_cut(FLIGHT, SWEEPS_IN_ATTEMPT);
}

KERNEL void close_window(ATOM_PARAMETERS, FLIGHT_PARAMETERS) {
    if (group_index() == 0) end_attempt(FLIGHT, SWEEPS_IN_ATTEMPT);
}

END_KERNELS
