// The atoms as every kernel of the engine sees them, and the clock (StepControl) that lets steps and neighbour list
// rebuilds run with no word from the host. DeviceAtoms, in device_atoms.hpp, owns the buffers.
//
// An atom has two numbers. Its id is its index in the input, and never changes. Its local index, called `atom` in the
// kernels, is its index in the arrays here, and changes whenever a rebuild sorts the atoms by cell.
#pragma once

#include "kernel/dialect.h"
#include "md/physics/axes.kernel.h"
#include "md/physics/external/external_forces.kernel.h"
#include "md/physics/integrate/integrator.kernel.h"
#include "md/physics/integrate/interval.kernel.h"
#include "md/physics/lattice.kernel.h"

BEGIN_KERNELS

#define NO_ATOM 0xFFFFFFFFU

typedef struct {
    int x, y, z;
} Index3;

// What moves an atom: its own step, the step of its constraint group or its constraint network, or, for a virtual site,
// its parent atoms.
enum { ROLE_LONE, ROLE_MEMBER, ROLE_IN_NETWORK, ROLE_SITE };

// The properties that a set of identical atoms share. An atom stores only the index of its class, in its Tag.
typedef struct {
    double inverse_mass;  // zero for a virtual site or a frozen atom
    double charge;        // times the square root of Coulomb's constant
    double radius;        // of the hard core
    uint type;
    uchar role;
    uchar is_coulomb_only;    // its type has no Lennard-Jones or spline force, like the hydrogens of most waters
    uchar forced_axes;        // a bit each for x, y and z; along the others it coasts
    uchar thermostat_groups;  // as in md::System
} AtomClass;

// The parameters of the whole system. Those of its geometry follow from the BoxState of box_state.kernel.h.
typedef struct {
    Lattice box;
    Lattice periods;       // of the torus that the cells cover; images count these; zero with no cells
    StoredVec3 box_scale;  // the scaling of the box along x, y and z since the start
    double volume;
    double half_skin;         // of the cells, in this box; see `half_skin_in`
    ExternalParams external;  // its electric field is scaled to multiply AtomClass::charge
    float half_skin_squared;  // the lists hold until an atom is this far from its anchor: half the skin
    int folded;               // whether space is folded onto the torus; see neighbour/grid.kernel.h
    uint id_count;            // the number of atoms over all ranks
    int is_split;             // whether there is a domain decomposition; see decomposition/domain.hpp
    int molecular;            // whether integrate/molecular_step.hpp takes the step, and not the pair kernel
} SystemParams;

typedef struct ALIGNED(8) {
    uint id;          // the atom's index in the input
    uint atom_class;  // the index of its AtomClass times CLASS_STRIDE, plus the flags below
} Tag;

// GHOST marks a copy of another rank's atom. Each rebuild gives some ghosts the other two flags, which say what the
// steps must send to them; see decomposition/ghosts.hpp.
enum {
    GHOST = 1,
    GHOST_IN_USE = 2,   // a pair or a bonded term that this rank works out may need it
    GHOST_PARTNER = 4,  // it shares a constraint group or a virtual site with one of this rank's own atoms
    CLASS_STRIDE = 8
};

enum { MOST_UPDATERS = 4, LONGEST_BATCH = 64 };

