// Kernels for constraint groups and virtual sites whose atoms belong to several ranks under domain decomposition.
//
// Every rank that owns one of those atoms works out the whole group or site, and keeps the result for the atoms that it
// owns. For that, the ghosts among them, its partners, get their total forces and their velocities. Only one of the
// ranks counts the result in a measurement.
#pragma once

#include "md/engine/constraints/virtual_sites.kernel.h"
#include "md/engine/integrate/update_group_step.kernel.h"

BEGIN_KERNELS

// These two flag the groups and the sites that have an atom which this rank owns, and the partners in those. They
// follow `note_local_indices`, whose table they read.
KERNEL void select_groups(ATOM_PARAMETERS, MOLECULE_PARAMETERS, CONSTRAINT_GROUP_PARAMETERS, GLOBAL uint* flags) {
    if (!control->rebuilding) return;
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (index, constraint_group_count) {
        GLOBAL const ConstraintGroup* constraint_group = constraint_groups + index;
        if (!has_own_member(atoms, molecules, constraint_group)) continue;
        flags[index] = 1;
        for (int k = 0; k < member_count(constraint_group->shape); ++k)
            require_atom(atoms, molecules, constraint_group->atoms[k], GHOST_IN_USE | GHOST_PARTNER);
    }
}

// The id of the site itself for k = 0, and then those of its parents.
FUNCTION uint atom_of_site(SiteRule site, GLOBAL const SiteArm* arms, uint k) {
    return k == 0 ? site.id : k == 1 ? site.first_parent : arms[site.first_arm + k - 2].id;
}

KERNEL void select_sites(ATOM_PARAMETERS, MOLECULE_PARAMETERS, SITE_PARAMETERS, GLOBAL uint* flags) {
    if (!control->rebuilding) return;
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (index, site_count) {
        const SiteRule site = sites[index];
        bool has_own_atom = false;
        for (uint k = 0; k < site.arm_count + 2; ++k)
            has_own_atom |= is_own(atoms, molecules, atom_of_site(site, arms, k));
        if (!has_own_atom) continue;
        flags[index] = 1;
        for (uint k = 0; k < site.arm_count + 2; ++k)
            require_atom(atoms, molecules, atom_of_site(site, arms, k), GHOST_IN_USE | GHOST_PARTNER);
    }
}

END_KERNELS
