// The atoms on the device, and the clock that lets steps run with no word from the host.
#pragma once

#include "kernel/dialect.h"
#include "md/engine/core/lattice.kernel.h"
#include "md/physics/external/external_forces.kernel.h"

BEGIN_KERNELS

#define NO_ATOM 0xFFFFFFFFU
#define NEVER 0x7FFFFFFFFFFFFFFF

typedef struct {
    int x, y, z;
} Index3;

// What moves an atom: its own step, its cluster's, or its parents.
enum { ROLE_LONE, ROLE_MEMBER, ROLE_SITE };

// What atoms of one sort have in common.
typedef struct {
    double inverse_mass;  // zero for a site or a frozen atom
    double charge;        // times the root of Coulomb's constant
    double radius;
    uint type;
    ushort role;
    ushort is_coulomb_only;  // its type has no other pair force, like the hydrogens of most waters
} AtomClass;

// What all atoms share.
typedef struct {
    Lattice box;
    Lattice periods;          // of the torus that the cells cover, which the images count; zero with no cells
    StoredVec3 box_scale;     // of the box since the start
    ExternalParams external;  // with the electric field for Kind::charge
    float half_skin_squared;  // the lists hold until an atom is this far from its anchor: half the skin
    int folded;               // as Grid::folded
    uint id_count;            // the atoms of all ranks
    int is_split;             // over several ranks; see decomposition/domain.hpp
    int molecular;            // the pair forces are left for integrate/molecular_step.hpp, with no step fused in
} SystemParams;

typedef struct ALIGNED(8) {
    uint id;          // the place in the input
    uint atom_class;  // twice the index of its Kind, plus GHOST for the copy of another rank's atom
} Tag;

enum { GHOST = 1 };

// The host queues more launches than it needs, and each decides from this whether it has work to do.
typedef struct {
    // A launch that may take a step reads step[turn] and writes step[1 - turn], so no thread sees it change. Such
    // launches come in pairs, and all others read step[0].
    int64 step[2];
    int64 first_step;  // the last at which no kick was owed
    int64 last_step;   // steps stop here
    int64 stale_step;  // the lists do not hold from this step on, so steps wait

    uint rebuilding;  // the launches of a rebuild have work to do
    uint rebuilds;
    uint is_wrapped;       // the next sort repeats an earlier one, and must not wrap again what round-off left outside
    uint halo_wanted;      // not zero after an overflow: slots in the largest halo that did not fit
    uint chunks_wanted;    // likewise, for the longest list
    uint contacts_wanted;  // and for the longest list of contacts
    uint ghosts_wanted;    // not zero if a term or a constraint names an atom that its rank does not have

    uint top_speed;   // as neighbour/anchors.kernel.h has it; zero between sorts
    float lead_time;  // in the last sort, each anchor was where its atom would be after so long

    uint mid_step;  // with collisions: the kick is done, and the drift is not
    uint attempts;  // with collisions: the beats that had work

    uint blown_atom;               // the lowest id whose move was not sound
    uint broken_constraint_group;  // the first whose constraints could not be met; its centre counts as blown
    uint jammed_atom;              // the lowest id that was colliding when time stood still
    uint singular_atom;            // the lowest id whose measured force was not finite
} StepControl;

