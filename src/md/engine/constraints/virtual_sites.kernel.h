// The kernels for virtual sites. Before a step, the force on each site is spread onto its three parent atoms; after the
// step, the site is constructed from their new positions. The formulas are in
// physics/constraints/virtual_site.kernel.h.
#pragma once

#include "md/engine/core/indexed_atoms.kernel.h"
#include "md/physics/constraints/virtual_site.kernel.h"

BEGIN_KERNELS

// How one site is constructed. The site and its parents are named by id.
typedef struct {
    SiteWeights weights;
    uint id;
    uint parents[3];
} SiteRule;

// One parent of one site. The array of these is sorted by `id`, so the entries of an atom with several sites are
// adjacent.
typedef struct {
    uint id;      // of the parent atom
    uint site;    // the index of the SiteRule
    uint parent;  // 0, 1 or 2
} SiteParent;

#define SITE_PARAMETERS GLOBAL const SiteRule *sites, uint site_count

// The position of a site's first parent, `a`, and the vectors from there to the nearest images of the other two.
typedef struct {
    Vec3 a, b, c;
} Frame;

FUNCTION Frame frame_of(Atoms atoms, MoleculeBuffers molecules, SiteRule site) {
    const Vec3 a = position_in_box(atoms, molecules.local_indices[site.parents[0]]);
    const Frame frame = {a, way_to(atoms, a, molecules.local_indices[site.parents[1]]),
                         way_to(atoms, a, molecules.local_indices[site.parents[2]])};
    return frame;
}

// Adds each parent's share of the forces on its sites to its pair force. The thread of an atom's first SiteParent entry
// handles all of that atom's entries, so the sum needs no atomics and has a fixed order.
KERNEL void pass_site_forces(ATOM_PARAMETERS, MOLECULE_PARAMETERS, SITE_PARAMETERS, TERM_FORCE_PARAMETERS,
                             GLOBAL const SiteParent* site_parents, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    const MoleculeBuffers molecules = MOLECULES;
    const TermForces terms = TERM_FORCES;
    FOR_EACH_ITEM (first, 3 * site_count) {
        const uint id = site_parents[first].id;
        if ((first > 0 && site_parents[first - 1].id == id) || !is_own(atoms, molecules, id)) continue;
        Vec3 force = load(atoms.forces, local_indices[id]);
        for (uint next = first; next < 3 * site_count && site_parents[next].id == id; ++next) {
            const SiteRule site = sites[site_parents[next].site];
            const Frame frame = frame_of(atoms, molecules, site);
            const uint local_index = local_indices[site.id];
            const Vec3 on_site =
                with_external(atoms, *atoms.integrator, local_index, force_on(atoms, molecules, terms, local_index));
            force = force + parents_share(site.weights, frame.b, frame.c, on_site, site_parents[next].parent);
        }
        store(atoms.forces, local_indices[id], force);
    }
}

// Corrects the virial for the spreading of the sites' forces. The force kernels count each such force at the site's
// position, but it acts at the parents'.
GROUP_KERNEL(SUM_GROUP)
void measure_sites(ATOM_PARAMETERS, MOLECULE_PARAMETERS, SITE_PARAMETERS, TERM_FORCE_PARAMETERS,
                   GLOBAL Symmetric* parts, uint part_count WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    const TermForces terms = TERM_FORCES;
    FOR_EACH_PART(part, part_count) {
        Symmetric virial = ALL_ZERO;
        FOR_EACH_IN_PART (index, part, part_count, site_count) {
            const SiteRule site = sites[index];
            if (!is_own(atoms, molecules, site.id)) continue;
            const Frame frame = frame_of(atoms, molecules, site);
            const Vec3 force = force_on(atoms, molecules, terms, local_indices[site.id]);
            add_product(&virial, frame.b, parents_share(site.weights, frame.b, frame.c, force, 1));
            add_product(&virial, frame.c, parents_share(site.weights, frame.b, frame.c, force, 2));
            add_product(&virial, site_offset(site.weights, frame.b, frame.c), -1.0 * force);
        }
        STORE_GROUP_SUMS(virial, parts + part);
    }
}

// Constructs a site from its parents, and returns its position. Of the periodic images, it takes the one nearest to the
// site's position in `former`, so that the site's entry in `Atoms::images` stays valid.
FUNCTION Vec3 place_site(Atoms atoms, MoleculeBuffers molecules, SiteRule site, Vectors former) {
    const Frame frame = frame_of(atoms, molecules, site);
    const uint local_index = molecules.local_indices[site.id];
    const Vec3 before = load(former, local_index);
    const Vec3 wanted = frame.a + site_offset(site.weights, frame.b, frame.c) - fold_offset(atoms, local_index);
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
        const Vec3 position = place_site(atoms, molecules, sites[index], atoms.next_positions);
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
        if (is_own(atoms, molecules, sites[index].id)) place_site(atoms, molecules, sites[index], atoms.positions);
    }
}

END_KERNELS
