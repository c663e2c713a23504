// The types and helpers that the collision kernels share. docs/theory.md explains the method.
//
// A step's drift, the flight, is flown in one or more windows of time. Within a window each atom has a path, made of
// straight legs: the first leg is its stored position and velocity, and each collision starts a further one. All atoms
// work out their paths in parallel, in sweeps, until no path changes; the paths have then settled. Times count from the
// start of the window.
//
// Each step attempt launches these kernels:
// 1. outline_flights, find_bounces and check_bounces (first_bounces.kernel.h) open a window with each atom's first
//    collision.
// 2. sweep_paths or sweep_many_paths (sweeps.kernel.h) runs SWEEPS_IN_ATTEMPT times, and redoes the paths that are in
//    doubt.
// 3. find_cut, follow_paths and close_window (windows.kernel.h) move the atoms and the clock, if the paths have
//    settled.
#pragma once

#include "md/engine/collisions/hulls.kernel.h"
#include "md/engine/neighbour/grid.kernel.h"
#include "md/physics/collision/events.kernel.h"
#include "md/physics/collision/excess.kernel.h"

BEGIN_KERNELS

#ifdef KERNELS_ON_HOST
#define RUNS_ON_HOST true
#else
#define RUNS_ON_HOST false
#endif

// A path with more than MOST_LEGS collisions cuts its window short.
//
// A window that needs more than SWEEPS_IN_ATTEMPT sweeps goes on in the next step attempt. That number must be even,
// because the sweeps alternate between two queues. Most windows need under six sweeps, but on an H100 the last two cost
// 4 us, which is a fraction of a further attempt.
//
// An attempt that starts with PATIENT_SWEEPS already done may cut a window whose paths still change; see has_settled.
enum { MOST_LEGS = 6, SWEEPS_IN_ATTEMPT = 8, PATIENT_SWEEPS = 16 };

// The spheres count as jammed if MOST_STALLED_ATTEMPTS step attempts in a row each advance the time by no more than
// LEAST_GAIN of a step.
enum { MOST_STALLED_ATTEMPTS = 1000 };
#define LEAST_GAIN 1e-10

// The state of the present window, which stays on the device between step attempts. Of the kernels only close_window
// changes it, apart from the counts and the results that the earlier launches of an attempt gather in it.
typedef struct {
    double clock;                        // the time at which the window starts
    double time_left;                    // in the step, if StepControl::mid_step is set
    double span;                         // the longest window worth trying
    double growth;                       // the share by which the cores swell in this step; see Engine::squeeze
    double paths_redone;                 // by the sweeps of this window
    uint sweeps;                         // that this window has had in earlier step attempts
    uint bounced;                        // atoms with a first bounce to check
    uint queued[SWEEPS_IN_ATTEMPT + 1];  // atoms queued for each sweep of this attempt, and for the one after
    uint cut;                            // the earliest of `unsettled` and every Progress::stop
    uint unsettled;                      // the earliest change in this attempt's last sweep, as a mark
    uint has_stops;                      // some path has had a stop in this window
    uint stalled_attempts;
    uint wants_rebuild;
} Window;

// An atom's constants, and the heads of its path. The legs lie in Flight::legs in two versions, so that other atoms can
// read the last sweep's version while this sweep's is written. The struct fills one sector of a GPU's cache.
typedef struct ALIGNED(32) {
    uint heads[2];  // for each version: 256 times the sweep that wrote it, plus its number of collisions
    uint id;
    uint contact_count;
    double radius;
    double inverse_mass;
} Path;

// How far an atom's path is from final.
typedef struct ALIGNED(16) {
    uint requests[2];  // for even and odd sweeps: 256 times the sweep, plus 255, less the collisions to keep
    uint queued_for;   // the latest sweep that was asked to redo this atom
    uint stop;         // the mark from which the path is unknown: it is full, or beyond the half skin
} Progress;

// The running totals of an atom's collisions: a per-atom field, whose index is that of `impacts_of`.
typedef struct {
    double xx, yy, zz, xy, xz, yz;  // the atom's part of the virial, r (x) impulse
    double last_time;               // of its last collision, on Window::clock
    double count;                   // of its collisions with spheres; walls are not counted
} Impacts;

// Few atoms collide between two sorts, so on one rank their totals, accounts and internal states go by id, and no sort
// moves them. On several ranks they go by local index, so that a rank keeps only those of its own atoms and ghosts.
FUNCTION uint record_index(bool is_split, uint atom, uint id) {
    return is_split ? atom : id;
}

