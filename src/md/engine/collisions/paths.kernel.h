// The types and helpers that the collision kernels share. docs/theory.md explains the method.
//
// A step's drift, the flight, is flown in one or more windows of time. Within a window each atom has a path, made of
// straight legs: the first leg is its stored position and velocity, and each collision starts a further one. All atoms
// work out their paths in parallel, in sweeps, until no path changes; the paths have then settled. Times count from the
// start of the window.
//
// Each step attempt launches these kernels:
// 1. outline_flights (outlines.kernel.h) opens a window with straight paths, and find_bounces and check_bounces
//    (first_bounces.kernel.h) add each atom's first collision.
// 2. sweep_paths or sweep_many_paths (sweeps.kernel.h) runs a few times, and redoes the paths that are in doubt.
// 3. finish_window (windows.kernel.h) does the last, short sweeps, and advances the clock if the paths have settled.
// 4. follow_paths (moves.kernel.h) then moves the atoms.
#pragma once

#include "md/engine/collisions/hulls.kernel.h"
#include "md/engine/neighbour/grid.kernel.h"
#include "md/physics/collision/events.kernel.h"
#include "md/physics/collision/excess.kernel.h"

BEGIN_KERNELS

// ROLLED stands before a loop that seldom repeats, where unrolling would only cost a GPU registers.
#ifdef KERNELS_ON_HOST
#define RUNS_ON_HOST true
#define ROLLED
#else
#define RUNS_ON_HOST false
#define ROLLED _Pragma("unroll 1")
#endif

// A path with more than MOST_LEGS collisions cuts its window short.
//
// A step attempt does at most SWEEPS_IN_ATTEMPT sweeps, and a window that needs more goes on in the next attempt.
//
// After PATIENT_SWEEPS, a window may be cut while its paths still change; see `unsettled_from`.
enum { MOST_LEGS = 6, SWEEPS_IN_ATTEMPT = 8, PATIENT_SWEEPS = 24 };

// The spheres count as jammed after MOST_STALLED_SWEEPS in a row, in attempts that each advance the time by no more
// than LEAST_GAIN of a step.
enum { MOST_STALLED_SWEEPS = 8000 };
#define LEAST_GAIN 1e-10

// Where a window lies in the run.
typedef struct {
    int64 step;
    double clock;      // the time at which the window starts
    double time_left;  // in the step
    double length;
    double growth;     // the share by which the cores swell in this step; see Engine::squeeze
    uint is_mid_step;  // an earlier attempt has worked on this step
    uint is_due;       // a step is due, the lists hold and no atom has blown up
} Timing;

// What follow_paths must know of the window that has just closed, since the clock has moved on by then.
typedef struct {
    Timing timing;  // `is_due` is zero if this attempt has closed none
    uint cut;
    uint outlines_next;  // follow_paths also outlines the next window; see `flies_on_unchanged`
} ClosedWindow;

#define NOT_OUTLINED (-1.0)

// The state of the present window, which stays on the device between step attempts. Only the end of an attempt changes
// it, apart from the counts and the results that the earlier launches gather in it.
//
// The first 32 bytes are one sector of a GPU's cache, and all that the first sweeps must wait for before they start.
typedef struct {
    double length;                       // as in Timing
    uint sweeps;                         // that this window has had in earlier step attempts
    uint bounced;                        // atoms with a first bounce to check
    uint queued[SWEEPS_IN_ATTEMPT + 1];  // atoms queued for each sweep of this attempt, and for the one after
    uint stopped;                        // atoms whose paths have had a stop
    double clock;                        // as in Timing
    double time_left;                    // likewise
    double growth;                       // likewise
    double span;                         // the longest window worth trying
    double outlined_length;              // the paths and hulls serve any window up to this length; else NOT_OUTLINED
    double paths_redone;                 // by the sweeps of this window
    uint changes[SWEEPS_IN_ATTEMPT];     // the earliest change in each sweep, as a mark, from PATIENT_SWEEPS on
    uint unsettled;                      // the mark from which the paths may still change
    uint cut;                            // the earliest of `unsettled` and every Progress::stop
    uint stalled_sweeps;
    ClosedWindow closed;
} Window;