// The clock, and the flags by which kernels report to the host. The host queues more launches than it needs, and each
// launch decides from this struct whether it has work to do.
typedef struct {
    // The step number, kept twice. A launch that may take a step reads step[parity] and writes step[1 - parity], so no
    // thread sees the number change under it. Such launches come in pairs, of parity 0 and 1; all others read step[0].
    int64 step[2];
    int64 first_step;  // the last step with synchronised velocities; later ones have them at the half step (leapfrog)
    int64 last_step;   // steps stop here; see `renew_last_step`
    int64 stale_step;  // the neighbour lists are stale from this step on, so steps wait for a rebuild

    int64 target_step;  // how far the host has asked the steps to go
    int64 pause_step;   // a loop of step batches ends once it is past this, so that the host gets a look
    int64 update_steps[MOST_UPDATERS];  // when each updater acts next; it moves its own entry on once it has acted
    uint awaited_updaters;              // a bit for each updater that the steps wait for
    uint halting_updater;               // one more than the index of an updater that has ended the steps; else zero
    uint samples;                       // how many measurements wait for the host; see updaters/sampler.hpp
    uint box_changes;                   // how often the device has scaled the box

    // Whether the host's last loading of the atoms, or the last update that measured, has moved them. Positions that
    // follow from others are renewed only then, since renewing them changes their round-off.
    uint atoms_were_moved;
    uint rebuilding;  // whether the launches of a rebuild have work to do
    uint rebuilds;
    // Set when the next sort repeats an earlier one. It must then not wrap again an atom that round-off has left just
    // outside the torus.
    uint is_wrapped;
    // These five are zero except after an overflow. They tell the host what it must provide.
    uint plan_wanted;      // set if the box has been scaled too far for the plan
    uint halo_wanted;      // slots in the largest tile halo that did not fit
    uint chunks_wanted;    // chunks in the longest neighbour list that did not fit
    uint contacts_wanted;  // entries in the longest list of contacts that did not fit
    uint ghosts_wanted;    // set if a bonded term or a constraint names an atom that its rank does not have

    // For placing the anchors; see neighbour/anchors.kernel.h.
    uint top_speed;   // the largest squared speed, as the bits of a float; zero between sorts
    float lead_time;  // the last sort put each anchor at position + lead_time * velocity

    uint mid_step;  // with collisions: the kick is done, and the drift is not
    uint attempts;  // with collisions: the number of step attempts that had work

    // How long the lists have lasted, for driver/batch_length.hpp: entry k counts the rebuilds that came k attempts
    // with work after the one before, and the last entry those that came later still.
    uint list_lives[LONGEST_BATCH + 1];
    uint last_rebuild;  // `attempts_with_work` at that time

    // Failures, each NO_ATOM until it happens. The lowest value wins, so a report does not depend on thread order.
    uint blown_atom;               // the id of an atom whose move was too long or not finite
    uint broken_constraint_group;  // the id at the centre of a group whose constraints failed; it counts as blown
    uint jammed_atom;              // the id of an atom that was colliding when time stood still
    uint singular_atom;            // the id of an atom whose measured force was not finite
} StepControl;

// A vector for each atom, as a structure of arrays: every x, then every y, then every z. A warp's load of one component
// then touches a third as many cache lines.
typedef struct {
    GLOBAL double* numbers;
    uint count;
    PADDING_WORD
} Vectors;

FUNCTION Vec3 load(Vectors vectors, uint atom) {
    return vec3(vectors.numbers[atom], vectors.numbers[vectors.count + atom],
                vectors.numbers[2 * vectors.count + atom]);
}

FUNCTION void store(Vectors vectors, uint atom, Vec3 value) {
    vectors.numbers[atom] = value.x;
    vectors.numbers[vectors.count + atom] = value.y;
    vectors.numbers[2 * vectors.count + atom] = value.z;
}

// The parameters of every kernel that works on the atoms start with these; DeviceAtoms::bind supplies them. A step
// reads one array of positions and writes the other, so even steps have theirs in `even_positions`. An atom's unwrapped
// position is its stored position plus its image times SystemParams::periods.
#define ATOM_PARAMETERS                                                                            \
    GLOBAL StepControl *control, GLOBAL double *even_positions, GLOBAL double *odd_positions,      \
        GLOBAL double *velocities, GLOBAL double *forces, GLOBAL Tag *tags, GLOBAL Index3 *images, \
        GLOBAL const AtomClass *atom_classes, GLOBAL const SystemParams *system_params,            \
        GLOBAL const IntegratorParams *integrator_params, uint atom_count

// ATOM_PARAMETERS as one value, with the two arrays of positions told apart for the present step.
typedef struct {
    GLOBAL StepControl* control;
    int64 step;
    Vectors positions;
    Vectors next_positions;  // what a step writes
    Vectors velocities;
    Vectors forces;  // the pair forces, until a measurement or a step with collisions has added the others
    GLOBAL Tag* tags;
    GLOBAL Index3* images;
    GLOBAL const AtomClass* atom_classes;
    GLOBAL const SystemParams* system_params;
    GLOBAL const IntegratorParams* integrator;
    uint count;

    // These two are read when the kernel starts. If they are read where they are used, at the end of a step, a GPU has
    // to wait for them, which costs 1% of the benchmark lj1m.
    bool is_at_half_step;
    float half_skin_squared;
} Atoms;

