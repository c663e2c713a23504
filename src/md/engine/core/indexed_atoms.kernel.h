// The arrays that the kernels of a molecular system share. Bonded terms, constraint groups and virtual sites name atoms
// by id, while the atoms lie in the order of the last sort. So each rebuild renews a table from id to local index, like
// the reverse tags of HOOMD-blue. IndexedAtoms, in indexed_atoms.hpp, owns the buffers.
#pragma once

#include "md/engine/core/fixed_point_forces.kernel.h"
#include "md/engine/core/totals.kernel.h"

BEGIN_KERNELS

// `local_indices` is indexed by id, and the other arrays by local index. The pair forces have no array here: they wait
// in `Atoms::spare_velocities`.
#define MOLECULE_PARAMETERS                                                                                       \
    GLOBAL uint *local_indices, GLOBAL double *anchors, GLOBAL double *bonded_forces, GLOBAL double *mesh_forces, \
        int has_mesh, FIXED_POINT_PARAMETERS

typedef struct {
    GLOBAL uint* local_indices;
    Vectors anchors;
    Vectors bonded_forces;
    Vectors mesh_forces;
    int has_mesh;
    FixedPointForces fixed_point;
} MoleculeBuffers;

#define MOLECULES                                                                                               \
    {                                                                                                           \
        local_indices, {anchors, atom_count}, {bonded_forces, atom_count}, {mesh_forces, atom_count}, has_mesh, \
            FIXED_POINT_FORCES                                                                                  \
    }

// Whether this rank has the atom, as its own or as a ghost. The table keeps an outdated entry for an atom that has left
// the rank, so the entry is checked against the tag that it points to.
FUNCTION bool is_here(Atoms atoms, MoleculeBuffers molecules, uint id) {
    return molecules.local_indices[id] < atoms.count && atoms.tags[molecules.local_indices[id]].id == id;
}

FUNCTION bool is_own(Atoms atoms, MoleculeBuffers molecules, uint id) {
    return !atoms.system_params->is_split ||
           (is_here(atoms, molecules, id) && !is_ghost(atoms, molecules.local_indices[id]));
}

// Whether there are fixed-point accumulators, as with half lists. If so, the array `bonded_forces` is not used: a step
// adds the bonded forces to the accumulators, and a measurement adds them to the pair forces.
FUNCTION bool has_fixed_point_forces(MoleculeBuffers molecules) {
    return molecules.fixed_point.unit != 0;
}

// The sum of the pair, bonded and mesh forces on an atom, in a fixed order.
FUNCTION Vec3 force_on(Atoms atoms, MoleculeBuffers molecules, uint atom) {
    const Vec3 nearby = load(atoms.spare_velocities, atom) +
                        (has_fixed_point_forces(molecules) ? fixed_point_force_on(atoms, molecules.fixed_point, atom)
                                                           : load(molecules.bonded_forces, atom));
    return nearby + (molecules.has_mesh ? load(molecules.mesh_forces, atom) : vec3(0, 0, 0));
}

// The vector from a point to the nearest image of an atom.
FUNCTION Vec3 way_to(Atoms atoms, Vec3 point, uint atom) {
    return nearest_image(atoms.system_params->box, position_in_box(atoms, atom) - point);
}

// Whether an atom is more than half the skin from its anchor, which makes the Verlet lists stale.
FUNCTION bool has_strayed(Atoms atoms, Vec3 position, Vec3 anchor) {
    return dot(position - anchor, position - anchor) > atoms.half_skin_squared;
}

END_KERNELS
