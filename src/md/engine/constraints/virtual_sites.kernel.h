// The kernels for virtual sites. Before a step, the force on each site is spread onto its parent atoms; after the
// step, the site is constructed from their new positions. The formulas are in
// physics/constraints/virtual_site.kernel.h.
#pragma once

#include "md/engine/core/indexed_atoms.kernel.h"
#include "md/engine/core/selection.kernel.h"
#include "md/physics/constraints/virtual_site.kernel.h"

BEGIN_KERNELS

// How one site is constructed. Sites and parents are named by id.
typedef struct {
    SitePlace place;
    uint id;
    uint first_parent;  // the atom from which the arms to the others are measured
    uint first_arm;     // where those others start in the array of SiteArm
    uint arm_count;
} SiteRule;

typedef struct {
    ParentWeights weights;
    uint id;
} SiteArm;

// One parent of one site. The array of these is sorted by `id`, so the entries of an atom with several sites are
// adjacent.
typedef struct {
    ParentWeights weights;
    uint id;    // of the parent atom
    uint site;  // the index of the SiteRule
} SiteParent;

#define SITE_PARAMETERS GLOBAL const SiteRule *sites, uint site_count, GLOBAL const SiteArm *arms

// The frame of a site, whose first parent is at `first`.
FUNCTION SiteFrame frame_of(Atoms atoms, MoleculeBuffers molecules, GLOBAL const SiteArm* arms, SiteRule site,
                            Vec3 first) {
    // Most sites have two arms. Those are fetched together, so that a GPU waits for memory only half as often.
    SiteFrame frame = ALL_ZERO;
    for (uint k = 0; k < site.arm_count; k += 2) {
        const SiteArm one = arms[site.first_arm + k];
        const SiteArm other = arms[site.first_arm + min(k + 1, site.arm_count - 1)];
        const Vec3 at_one = position_in_box(atoms, molecules.local_indices[one.id]);
        const Vec3 at_other = position_in_box(atoms, molecules.local_indices[other.id]);
        add_parent(&frame, one.weights, nearest_image(atoms.system_params->box, at_one - first));
        if (k + 1 < site.arm_count)
            add_parent(&frame, other.weights, nearest_image(atoms.system_params->box, at_other - first));
    }
    return frame;
}

FUNCTION Vec3 first_parent_of(Atoms atoms, MoleculeBuffers molecules, SiteRule site) {
    return position_in_box(atoms, molecules.local_indices[site.first_parent]);
}

// Adds each parent's share of the forces on its sites to its pair force. The thread of an atom's first SiteParent entry
// handles all of that atom's entries, so the sum needs no atomics and has a fixed order.
KERNEL void pass_site_forces(ATOM_PARAMETERS, MOLECULE_PARAMETERS, GLOBAL const SiteParent* site_parents,
                             uint parent_count, GLOBAL const SiteRule* sites, GLOBAL const SiteArm* arms,
                             TERM_FORCE_PARAMETERS, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    const MoleculeBuffers molecules = MOLECULES;
    const TermForces terms = TERM_FORCES;
    FOR_EACH_ITEM (first, parent_count) {
        const uint id = site_parents[first].id;
        if ((first > 0 && site_parents[first - 1].id == id) || !is_own(atoms, molecules, id)) continue;
        Vec3 force = load(atoms.forces, local_indices[id]);
        for (uint next = first; next < parent_count && site_parents[next].id == id; ++next) {
            const SiteRule site = sites[site_parents[next].site];
            const uint local_index = local_indices[site.id];
            const Vec3 on_site =
                with_external(atoms, *atoms.integrator, local_index, force_on(atoms, molecules, terms, local_index));
            SiteFrame frame = ALL_ZERO;  // which a weighted mean of the parents can do without
            if (site.place.across != 0 || has_axes(site.place))
                frame = frame_of(atoms, molecules, arms, site, first_parent_of(atoms, molecules, site));
            force = force + parents_share(site_parents[next].weights, forces_on_frame(site.place, frame, on_site));
        }
        store(atoms.forces, local_indices[id], force);
    }
}

// Corrects the virial for the spreading of the sites' forces. The force kernels count each such force at the site's
// position, but it acts at the parents'.
GROUP_KERNEL(SUM_GROUP)
void measure_sites(ATOM_PARAMETERS, MOLECULE_PARAMETERS, SITE_PARAMETERS, SELECTION_PARAMETERS, TERM_FORCE_PARAMETERS,
                   GLOBAL Symmetric* parts, uint part_count WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    const TermForces terms = TERM_FORCES;
    FOR_EACH_PART(part, part_count) {
        Symmetric virial = ALL_ZERO;
        FOR_EACH_IN_PART (k, part, part_count, SELECTED_BEFORE(site_count)) {
            const SiteRule site = sites[SELECTED_ITEM(k)];
            if (!is_own(atoms, molecules, site.id)) continue;
            const SiteFrame frame = frame_of(atoms, molecules, arms, site, first_parent_of(atoms, molecules, site));
            const Vec3 force = force_on(atoms, molecules, terms, local_indices[site.id]);
            const SiteFrame on_frame = forces_on_frame(site.place, frame, force);
            add_product(&virial, frame.b, on_frame.b);
            add_product(&virial, frame.c, on_frame.c);
            add_product(&virial, frame.origin - site_offset(site.place, frame), force);
        }
        STORE_GROUP_SUMS(virial, parts + part);
    }
}

// Constructs a site from its parents, and returns its position. Of the periodic images, it takes the one nearest to the
// site's position in `former`, so that the site's entry in `Atoms::images` stays valid.
FUNCTION Vec3 place_site(Atoms atoms, MoleculeBuffers molecules, GLOBAL const SiteArm* arms, SiteRule site,
                         Vectors former) {
    const Vec3 first = first_parent_of(atoms, molecules, site);
    const SiteFrame frame = frame_of(atoms, molecules, arms, site, first);
    const uint local_index = molecules.local_indices[site.id];
    const Vec3 before = load(former, local_index);
    const Vec3 wanted = first + site_offset(site.place, frame) - fold_offset(atoms, local_index);
    const Vec3 position = before + nearest_image(atoms.system_params->box, wanted - before);
    store(atoms.positions, local_index, position);
    return position;
}

// Constructs the sites after a step attempt on `parity`, if that took a step: the clock's two entries differ only then.
// A site that ends more than half the skin from its anchor makes the neighbour lists stale, like any atom.
KERNEL void carry_sites(ATOM_PARAMETERS, MOLECULE_PARAMETERS, SITE_PARAMETERS, uint parity) {
    if (control->step[0] == control->step[1]) return;
    const Atoms atoms = ATOMS_AT_PARITY(1 - parity);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (index, site_count) {
        if (!is_own(atoms, molecules, sites[index].id)) continue;
        // The clock has moved on, so the array for the next step's positions still holds the last step's.
        const Vec3 position = place_site(atoms, molecules, arms, sites[index], atoms.next_positions);
        clear_fixed_point_force(atoms, molecules.fixed_point, local_indices[sites[index].id]);
        if (has_strayed(atoms, position, load(molecules.anchors, local_indices[sites[index].id])))
            control->stale_step = atoms.step;
    }
}

// Constructs the sites after the atoms have been set or scaled, and before the neighbour lists are rebuilt.
KERNEL void place_sites(ATOM_PARAMETERS, MOLECULE_PARAMETERS, SITE_PARAMETERS) {
    if (!control->atoms_were_moved) return;
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (index, site_count) {
        if (is_own(atoms, molecules, sites[index].id))
            place_site(atoms, molecules, arms, sites[index], atoms.positions);
    }
}

END_KERNELS