// Passed in place of a parity to a kernel that finds forces for steps and measurements alike, to ask for a measurement.
enum { MEASURING = 2 };

FUNCTION Atoms atoms_at_parity(ATOM_PARAMETERS, uint parity) {
    const int64 step = control->step[parity % 2];
    const bool odd = (step & 1) != 0;
    const Atoms atoms = {control,
                         step,
                         {odd ? odd_positions : even_positions, atom_count},
                         {odd ? even_positions : odd_positions, atom_count},
                         {velocities, atom_count},
                         {forces, atom_count},
                         tags,
                         images,
                         atom_classes,
                         system_params,
                         integrator_params,
                         atom_count,
                         step != control->first_step,
                         system_params->half_skin_squared};
    return atoms;
}

#define ATOMS_AT_PARITY(parity)                                                                             \
    atoms_at_parity(control, even_positions, odd_positions, velocities, forces, tags, images, atom_classes, \
                    system_params, integrator_params, atom_count, parity)

// Three more arrays are needed only between steps, when `next_positions` holds nothing, or during a sort, which
// outdates `forces`. They borrow the memory of those two, which saves 1.1 GiB at 16 million atoms.

// The velocities at the full step, as a measurement leaves them. They last until the next step or sort.
FUNCTION Vectors on_step_velocities(Atoms atoms) {
    return atoms.next_positions;
}

// The copies that a sort makes of the atoms in their old order.
FUNCTION Vectors unsorted_positions(Atoms atoms) {
    return atoms.next_positions;
}
FUNCTION Vectors unsorted_velocities(Atoms atoms) {
    return atoms.forces;
}

FUNCTION AtomClass class_of(Atoms atoms, uint atom) {
    return atoms.atom_classes[atoms.tags[atom].atom_class / CLASS_STRIDE];
}

FUNCTION bool is_ghost(Atoms atoms, uint atom) {
    return (atoms.tags[atom].atom_class & GHOST) != 0;
}

// Whether the atom is a ghost whose move this rank never has to work out.
FUNCTION bool is_bystander(Atoms atoms, uint atom) {
    return (atoms.tags[atom].atom_class & (GHOST | GHOST_PARTNER)) == GHOST;
}

// Gives a ghost these flags, and leaves any other atom alone. All threads of a launch must give the same flags.
FUNCTION void flag_ghost(Atoms atoms, uint atom, uint flags) {
    if (is_ghost(atoms, atom)) atoms.tags[atom].atom_class |= flags;
}

// The vector from an atom's stored position to its unwrapped one.
FUNCTION Vec3 image_offset(Atoms atoms, uint atom) {
    const Index3 image = atoms.images[atom];
    return lattice_point(atoms.system_params->periods, vec3(image.x, image.y, image.z));
}

FUNCTION Vec3 unwrapped_position(Atoms atoms, uint atom) {
    return load(atoms.positions, atom) + image_offset(atoms, atom);
}

FUNCTION double mass_of(AtomClass atom_class) {
    return atom_class.inverse_mass > 0 ? 1 / atom_class.inverse_mass : 0;
}

// The part of the image offset that a nearest-image distance needs. On a torus that is the box itself, the offset is
// made of whole box vectors, and may be left out.
FUNCTION Vec3 fold_offset(Atoms atoms, uint atom) {
    return atoms.system_params->folded ? image_offset(atoms, atom) : vec3(0, 0, 0);
}

// The unwrapped position, give or take whole box vectors.
FUNCTION Vec3 position_in_box(Atoms atoms, uint atom) {
    return load(atoms.positions, atom) + fold_offset(atoms, atom);
}

// Whether an atom is more than half the skin from its anchor, which makes the Verlet lists stale.
FUNCTION bool has_strayed(Atoms atoms, Vec3 position, Vec3 anchor) {
    return dot(position - anchor, position - anchor) > atoms.half_skin_squared;
}

// Called from within a step, to make the neighbour lists stale: the next step waits for a rebuild.
FUNCTION void end_lists(Atoms atoms) {
    atoms.control->stale_step = atoms.step + 1;
}

FUNCTION void report_blown(Atoms atoms, uint id) {
    atomic_min(&atoms.control->blown_atom, id);
    end_lists(atoms);
}