// The same for a sphere that is known only by its id, as a partner is; NO_ATOM if this rank does not have it.
// `local_indices` is by id, and keeps an outdated entry for an atom that has left the rank.
FUNCTION uint record_index_of_id(IN(Atoms) atoms, bool is_split, GLOBAL const uint* local_indices, uint id) {
    if (!is_split) return id;
    const uint atom = local_indices[id];
    return atom < atoms.count && atoms.tags[atom].id == id ? atom : NO_ATOM;
}

FUNCTION GLOBAL Impacts* impacts_of(GLOBAL Impacts* impacts, bool is_split, uint atom, uint id) {
    return impacts + record_index(is_split, atom, id);
}

// Adds arm (x) impulse to an atom's virial. `arm` runs from the point of contact to the sphere's centre. Only
// the symmetric part counts; the rest is the torque that goes into the spins.
FUNCTION void add_impulse(GLOBAL Impacts* total, Vec3 arm, Vec3 impulse) {
    total->xx += arm.x * impulse.x;
    total->yy += arm.y * impulse.y;
    total->zz += arm.z * impulse.z;
    total->xy += (arm.x * impulse.y + arm.y * impulse.x) / 2;
    total->xz += (arm.x * impulse.z + arm.z * impulse.x) / 2;
    total->yz += (arm.y * impulse.z + arm.z * impulse.y) / 2;
}

typedef struct {
    double dt;
    double restitution;
    Surface surface;
    double path_budget;  // a window that redoes more paths is too long
    double half_skin;    // the lists hold until an atom is this far from its anchor, in the box of their plan
    double largest_radius;
    double start_time;  // the run's time at `first_step`
    int64 first_step;
    uint64 seed;
    Shell shell;    // in which the edges of all wells lie
    uint features;  // as in Laws
    uint type_count;
    uint contact_capacity;  // of each atom's list
    int is_flat;
    int has_walls;
    int is_elastic;  // every restitution is 1, the walls' included
    int is_split;    // the system is split over several ranks
    int defers;      // from md::defers_impulses
} FlightRules;

// The parameters of the flight's kernels, after ATOM_PARAMETERS. `contacts` holds the contact lists. An entry is a
// local index with the code of a periodic shift, as in a tile halo (see md/engine/neighbour/grid.kernel.h).
#define FLIGHT_PARAMETERS                                                                                        \
    GLOBAL Window *window, GLOBAL Path *paths, GLOBAL Progress *progress, GLOBAL Hull *hulls, GLOBAL Leg *legs,  \
        GLOBAL uint *queues, GLOBAL Impacts *impacts, GLOBAL Excess *excesses, GLOBAL const uint *local_indices, \
        GLOBAL const uint *contacts, GLOBAL const StoredVec3 *shifts, GLOBAL double *anchors,                    \
        GLOBAL InternalState *states, GLOBAL Aftermath *aftermaths, GLOBAL const Edge *edges,                    \
        GLOBAL const uint *well_starts, FlightRules rules

// A kernel's arguments in one value, with what follows from them for the present window.
typedef struct {
    Atoms atoms;
    GLOBAL Window* window;
    GLOBAL Path* paths;
    GLOBAL Progress* progress;
    GLOBAL Hull* hulls;  // see suspects.kernel.h
    GLOBAL Leg* legs;
    GLOBAL uint* queues;  // two queues of atoms: a sweep reads one and fills the other
    GLOBAL Impacts* impacts;
    GLOBAL Excess* excesses;  // if there are forces; see `account_of`
    GLOBAL const uint* local_indices;
    GLOBAL const uint* contacts;
    GLOBAL const StoredVec3* shifts;
    Vectors anchors;

    // Only with WITH_INTERNAL_STATES: each atom's at the start of the window, with the index of `record_index`, and an
    // aftermath for each element of `legs`.
    GLOBAL InternalState* states;
    GLOBAL Aftermath* aftermaths;

    FlightRules rules;
    Laws laws;
    double half_skin;  // what is left of that of the rules
    double time_left;
    double length;  // of the window
    uint sweeps;    // a copy of Window::sweeps
    bool active;    // a step is due, the lists hold and no atom has blown up
} Flight;

FUNCTION uint features_in(FlightRules rules) {
#ifdef KERNELS_ON_HOST
    return rules.features;
#else
    return FEATURES;
#endif
}

