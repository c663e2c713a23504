// The arrays that the kernels of a molecular system share. Bonded terms, constraint groups and virtual sites name atoms
// by id, while the atoms lie in the order of the last sort. So each rebuild renews a table from id to local index, like
// the reverse tags of HOOMD-blue. IndexedAtoms, in indexed_atoms.hpp, owns the buffers.
#pragma once

#include "md/engine/core/fixed_point_forces.kernel.h"
#include "md/engine/core/totals.kernel.h"

BEGIN_KERNELS

// `local_indices` is indexed by id, and the other arrays by local index.
#define MOLECULE_PARAMETERS GLOBAL uint *local_indices, GLOBAL double *anchors, FIXED_POINT_PARAMETERS

typedef struct {
    GLOBAL uint* local_indices;
    Vectors anchors;
    FixedPointForces fixed_point;
} MoleculeBuffers;

#define MOLECULES \
    { local_indices, {anchors, atom_count}, FIXED_POINT_FORCES }

// The arrays of up to two force terms, for the kernels that need each atom's total force. They add these to
// `Atoms::forces` as they load them, which spares the usual system, with bonded terms and PME, a launch. The arrays of
// any further terms are added to `Atoms::forces` beforehand, by the kernel `add_term_forces`.
#define TERM_FORCE_PARAMETERS GLOBAL double *first_term_forces, GLOBAL double *second_term_forces, int term_force_count

typedef struct {
    Vectors first;
    Vectors second;
    int count;
} TermForces;

#define TERM_FORCES \
    { {first_term_forces, atom_count}, {second_term_forces, atom_count}, term_force_count }

// Whether this rank has the atom, as its own or as a ghost. The table keeps an outdated entry for an atom that has left
// the rank, so the entry is checked against the tag that it points to.
FUNCTION bool is_here(Atoms atoms, MoleculeBuffers molecules, uint id) {
    return molecules.local_indices[id] < atoms.count && atoms.tags[molecules.local_indices[id]].id == id;
}

FUNCTION bool is_own(Atoms atoms, MoleculeBuffers molecules, uint id) {
    return !atoms.system_params->is_split ||
           (is_here(atoms, molecules, id) && !is_ghost(atoms, molecules.local_indices[id]));
}

// Says during a rebuild that this rank needs the atom. If it is a ghost, it gets these flags. If it is missing, the
// steps wait until the host has widened the ghost layer.
FUNCTION void require_atom(Atoms atoms, MoleculeBuffers molecules, uint id, uint flags) {
    if (is_here(atoms, molecules, id)) {
        flag_ghost(atoms, molecules.local_indices[id], flags);
    } else {
        report_overflow(atoms, &atoms.control->ghosts_wanted, 1);
    }
}

// Whether there are fixed-point accumulators, as with half lists. A force term may then add to those in a step, in
// place of filling its array.
FUNCTION bool has_fixed_point_forces(MoleculeBuffers molecules) {
    return molecules.fixed_point.unit != 0;
}

// The sum of the pair forces and the force terms' forces on an atom, in a fixed order.
FUNCTION Vec3 force_on(Atoms atoms, MoleculeBuffers molecules, TermForces terms, uint atom) {
    const Vec3 none = vec3(0, 0, 0);
    return load(atoms.forces, atom) +
           (has_fixed_point_forces(molecules) ? fixed_point_force_on(atoms, molecules.fixed_point, atom) : none) +
           (terms.count > 0 ? load(terms.first, atom) : none) + (terms.count > 1 ? load(terms.second, atom) : none);
}

// The move that an atom would make in a step if it had no constraints.
FUNCTION Move free_move_of(IN(Atoms) atoms, IN(MoleculeBuffers) molecules, IN(TermForces) terms,
                           IN(IntegratorParams) integrator, uint atom) {
    const Vec3 velocity = load(atoms.velocities, atom);
    const Vec3 force = felt_by(atoms, atom, force_on(atoms, molecules, terms, atom));
    const double inverse_mass = class_of(atoms, atom).inverse_mass;
    const IntegratorParams own = integrator_of(atoms, integrator, atom);
    const Vec3 random_kick = random_kick_for(own, atoms.step, atoms.tags[atom].id, inverse_mass);
    keep_force(atoms, integrator, atom, force);
    return take_step(own, atoms.is_at_half_step, inverse_mass, velocity, force, random_kick);
}

// The vector from a point to the nearest image of an atom.
FUNCTION Vec3 way_to(Atoms atoms, Vec3 point, uint atom) {
    return nearest_image(atoms.system_params->box, position_in_box(atoms, atom) - point);
}

END_KERNELS