// The start of an atom's path in the present window, and the heads of the rest. The later legs lie in Flight::legs in
// two versions, so that other atoms can read the last sweep's version while this sweep's is written.
//
// This repeats what the atoms' own arrays hold, because collisions are few and scattered. From those arrays a GPU would
// fetch seven lines of its cache for each sphere, and here it fetches half of one.
typedef struct ALIGNED(32) {
    StoredVec3 position;
    uint id;
    uint atom_class;  // the index of its AtomClass
    StoredVec3 velocity;
    uint heads[2];  // for each version: 256 times the sweep that wrote it, plus its number of collisions
} Path;

// A request that a sweep redo an atom's path.
typedef struct ALIGNED(8) {
    uint is_queued;
    uint doubt;  // MOST_LEGS less the number of collisions that stand
} Request;

// How far an atom's path is from final. Each window clears what it has written here, and so it need not touch the
// records of the many atoms that meet nothing.
typedef struct ALIGNED(32) {
    Request requests[2];  // for even and odd sweeps
    uint stop;            // the mark from which the path is unknown: it is full, or beyond the half skin
} Progress;

// A contact list is stored in chunks, each of which a thread fetches at once. An entry is a local index with the code
// of a periodic shift, as in a tile halo (see md/engine/neighbour/grid.kernel.h). Any entries past the end of the list
// in its last chunk are valid ones, and an empty list has a chunk too.
typedef struct ALIGNED(16) {
    uint entries[HULLS_AT_ONCE];
} ContactChunk;

