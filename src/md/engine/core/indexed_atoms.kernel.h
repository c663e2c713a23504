// Terms, clusters and sites name atoms by id, while the atoms lie in the order of the last sort.
#pragma once

#include "md/engine/core/fixed_point_forces.kernel.h"
#include "md/engine/core/totals.kernel.h"

BEGIN_KERNELS

// `local_indices` is by id, and the rest by place. The pair forces wait in `Atoms::spare_velocities`.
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

// Whether this rank has the atom or its ghost. The place of one that has left is out of date.
FUNCTION bool is_here(Atoms atoms, MoleculeBuffers molecules, uint id) {
    return molecules.local_indices[id] < atoms.count && atoms.tags[molecules.local_indices[id]].id == id;
}

FUNCTION bool is_own(Atoms atoms, MoleculeBuffers molecules, uint id) {
    return !atoms.system_params->is_split ||
           (is_here(atoms, molecules, id) && !is_ghost(atoms, molecules.local_indices[id]));
}

// If so, `bonded_forces` is not used: a step adds them to the reactions, and a measurement to the pair forces.
FUNCTION bool has_fixed_point_forces(MoleculeBuffers molecules) {
    return molecules.fixed_point.unit != 0;
}

// From the other atoms.
FUNCTION Vec3 force_on(Atoms atoms, MoleculeBuffers molecules, uint atom) {
    const Vec3 nearby = load(atoms.spare_velocities, atom) +
                        (has_fixed_point_forces(molecules) ? fixed_point_force_on(atoms, molecules.fixed_point, atom)
                                                           : load(molecules.bonded_forces, atom));
    return nearby + (molecules.has_mesh ? load(molecules.mesh_forces, atom) : vec3(0, 0, 0));
}

// The shortest way from a point to an atom.
FUNCTION Vec3 way_to(Atoms atoms, Vec3 point, uint atom) {
    return nearest_image(atoms.system_params->box, position_in_box(atoms, atom) - point);
}

FUNCTION bool has_strayed(Atoms atoms, Vec3 position, Vec3 anchor) {
    return dot(position - anchor, position - anchor) > atoms.half_skin_squared;
}

END_KERNELS
