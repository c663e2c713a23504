// Terms, clusters and sites name atoms by id, while the atoms lie in the order of the last sort.
#pragma once

#include "md/engine/core/fixed_point_forces.kernel.h"
#include "md/engine/core/totals.kernel.h"

BEGIN_KERNELS

// `places` is by id, and the rest by place. The pair forces wait in `Atoms::spare_velocities`.
#define MOLECULE_PARAMETERS                                                                                \
    GLOBAL uint *places, GLOBAL double *anchors, GLOBAL double *bonded_forces, GLOBAL double *mesh_forces, \
        int has_mesh, REACTION_PARAMETERS

typedef struct {
    GLOBAL uint* places;
    Vectors anchors;
    Vectors bonded_forces;
    Vectors mesh_forces;
    int has_mesh;
    Reactions reactions;
} Molecules;

#define MOLECULES \
    { places, {anchors, atom_count}, {bonded_forces, atom_count}, {mesh_forces, atom_count}, has_mesh, REACTIONS }

// Whether this rank has the atom or its ghost. The place of one that has left is out of date.
FUNCTION bool is_here(Atoms atoms, Molecules molecules, uint id) {
    return molecules.places[id] < atoms.count && atoms.tags[molecules.places[id]].id == id;
}

FUNCTION bool is_own(Atoms atoms, Molecules molecules, uint id) {
    return !atoms.world->is_split || (is_here(atoms, molecules, id) && !is_ghost(atoms, molecules.places[id]));
}

// If so, `bonded_forces` is not used: a step adds them to the reactions, and a measurement to the pair forces.
FUNCTION bool has_tallies(Molecules molecules) {
    return molecules.reactions.unit != 0;
}

// From the other atoms.
FUNCTION Vec3 force_on(Atoms atoms, Molecules molecules, uint atom) {
    const Vec3 nearby =
        load(atoms.spare_velocities, atom) +
        (has_tallies(molecules) ? reaction_on(atoms, molecules.reactions, atom) : load(molecules.bonded_forces, atom));
    return nearby + (molecules.has_mesh ? load(molecules.mesh_forces, atom) : vec3(0, 0, 0));
}

// The shortest way from a point to an atom.
FUNCTION Vec3 way_to(Atoms atoms, Vec3 point, uint atom) {
    return nearest_image(atoms.world->box, position_in_box(atoms, atom) - point);
}

FUNCTION bool has_strayed(Atoms atoms, Vec3 position, Vec3 anchor) {
    return dot(position - anchor, position - anchor) > atoms.leash_squared;
}

END_KERNELS
