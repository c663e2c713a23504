// What the collision kernels share. docs/theory.md explains the method.
//
// A step's drift is flown in one or more windows of time. Within a window each atom has a path: its first leg, which is
// its stored position and velocity, and a further leg for each collision.
#pragma once

#include "md/engine/collisions/hulls.kernel.h"
#include "md/engine/neighbour/grid.kernel.h"
#include "md/physics/collision/excess.kernel.h"

BEGIN_KERNELS

// A path with more collisions than MOST_LEGS cuts its window short. A window that needs more sweeps than a beat has
// goes on in the next beat. That number is even, as sweeps take turns with two queues. Most windows need under six, but
// on an H100 the last two cost 4 us, which is a fraction of a further beat.
enum { MOST_LEGS = 6, SWEEPS_IN_ATTEMPT = 8, PATIENT_SWEEPS = 16 };

// Spheres are jammed if so many beats in a row gain less than this share of a step.
enum { MOST_STALLED_ATTEMPTS = 1000 };
#define LEAST_GAIN 1e-10

// Only close_window changes this, apart from the counts and the results that the launches before it gather.
typedef struct {
    double clock;                        // when the window starts
    double time_left;                    // in the step, if Control::mid_step
    double span;                         // the longest window worth trying
    double paths_redone;                 // in this window
    uint sweeps;                         // of this window, in earlier beats
    uint bounced;                        // atoms with a first bounce to check
    uint queued[SWEEPS_IN_ATTEMPT + 1];  // atoms for each sweep of this beat, and for the one after
    uint cut;                            // the earliest of `unsettled` and every Progress::stop
    uint unsettled;                      // the earliest change in this beat's last sweep, as a mark
    uint has_stops;                      // some path has had one in this window
    uint stalled_attempts;
    uint wants_rebuild;
} Window;

// An atom's legs exist in two versions, so that others can read the last sweep's while it writes this sweep's.
// This fills one sector of a GPU's cache.
typedef struct ALIGNED(32) {
    uint heads[2];  // of each version: the sweep that wrote it, times 256, plus its number of legs
    uint id;
    uint contact_count;
    double radius;
    double inverse_mass;
} Path;

// How far a path is from final.
typedef struct ALIGNED(16) {
    uint requests[2];  // to even and odd sweeps: the sweep, times 256, plus 255 less the legs that it may keep
    uint queued_for;   // the latest sweep that was asked to redo this atom
    uint stop;         // from when the path cannot be trusted, as a mark
} Progress;

// What an atom's collisions have added up to. These are kept by id.
typedef struct {
    double xx, yy, zz, xy, xz, yz;  // its part of r (x) impulse
    double last_time;
    int64 count;
} Impacts;

// `arm` runs from the point of contact to the sphere's centre.
FUNCTION void add_impulse(GLOBAL Impacts* total, Vec3 arm, Vec3 impulse) {
    total->xx += arm.x * impulse.x;
    total->yy += arm.y * impulse.y;
    total->zz += arm.z * impulse.z;
    total->xy += arm.x * impulse.y;
    total->xz += arm.x * impulse.z;
    total->yz += arm.y * impulse.z;
}

typedef struct {
    double dt;
    double restitution;
    double path_budget;  // a window that redoes more paths is too long
    int has_walls;
    int is_elastic;    // walls too
    int is_split;      // over several ranks
    int has_forces;    // as System::has_forces
    int forces_vary;   // as System::has_varying_forces
    double half_skin;  // the lists hold until an atom is this far from its anchor
} FlightRules;

// `contacts` holds halo entries (see neighbour/grid.kernel.h): the first of every atom, then the second, and so on.
#define FLIGHT_PARAMETERS                                                                                       \
    GLOBAL Window *window, GLOBAL Path *paths, GLOBAL Progress *progress, GLOBAL Hull *hulls, GLOBAL Leg *legs, \
        GLOBAL uint *queues, GLOBAL Impacts *impacts, GLOBAL Excess *excesses, GLOBAL const uint *contacts,     \
        GLOBAL const StoredVec3 *shifts, GLOBAL double *anchors, FlightRules rules

typedef struct {
    Atoms atoms;
    GLOBAL Window* window;
    GLOBAL Path* paths;
    GLOBAL Progress* progress;
    GLOBAL Hull* hulls;  // of the paths with which the window opens
    GLOBAL Leg* legs;
    GLOBAL uint* queues;  // two, which sweeps take turns to read and to fill
    GLOBAL Impacts* impacts;
    GLOBAL Excess* excesses;  // by id, if there are forces
    GLOBAL const uint* contacts;
    GLOBAL const StoredVec3* shifts;
    Vectors anchors;
    FlightRules rules;
    double time_left;
    double length;  // of the window
    uint sweeps;    // as in the Window
    bool active;
} Flight;