// Splits the rest of the step into equal windows no longer than Window::span. No read here depends on another, so a GPU
// waits for memory only once.
FUNCTION Flight open_flight(Atoms atoms, FLIGHT_PARAMETERS) {
    GLOBAL const StepControl* control = atoms.control;
    const double rest = window->time_left;
    const double span = window->span;
    const uint sweeps = window->sweeps;
    const double time_left = control->mid_step ? rest : rules.dt;
    const double length = time_left <= span ? time_left : time_left / ceil(time_left / span);
    const bool active = (atoms.step < min(control->last_step, control->stale_step)) & (control->blown_atom == NO_ATOM);

    const uint features = features_in(rules);
    const double elapsed = rules.dt - time_left;
    const double growth = features & WITH_GROWTH ? window->growth : 0;
    const double rate = features & WITH_GROWTH ? growth / rules.dt : 0;
    const Laws laws = {features,
                       rules.is_flat != 0,
                       rules.restitution,
                       rules.surface,
                       {edges, well_starts, rules.type_count},
                       {1 + rate * elapsed, rate},
                       multiply_add((double)(atoms.step - rules.first_step), rules.dt, rules.start_time),
                       elapsed,
                       rules.seed,
                       atoms.step};

    // A box that has shrunk since the plan has thinned the skin, and cores that swell take up some of it.
    const double half_skin = features & WITH_GROWTH
                                 ? atoms.system_params->half_skin - max(0.0, growth) * rules.largest_radius
                                 : rules.half_skin;
    const Flight flight = {atoms,
                           window,
                           paths,
                           progress,
                           hulls,
                           legs,
                           queues,
                           impacts,
                           excesses,
                           local_indices,
                           contacts,
                           shifts,
                           {anchors, atoms.count},
                           states,
                           aftermaths,
                           rules,
                           laws,
                           half_skin,
                           time_left,
                           length,
                           sweeps,
                           active};
    return flight;
}

// Gives a kernel its Flight. This must come before the kernel's first read or write, because its launch may start
// before the previous launch has ended (Shape::starts_early).
#define FLIGHT                                                                                                       \
    (await_earlier(),                                                                                                \
     open_flight(ATOMS_AT_PARITY(0), window, paths, progress, hulls, legs, queues, impacts, excesses, local_indices, \
                 contacts, shifts, anchors, states, aftermaths, edges, well_starts, rules))

FUNCTION bool has_forces(IN(Flight) flight) {
    return has(flight.laws, WITH_FORCES);
}

FUNCTION bool has_states(IN(Flight) flight) {
    return has(flight.laws, WITH_INTERNAL_STATES);
}

FUNCTION StepTime step_time_of(IN(Flight) flight) {
    const StepTime step = {flight.rules.dt, flight.rules.dt - flight.time_left};
    return step;
}

// The account of excess energy of a sphere that this rank has.
FUNCTION GLOBAL Excess* account_of(IN(Flight) flight, uint id) {
    return flight.excesses + record_index_of_id(flight.atoms, flight.rules.is_split, flight.local_indices, id);
}

// That of a collision's partner. A wall has none, and a ghost's partner may lie beyond the ghost layer.
FUNCTION Excess excess_of(IN(Flight) flight, uint partner) {
    if (is_wall(partner)) return no_excess();
    const uint index = record_index_of_id(flight.atoms, flight.rules.is_split, flight.local_indices, partner);
    if (index == NO_ATOM) return no_excess();
    return flight.excesses[index];
}

// A mark is a moment in the window, rounded down to 32 bits so that an atomic minimum can find the earliest. At time 0
// the mark is the depth, which orders simultaneous collisions (see Moment). At any later time it is FIRST_TIME_MARK
// plus the time in units of 2^-31 windows.
#define FIRST_TIME_MARK 0x10000U
#define NO_MARK 0xFFFFFFFFU

FUNCTION uint mark_of(IN(Flight) flight, double time, uint depth) {
    if (time == 0) return min(depth, FIRST_TIME_MARK - 1);
    return FIRST_TIME_MARK - 1 + max(1U, (uint)(time / flight.length * 0x1p31));
}

FUNCTION double time_of_mark(IN(Flight) flight, uint mark) {
    return mark == NO_MARK ? flight.length : (max(mark, FIRST_TIME_MARK) - FIRST_TIME_MARK) * 0x1p-31 * flight.length;
}

FUNCTION bool starts_before_mark(IN(Flight) flight, IN(Leg) leg, uint mark) {
    return leg.time == 0 ? leg.depth < mark : leg.time < time_of_mark(flight, mark);
}

// One version of an atom's path. `legs` has the `count` legs that start with a collision; the first leg is not stored
// there. `index` says which of the atom's two versions this is.
typedef struct {
    GLOBAL Leg* legs;
    uint count;
    uint index;
} Version;

FUNCTION GLOBAL Leg* legs_of(IN(Flight) flight, uint atom, uint version) {
    return flight.legs + ((uint64)atom * 2 + version) * MOST_LEGS;
}