// A vector for each atom: every x, then every y, then every z. A warp then touches a third of the cache lines.
typedef struct {
    GLOBAL double* numbers;
    uint count;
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

// Every kernel's parameters start with these. A step reads one array of positions and writes the other; between steps
// that other one is scratch space, like `spare_velocities`. An atom's true place is its position plus its image times
// the world's periods.
#define ATOM_PARAMETERS                                                                                      \
    GLOBAL StepControl *control, GLOBAL double *even_positions, GLOBAL double *odd_positions,                \
        GLOBAL double *velocities, GLOBAL double *spare_velocities, GLOBAL Tag *tags, GLOBAL Index3 *images, \
        GLOBAL const AtomClass *atom_classes, GLOBAL const SystemParams *system_params, uint atom_count

typedef struct {
    GLOBAL StepControl* control;
    int64 step;
    Vectors positions;
    Vectors spare_positions;
    Vectors velocities;
    Vectors spare_velocities;
    GLOBAL Tag* tags;
    GLOBAL Index3* images;
    GLOBAL const AtomClass* atom_classes;
    GLOBAL const SystemParams* system_params;
    uint count;

    // Read at the start, as a GPU would wait for them at the end of a step: 1% of lj1m.
    bool is_at_half_step;
    float half_skin_squared;
} Atoms;

// In place of a turn, for a kernel that finds forces for steps and measurements alike.
enum { MEASURING = 2 };

FUNCTION Atoms atoms_at_parity(ATOM_PARAMETERS, uint parity) {
    const int64 step = control->step[parity % 2];
    const bool odd = (step & 1) != 0;
    const Atoms atoms = {control,
                         step,
                         {odd ? odd_positions : even_positions, atom_count},
                         {odd ? even_positions : odd_positions, atom_count},
                         {velocities, atom_count},
                         {spare_velocities, atom_count},
                         tags,
                         images,
                         atom_classes,
                         system_params,
                         atom_count,
                         step != control->first_step,
                         system_params->half_skin_squared};
    return atoms;
}

#define ATOMS_AT_PARITY(parity)                                                                                       \
    atoms_at_parity(control, even_positions, odd_positions, velocities, spare_velocities, tags, images, atom_classes, \
                    system_params, atom_count, parity)

FUNCTION AtomClass class_of(Atoms atoms, uint atom) {
    return atoms.atom_classes[atoms.tags[atom].atom_class / 2];
}

FUNCTION bool is_ghost(Atoms atoms, uint atom) {
    return atoms.tags[atom].atom_class % 2 == GHOST;
}

// From an atom's stored position to its true one.
FUNCTION Vec3 image_offset(Atoms atoms, uint atom) {
    const Index3 image = atoms.images[atom];
    return lattice_point(atoms.system_params->periods, vec3(image.x, image.y, image.z));
}

FUNCTION double mass_of(AtomClass atom_class) {
    return atom_class.inverse_mass > 0 ? 1 / atom_class.inverse_mass : 0;
}

// On a torus that is the box itself, an image is whole box vectors, and may be left out.
FUNCTION Vec3 fold_offset(Atoms atoms, uint atom) {
    return atoms.system_params->folded ? image_offset(atoms, atom) : vec3(0, 0, 0);
}

// The true position, give or take whole box vectors.
FUNCTION Vec3 position_in_box(Atoms atoms, uint atom) {
    return load(atoms.positions, atom) + fold_offset(atoms, atom);
}

// From within a step: the next one waits for a rebuild.
FUNCTION void end_lists(Atoms atoms) {
    atoms.control->stale_step = atoms.step + 1;
}

FUNCTION void report_blown(Atoms atoms, uint id) {
    atomic_min(&atoms.control->blown_atom, id);
    end_lists(atoms);
}

// Holds the steps until the host has made room.
FUNCTION void report_overflow(Atoms atoms, GLOBAL uint* wanted, uint size) {
    atomic_max(wanted, size);
    atoms.control->stale_step = atoms.step;
}

FUNCTION bool has_overflowed(GLOBAL const StepControl* control) {
    return control->halo_wanted != 0 || control->chunks_wanted != 0 || control->contacts_wanted != 0 ||
           control->ghosts_wanted != 0;
}

// All threads get the same answer, because a step only ever makes the lists stale for the next.
FUNCTION bool may_step(Atoms atoms) {
    return (atoms.step < min(atoms.control->last_step, atoms.control->stale_step)) & (atoms.control->mid_step == 0);
}

FUNCTION bool needs_forces(Atoms atoms, uint parity) {
    return parity == MEASURING || may_step(atoms);
}

// Whether this launch takes a step; it moves the clock on if so.
FUNCTION bool begin_step(Atoms atoms, uint parity) {
    const bool runs = may_step(atoms);
    if (is_first_thread()) atoms.control->step[1 - parity] = atoms.step + (runs ? 1 : 0);
    return runs;
}

END_KERNELS