// No read here depends on another, so a GPU waits for memory once.
FUNCTION Flight open_flight(Atoms atoms, FLIGHT_PARAMETERS) {
    GLOBAL const StepControl* control = atoms.control;
    const double rest = window->time_left;
    const double span = window->span;
    const uint sweeps = window->sweeps;
    const double time_left = control->mid_step ? rest : rules.dt;
    const double length = time_left <= span ? time_left : time_left / ceil(time_left / span);
    const bool active = (atoms.step < min(control->last_step, control->stale_step)) & (control->blown_atom == NO_ATOM);
    const Flight flight = {atoms,  window,    paths,    progress, hulls,  legs,
                           queues, impacts,   excesses, contacts, shifts, {anchors, atoms.count},
                           rules,  time_left, length,   sweeps,   active};
    return flight;
}

// Comes before a kernel's first read or write, as its launch starts early.
#define FLIGHT                                                                                                         \
    (await_earlier(), open_flight(ATOMS_AT_PARITY(0), window, paths, progress, hulls, legs, queues, impacts, excesses, \
                                  contacts, shifts, anchors, rules))

// A GPU's kernels are compiled with or without forces, so that pure hard spheres spend no registers on them.
FUNCTION bool has_forces(Flight flight) {
#ifdef KERNELS_ON_HOST
    return flight.rules.has_forces != 0;
#else
    return HAS_FORCES;
#endif
}

FUNCTION StepTime step_time_of(Flight flight) {
    const StepTime step = {flight.rules.dt, flight.rules.dt - flight.time_left};
    return step;
}

FUNCTION Excess excess_of(Flight flight, uint partner) {
    if (is_wall(partner)) return no_excess();
    return flight.excesses[partner];
}

// A mark is a moment in the window, rounded down to fit an atomic minimum: a depth at time 0, or else FIRST_TIME_MARK
// plus the time in units of 2^-31 windows.
#define FIRST_TIME_MARK 0x10000U
#define NO_MARK 0xFFFFFFFFU

FUNCTION uint mark_of(Flight flight, double time, uint depth) {
    if (time == 0) return min(depth, FIRST_TIME_MARK - 1);
    return FIRST_TIME_MARK - 1 + max(1U, (uint)(time / flight.length * 0x1p31));
}

FUNCTION double time_of_mark(Flight flight, uint mark) {
    return mark == NO_MARK ? flight.length : (max(mark, FIRST_TIME_MARK) - FIRST_TIME_MARK) * 0x1p-31 * flight.length;
}

FUNCTION bool starts_before_mark(Flight flight, Leg leg, uint mark) {
    return leg.time == 0 ? leg.depth < mark : leg.time < time_of_mark(flight, mark);
}

typedef struct {
    GLOBAL Leg* legs;
    uint count;
    uint index;
} Version;

FUNCTION GLOBAL Leg* legs_of(Flight flight, uint atom, uint version) {
    return flight.legs + ((uint64)atom * 2 + version) * MOST_LEGS;
}

// The newest version from before `sweep`. The other's head may be changing, but is not chosen either way.
FUNCTION Version version_before(Flight flight, uint atom, uint sweep) {
    const uint first = flight.paths[atom].heads[0];
    const uint second = flight.paths[atom].heads[1];
    const uint index = first / 256 >= sweep || (second / 256 < sweep && second > first) ? 1 : 0;
    const Version version = {legs_of(flight, atom, index), (index == 0 ? first : second) % 256, index};
    return version;
}

// What follows the last leg of a path.
FUNCTION Leg no_leg() {
    Leg leg = ALL_ZERO;
    leg.time = NO_TIME;
    return leg;
}

FUNCTION Sphere sphere_at_start(Flight flight, uint atom) {
    const Sphere sphere = {first_leg(load(flight.atoms.positions, atom), load(flight.atoms.velocities, atom)),
                           flight.paths[atom].radius, flight.paths[atom].id};
    return sphere;
}

FUNCTION bool is_elsewhere(Flight flight, uint atom) {
    return flight.rules.is_split && is_ghost(flight.atoms, atom);
}

FUNCTION uint contact_of(Flight flight, uint atom, uint index) {
    return flight.contacts[(uint64)index * flight.atoms.count + atom];
}

FUNCTION bool is_shifted(uint entry) {
    return entry >> ATOM_BITS != UNSHIFTED;
}

FUNCTION Vec3 shift_of(Flight flight, uint entry) {
    return is_shifted(entry) ? unpack(flight.shifts[entry >> ATOM_BITS]) : vec3(0, 0, 0);
}

// When a leg takes its atom beyond the leash, if that is before `end`.
FUNCTION uint half_skin_mark(Flight flight, Vec3 anchor, Leg leg, double end) {
    const double half_skin_squared = flight.rules.half_skin * flight.rules.half_skin;
    const Vec3 last = position_at(leg, end) - anchor;
    if (dot(last, last) <= half_skin_squared) return NO_MARK;

    const Vec3 offset = unpack(leg.position) - anchor;
    const Vec3 velocity = unpack(leg.velocity);
    const double slack = half_skin_squared - dot(offset, offset);
    const double outward = dot(offset, velocity);
    const double delay = slack <= 0 ? 0 : slack / (outward + sqrt(outward * outward + dot(velocity, velocity) * slack));
    return mark_of(flight, min(end, leg.time + delay), leg.depth);
}

FUNCTION void note_stop(Flight flight, uint atom, uint stop) {
    flight.progress[atom].stop = stop;
    if (stop != NO_MARK) flight.window->has_stops = 1;
}

END_KERNELS
