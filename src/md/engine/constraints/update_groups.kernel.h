// The list of update groups, which every rebuild renews.
//
// An update group is what a step moves as one: a constraint group, or a lone atom. It is stored as a
// ConstraintGroup whose `atoms` are local indices in place of ids. The list is ordered by shape, so that the threads of
// a warp do the same work. Within a shape it roughly follows the local indices, which spares most trips to memory. No
// result depends on that order, which atomics decide.
#pragma once

#include "md/engine/core/indexed_atoms.kernel.h"

BEGIN_KERNELS

enum { SHAPE_COUNT = WATER + 1 };

// Where each shape's range of the list starts, and where the last range ends. `update_group_counts` says how much of
// each range is in use. `first_thread_groups` does the same for the groups of threads that take a GPU's step.
typedef struct {
    uint starts[SHAPE_COUNT + 1];
    uint first_thread_groups[SHAPE_COUNT + 1];
} UpdateGroupLayout;

// On a GPU, a group of MOVE_GROUP threads moves some update groups of one shape, with a thread for each member. That is
// a warp's worth of waters. Twice as many cost dhfr27 1% on an H100.
enum { MOVE_GROUP = 96 };

FUNCTION uint update_groups_at_once(Shape shape) {
    return MOVE_GROUP / member_count(shape);
}

#define UPDATE_GROUP_PARAMETERS \
    UpdateGroupLayout layout, GLOBAL ConstraintGroup *update_groups, GLOBAL uint *update_group_counts

// Runs after a sort. It renews the table from ids to local indices, and zeroes the counts for `list_update_groups`.
KERNEL void note_local_indices(ATOM_PARAMETERS, MOLECULE_PARAMETERS, GLOBAL uint* update_group_counts) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!control->rebuilding) return;
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (atom, atoms.count) molecules.local_indices[atoms.tags[atom].id] = atom;
    FOR_EACH_ITEM (shape, SHAPE_COUNT) update_group_counts[shape] = 0;
}

FUNCTION bool has_own_member(Atoms atoms, MoleculeBuffers molecules, GLOBAL const ConstraintGroup* constraint_group) {
    bool found = is_own(atoms, molecules, constraint_group->atoms[0]);
    for (int k = 1; !found && k < member_count(constraint_group->shape); ++k)
        found = is_own(atoms, molecules, constraint_group->atoms[k]);
    return found;
}

// Replaces the ids of a constraint group's atoms with their local indices.
FUNCTION ConstraintGroup with_local_indices(MoleculeBuffers molecules, ConstraintGroup constraint_group) {
    FOR_EACH_MEMBER (k, constraint_group.shape)
        constraint_group.atoms[k] = molecules.local_indices[constraint_group.atoms[k]];
    return constraint_group;
}

FUNCTION bool is_in_update_group(AtomClass atom_class) {
    return atom_class.role == ROLE_LONE || atom_class.role == ROLE_MEMBER;
}

enum { NO_SHAPE = -1 };

// The shape of the update group that `atom` stands for in the list, or NO_SHAPE if it stands for none. A constraint
// group is listed through its centre, by every rank that owns one of its members. `constraint_group_led_by` maps the id
// of a centre to the index of its constraint group, and any other id to NO_ATOM.
FUNCTION Shape shape_led_by(Atoms atoms, MoleculeBuffers molecules, GLOBAL const ConstraintGroup* constraint_groups,
                            GLOBAL const uint* constraint_group_led_by, uint atom) {
    if (class_of(atoms, atom).role == ROLE_LONE) return is_ghost(atoms, atom) ? (Shape)NO_SHAPE : (Shape)LONE_ATOM;
    const uint index = constraint_group_led_by[atoms.tags[atom].id];
    const bool leads =
        index != NO_ATOM && (!is_ghost(atoms, atom) || has_own_member(atoms, molecules, constraint_groups + index));
    return leads ? constraint_groups[index].shape : (Shape)NO_SHAPE;
}

// A group of threads takes LISTING_GROUP atoms at a time. It counts their update groups in local memory, and then
// reserves their entries in the list with one atomic addition for each shape.
enum { LISTING_GROUP = 256 };
typedef struct {
    uint counts[SHAPE_COUNT];
    uint firsts[SHAPE_COUNT];
    Shape shapes[LISTING_GROUP];
} Listing;

GROUP_KERNEL(LISTING_GROUP)
void list_update_groups(ATOM_PARAMETERS, MOLECULE_PARAMETERS, UPDATE_GROUP_PARAMETERS,
                        GLOBAL const ConstraintGroup* constraint_groups,
                        GLOBAL const uint* constraint_group_led_by WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!control->rebuilding) return;
    const MoleculeBuffers molecules = MOLECULES;
    LOCAL Listing* listing = (LOCAL Listing*)local_memory;

    for (uint first = group_index() * LISTING_GROUP; first < atoms.count; first += group_count() * LISTING_GROUP) {
        const uint count = min((uint)LISTING_GROUP, atoms.count - first);
        FOR_EACH_IN_GROUP (shape, SHAPE_COUNT) listing->counts[shape] = 0;
        sync_group();
        FOR_EACH_IN_GROUP (k, count) {
            const Shape shape = listing->shapes[k] =
                shape_led_by(atoms, molecules, constraint_groups, constraint_group_led_by, first + k);
            if (shape != NO_SHAPE) atomic_add(&listing->counts[shape], 1);
        }
        sync_group();
        FOR_EACH_IN_GROUP (shape, SHAPE_COUNT)
            listing->firsts[shape] =
                layout.starts[shape] + atomic_add(update_group_counts + shape, listing->counts[shape]);
        sync_group();
        FOR_EACH_IN_GROUP (k, count) {
            const Shape shape = listing->shapes[k];
            if (shape == NO_SHAPE) continue;
            GLOBAL ConstraintGroup* update_group = update_groups + atomic_add(&listing->firsts[shape], 1);
            if (shape == LONE_ATOM) {
                update_group->atoms[0] = first + k;
            } else {
                *update_group =
                    with_local_indices(molecules, constraint_groups[constraint_group_led_by[atoms.tags[first + k].id]]);
            }
        }
        sync_group();
    }
}

END_KERNELS