// The newest version of an atom's path that was written before `sweep`. Another thread may be changing the other
// version's head, but that version is chosen neither with its old head nor with its new one.
FUNCTION Version version_before(IN(Flight) flight, uint atom, uint sweep) {
    const uint first = flight.paths[atom].heads[0];
    const uint second = flight.paths[atom].heads[1];
    const uint index = first / 256 >= sweep || (second / 256 < sweep && second > first) ? 1 : 0;
    const Version version = {legs_of(flight, atom, index), (index == 0 ? first : second) % 256, index};
    return version;
}

// The sentinel that follows the last leg of a path.
FUNCTION Leg no_leg() {
    Leg leg = ALL_ZERO;
    leg.time = NO_TIME;
    return leg;
}

FUNCTION GLOBAL InternalState* state_at_start(IN(Flight) flight, uint atom) {
    return flight.states + record_index(flight.rules.is_split, atom, flight.paths[atom].id);
}

FUNCTION Sphere sphere_at_start(IN(Flight) flight, uint atom) {
    Sphere sphere = {first_leg(load(flight.atoms.positions, atom), load(flight.atoms.velocities, atom)),
                     flight.paths[atom].radius, flight.paths[atom].id, 0, flight.states};
    if (has(flight.laws, WITH_WELLS)) sphere.type = class_of(flight.atoms, atom).type;
    if (has_states(flight)) sphere.state = state_at_start(flight, atom);
    return sphere;
}

// That of the collision which starts an element of Flight::legs.
FUNCTION GLOBAL Aftermath* aftermath_of(IN(Flight) flight, GLOBAL const Leg* leg) {
    return flight.aftermaths + (leg - flight.legs);
}

// Puts a sphere on a later leg of its path.
FUNCTION void put_on_leg(IN(Flight) flight, Sphere* sphere, GLOBAL const Leg* leg) {
    sphere->leg = *leg;
    if (has_states(flight)) sphere->state = &aftermath_of(flight, leg)->state;
}

FUNCTION void store_rebound(IN(Flight) flight, GLOBAL Leg* place, IN(Rebound) rebound) {
    *place = rebound.leg;
    if (has_states(flight)) *aftermath_of(flight, place) = rebound.aftermath;
}

// Whether the atom is a ghost, whose path another rank works out.
FUNCTION bool is_elsewhere(IN(Flight) flight, uint atom) {
    return flight.rules.is_split && is_ghost(flight.atoms, atom);
}

// Where an entry of a contact list is stored. A GPU's lists are interleaved, with the first entry of every atom, then
// the second, and so on, so that a warp reads consecutive words. On the CPU each list lies in one piece.
FUNCTION uint64 contact_place(IN(Atoms) atoms, uint capacity, uint atom, uint index) {
    return RUNS_ON_HOST ? (uint64)atom * capacity + index : (uint64)index * atoms.count + atom;
}

FUNCTION uint contact_of(IN(Flight) flight, uint atom, uint index) {
    return flight.contacts[contact_place(flight.atoms, flight.rules.contact_capacity, atom, index)];
}

FUNCTION bool is_shifted(uint entry) {
    return entry >> ATOM_BITS != UNSHIFTED;
}

FUNCTION Vec3 shift_of(IN(Flight) flight, uint entry) {
    return is_shifted(entry) ? unpack(flight.shifts[entry >> ATOM_BITS]) : vec3(0, 0, 0);
}

// The mark at which a leg takes its atom more than the half skin from its anchor, after which the contact lists may
// miss a collision. Returns NO_MARK if the atom is still within the half skin at `end`.
FUNCTION uint half_skin_mark(IN(Flight) flight, Vec3 anchor, IN(Leg) leg, double end) {
    const double half_skin_squared = flight.half_skin * flight.half_skin;
    const Vec3 last = position_at(leg, end) - anchor;
    if (dot(last, last) <= half_skin_squared) return NO_MARK;

    const Vec3 offset = unpack(leg.position) - anchor;
    const Vec3 velocity = unpack(leg.velocity);
    const double slack = half_skin_squared - dot(offset, offset);
    const double outward = dot(offset, velocity);
    const double delay = slack <= 0 ? 0 : slack / (outward + sqrt(outward * outward + dot(velocity, velocity) * slack));
    return mark_of(flight, min(end, leg.time + delay), leg.depth);
}

FUNCTION void note_stop(IN(Flight) flight, uint atom, uint stop) {
    flight.progress[atom].stop = stop;
    if (stop != NO_MARK) flight.window->has_stops = 1;
}

END_KERNELS