// The running totals of an atom's collisions: a per-atom field, whose index is that of `impacts_of`.
typedef struct ALIGNED(16) {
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
FUNCTION void add_impulse(Impacts* total, Vec3 arm, Vec3 impulse) {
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
    uint contact_capacity;  // of each atom's list; whole chunks
    int is_flat;
    int has_walls;
    int is_elastic;  // every restitution is 1, the walls' included
    int is_split;    // the system is split over several ranks
    int defers;      // from md::defers_impulses
} FlightRules;

// The parameters of the flight's kernels, after ATOM_PARAMETERS.
#define FLIGHT_PARAMETERS                                                                                             \
    GLOBAL Window *window, GLOBAL Path *paths, GLOBAL Progress *progress, GLOBAL Hull *hulls, GLOBAL Leg *legs,       \
        GLOBAL uint *queues, GLOBAL Impacts *impacts, GLOBAL Excess *excesses, GLOBAL const uint *local_indices,      \
        GLOBAL const ContactChunk *contacts, GLOBAL const uint *contact_counts, GLOBAL const StoredVec3 *shifts,      \
        GLOBAL double *anchors, GLOBAL InternalState *states, GLOBAL Aftermath *aftermaths, GLOBAL const Edge *edges, \
        GLOBAL const uint *well_starts, FlightRules rules

// A kernel's arguments in one value, with what follows from them for the present window.
typedef struct {
    Atoms atoms;
    GLOBAL Window* window;
    GLOBAL Path* paths;
    GLOBAL Progress* progress;
    GLOBAL Hull* hulls;  // see suspects.kernel.h
    GLOBAL Leg* legs;
    GLOBAL uint* queues;  // QUEUE_COUNT queues of atoms
    GLOBAL Impacts* impacts;
    GLOBAL Excess* excesses;  // if there are forces; see `account_of`
    GLOBAL const uint* local_indices;
    GLOBAL const ContactChunk* contacts;
    GLOBAL const uint* contact_counts;
    GLOBAL const StoredVec3* shifts;
    Vectors anchors;

    // Only with WITH_INTERNAL_STATES: each atom's at the start of the window, with the index of `record_index`, and an
    // aftermath for each element of `legs`.
    GLOBAL InternalState* states;
    GLOBAL Aftermath* aftermaths;

    FlightRules rules;
    Laws laws;
    double half_skin;  // what is left of that of the rules
    Timing timing;
    uint sweeps;  // a copy of Window::sweeps
} Flight;

// What a system is known to lack when its kernels are compiled, in the define LACKS. Without those branches, a sweep of
// smooth spheres fits a GPU's registers.
enum { LACKS_WALLS = 1, LACKS_LOSSES = 2, LACKS_RANKS = 4 };

// The same rules, with what the kernels were compiled for as constants.
FUNCTION FlightRules as_compiled(FlightRules rules) {
#ifndef KERNELS_ON_HOST
    rules.features = FEATURES;
    if (LACKS & LACKS_WALLS) rules.has_walls = 0;
    if (LACKS & LACKS_LOSSES) rules.restitution = rules.is_elastic = 1;
    if (LACKS & LACKS_RANKS) rules.is_split = 0;
#endif
    return rules;
}

// Splits the rest of the step into equal windows no longer than Window::span.
FUNCTION void plan_window(Window* window, double time_left) {
    window->time_left = time_left;
    window->length = time_left <= window->span ? time_left : time_left / ceil(time_left / window->span);
}

// No read here depends on another, so a GPU waits for memory only once.
FUNCTION Timing present_timing(GLOBAL const StepControl* control, GLOBAL const Window* window) {
    const int64 step = control->step[0];
    const bool is_due = (step < min(control->last_step, control->stale_step)) & (control->blown_atom == NO_ATOM);
    const Timing timing = {step,  window->clock, window->time_left, window->length, window->growth, control->mid_step,
                           is_due};
    return timing;
}

FUNCTION Flight open_flight(Atoms atoms, Timing timing, FLIGHT_PARAMETERS) {
    rules = as_compiled(rules);
    const uint features = rules.features;
    const double elapsed = rules.dt - timing.time_left;
    const double growth = features & WITH_GROWTH ? timing.growth : 0;
    const double rate = features & WITH_GROWTH ? growth / rules.dt : 0;
    const Laws laws = {features,
                       rules.is_flat != 0,
                       rules.restitution,
                       rules.surface,
                       {edges, well_starts, rules.type_count},
                       {1 + rate * elapsed, rate},
                       multiply_add((double)(timing.step - rules.first_step), rules.dt, rules.start_time),
                       elapsed,
                       rules.seed,
                       timing.step};

    // A box that has shrunk since the plan has thinned the skin, and cores that swell take up some of it.
    const double half_skin = features & WITH_GROWTH
                                 ? atoms.system_params->half_skin - max(0.0, growth) * rules.largest_radius
                                 : rules.half_skin;
    const Flight flight = {atoms,   window,     paths,         progress, hulls,          legs,   queues,
                           impacts, excesses,   local_indices, contacts, contact_counts, shifts, {anchors, atoms.count},
                           states,  aftermaths, rules,         laws,     half_skin,      timing, window->sweeps};
    return flight;
}

// Gives a kernel its Flight. This must come before the kernel's first read or write, because its launch may start
// before the previous launch has ended (Shape::starts_early).
#define FLIGHT_AT(timing)                                                                                            \
    (await_earlier(), open_flight(ATOMS_AT_PARITY(0), timing, window, paths, progress, hulls, legs, queues, impacts, \
                                  excesses, local_indices, contacts, contact_counts, shifts, anchors, states,        \
                                  aftermaths, edges, well_starts, rules))
#define FLIGHT FLIGHT_AT(present_timing(control, window))

// A sweep reads one of the first two queues and fills the other. The third has the atoms of Window::stopped.
enum { STOPPED_QUEUE = 2, QUEUE_COUNT = 3 };

FUNCTION GLOBAL uint* queue_at(IN(Flight) flight, uint index) {
    return flight.queues + (uint64)index * flight.atoms.count;
}

FUNCTION bool has_forces(IN(Flight) flight) {
    return has(flight.laws, WITH_FORCES);
}

FUNCTION bool has_states(IN(Flight) flight) {
    return has(flight.laws, WITH_INTERNAL_STATES);
}

FUNCTION StepTime step_time_of(IN(Flight) flight) {
    const StepTime step = {flight.rules.dt, flight.rules.dt - flight.timing.time_left};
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
#define LIFTED_STOP (NO_MARK - 1)  // as Progress::stop: the path has had a stop in this window, but has none now

FUNCTION uint mark_of(IN(Flight) flight, double time, uint depth) {
    if (time == 0) return min(depth, FIRST_TIME_MARK - 1);
    return FIRST_TIME_MARK - 1 + max(1U, (uint)(time / flight.timing.length * 0x1p31));
}

FUNCTION double time_of_mark(IN(Flight) flight, uint mark) {
    return mark == NO_MARK ? flight.timing.length
                           : (max(mark, FIRST_TIME_MARK) - FIRST_TIME_MARK) * 0x1p-31 * flight.timing.length;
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

// Of the two versions of an atom's path with these heads, the newest that was written before `sweep`. Another thread
// may be changing the other version's head, but that version is chosen neither with its old head nor with its new one.
FUNCTION Version version_among(IN(Flight) flight, uint atom, uint first, uint second, uint sweep) {
    const uint index = first / 256 >= sweep || (second / 256 < sweep && second > first) ? 1 : 0;
    const Version version = {legs_of(flight, atom, index), (index == 0 ? first : second) % 256, index};
    return version;
}

FUNCTION Version version_before(IN(Flight) flight, uint atom, uint sweep) {
    return version_among(flight, atom, flight.paths[atom].heads[0], flight.paths[atom].heads[1], sweep);
}

FUNCTION Version newest_version(IN(Flight) flight, uint atom) {
    return version_before(flight, atom, ~0U);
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

// The path of an atom that flies straight on from where the atoms' arrays have it.
FUNCTION Path straight_path(IN(Atoms) atoms, uint atom) {
    const Tag tag = atoms.tags[atom];
    const Path path = {pack(load(atoms.positions, atom)),
                       tag.id,
                       tag.atom_class / CLASS_STRIDE,
                       pack(load(atoms.velocities, atom)),
                       {0, 0}};
    return path;
}

FUNCTION Sphere sphere_starting(IN(Flight) flight, uint atom, IN(Path) path) {
    GLOBAL const AtomClass* atom_class = flight.atoms.atom_classes + path.atom_class;
    Sphere sphere = {first_leg(unpack(path.position), unpack(path.velocity)), atom_class->radius, path.id, 0,
                     flight.states};
    if (has(flight.laws, WITH_WELLS)) sphere.type = atom_class->type;
    if (has_states(flight)) sphere.state = flight.states + record_index(flight.rules.is_split, atom, path.id);
    return sphere;
}

FUNCTION Sphere sphere_at_start(IN(Flight) flight, uint atom) {
    return sphere_starting(flight, atom, flight.paths[atom]);
}

FUNCTION GLOBAL const AtomClass* class_on_path(IN(Flight) flight, uint atom) {
    return flight.atoms.atom_classes + flight.paths[atom].atom_class;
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

// Where the chunk with entry `index` of a contact list is stored. A GPU's lists are interleaved, with the first chunk
// of every atom, then the second, and so on, so that a warp reads consecutive words. On the CPU each list lies in one
// piece.
FUNCTION uint64 chunk_place(IN(Atoms) atoms, uint capacity, uint atom, uint index) {
    const uint chunk = index / HULLS_AT_ONCE;
    return RUNS_ON_HOST ? (uint64)atom * (capacity / HULLS_AT_ONCE) + chunk : (uint64)chunk * atoms.count + atom;
}

FUNCTION GLOBAL const ContactChunk* chunk_of(IN(Flight) flight, uint atom, uint index) {
    return flight.contacts + chunk_place(flight.atoms, flight.rules.contact_capacity, atom, index);
}

FUNCTION uint contact_of(IN(Flight) flight, uint atom, uint index) {
    return chunk_of(flight, atom, index)->entries[index % HULLS_AT_ONCE];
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

// Gives a path its stop, or NO_MARK. Stops are rare, so an atom is queued at its first in a window, and the window's
// end looks at no others.
FUNCTION void note_stop(IN(Flight) flight, uint atom, uint stop) {
    const bool is_queued = flight.progress[atom].stop != NO_MARK;
    if (stop == NO_MARK && !is_queued) return;
    flight.progress[atom].stop = min(stop, LIFTED_STOP);
    if (!is_queued) queue_at(flight, STOPPED_QUEUE)[atomic_add(&flight.window->stopped, 1)] = atom;
}

END_KERNELS