// Asks for a capacity of `size` in one of StepControl's `_wanted` fields. Steps wait until the host has provided it.
FUNCTION void report_overflow(Atoms atoms, GLOBAL uint* wanted, uint size) {
    atomic_max(wanted, size);
    atoms.control->stale_step = atoms.step;
}

FUNCTION bool has_overflowed(GLOBAL const StepControl* control) {
    return control->halo_wanted != 0 || control->chunks_wanted != 0 || control->contacts_wanted != 0 ||
           control->ghosts_wanted != 0 || control->plan_wanted != 0;
}

FUNCTION void clear_overflow(GLOBAL StepControl* control) {
    control->halo_wanted = control->chunks_wanted = control->contacts_wanted = 0;
    control->ghosts_wanted = control->plan_wanted = 0;
}

// A running count of the step attempts that had work, which wraps round. Without collisions each is a step.
FUNCTION uint attempts_with_work(GLOBAL const StepControl* control) {
    return control->attempts > 0 ? control->attempts : (uint)control->step[0];
}

FUNCTION bool has_failed(GLOBAL const StepControl* control) {
    return control->blown_atom != NO_ATOM || control->jammed_atom != NO_ATOM || control->singular_atom != NO_ATOM ||
           control->halting_updater != 0;
}

// Lets the steps go on up to the target, or to the next step at which they must wait for an updater. After a failure
// they go no further.
FUNCTION void renew_last_step(GLOBAL StepControl* control) {
    int64 last_step = has_failed(control) ? -1 : control->target_step;
    for (int updater = 0; updater < MOST_UPDATERS; ++updater) {
        if (control->awaited_updaters >> updater & 1) last_step = min(last_step, control->update_steps[updater]);
    }
    control->last_step = last_step;
}

// Whether one of `updaters`, a mask with a bit for each, has yet to act at the present step.
FUNCTION bool is_update_due(GLOBAL const StepControl* control, uint updaters) {
    bool is_due = false;
    for (int updater = 0; updater < MOST_UPDATERS; ++updater)
        is_due |= (updaters >> updater & 1) != 0 && control->update_steps[updater] <= control->step[0];
    return is_due;
}

// Whether updaters may act at `step`. They wait for a rebuild that is due, because the anchors follow from the
// velocities, and so the order of the two must never depend on how the launches were queued.
FUNCTION bool may_update(GLOBAL const StepControl* control, int64 step) {
    return control->stale_step > step && control->plan_wanted == 0;
}

// Whether one of `updaters`, which need only the positions, is due and may act.
FUNCTION bool wants_observation(GLOBAL const StepControl* control, uint updaters) {
    return is_update_due(control, updaters) && may_update(control, control->step[0]) && !has_failed(control);
}

// Whether one of `updaters` is due, and a measurement can be made for it. Such updaters open the step that starts here:
// they follow all others, and wait while no further step is asked for.
FUNCTION bool wants_measurement(GLOBAL const StepControl* control, uint updaters) {
    const int64 step = control->step[0];
    return is_update_due(control, updaters) && !is_update_due(control, ~updaters) && step < control->target_step &&
           may_update(control, step) && !has_failed(control);
}

// Ends an updater's work at the present step. One thread calls this. An updater that the steps do not wait for runs
// beside the force kernels, and must leave `last_step` alone, since those read it.
FUNCTION void finish_update(GLOBAL StepControl* control, uint updater, int64 next_step) {
    control->update_steps[updater] = next_step;
    if (control->awaited_updaters >> updater & 1) renew_last_step(control);
}

// Whether the clock allows a step. All threads of a launch get the same answer, because a step only ever makes the
// lists stale for the next step, never for itself.
FUNCTION bool may_step(Atoms atoms) {
    return (atoms.step < min(atoms.control->last_step, atoms.control->stale_step)) & (atoms.control->mid_step == 0);
}

FUNCTION bool needs_forces(Atoms atoms, uint parity) {
    return parity == MEASURING || may_step(atoms);
}

// Returns whether this launch takes a step, and passes the clock on to the other parity, advanced by one if so.
FUNCTION bool begin_step(Atoms atoms, uint parity) {
    const bool runs = may_step(atoms);
    if (is_first_thread()) atoms.control->step[1 - parity] = atoms.step + (runs ? 1 : 0);
    return runs;
}

END_KERNELS
