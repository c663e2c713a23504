// Virtual sites pass their forces to their parents before a step, and follow them after it.
#pragma once

#include "md/engine/core/indexed_atoms.kernel.h"
#include "md/physics/constraints/virtual_site.kernel.h"

BEGIN_KERNELS

typedef struct {
    SiteWeights weights;
    uint id;
    uint parents[3];
} SiteRule;

// One parent of one site. They are sorted by id.
typedef struct {
    uint id;
    uint site;
    uint parent;  // 0, 1 or 2
} SiteParent;

#define SITE_PARAMETERS GLOBAL const SiteRule *sites, uint site_count

// The first parent, and the others as seen from it.
typedef struct {
    Vec3 a, b, c;
} Frame;

FUNCTION Frame frame_of(Atoms atoms, MoleculeBuffers molecules, SiteRule site) {
    const Vec3 a = position_in_box(atoms, molecules.local_indices[site.parents[0]]);
    const Frame frame = {a, way_to(atoms, a, molecules.local_indices[site.parents[1]]),
                         way_to(atoms, a, molecules.local_indices[site.parents[2]])};
    return frame;
}

// The thread of an atom's first parentage takes them all, and adds to its pair force.
KERNEL void pass_site_forces(ATOM_PARAMETERS, MOLECULE_PARAMETERS, SITE_PARAMETERS,
                             GLOBAL const SiteParent* site_parents, IntegratorParams integrator, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (first, 3 * site_count) {
        const uint id = site_parents[first].id;
        if ((first > 0 && site_parents[first - 1].id == id) || !is_own(atoms, molecules, id)) continue;
        Vec3 force = load(atoms.spare_velocities, local_indices[id]);
        for (uint next = first; next < 3 * site_count && site_parents[next].id == id; ++next) {
            const SiteRule site = sites[site_parents[next].site];
            const Frame frame = frame_of(atoms, molecules, site);
            const uint place = local_indices[site.id];
            const Vec3 on_site = with_external(atoms, integrator, place, force_on(atoms, molecules, place));
            force = force + parents_share(site.weights, frame.b, frame.c, on_site, site_parents[next].parent);
        }
        store(atoms.spare_velocities, local_indices[id], force);
    }
}

// The virial so far has each site's force at the site. It belongs at the parents.
KERNEL void measure_sites(ATOM_PARAMETERS, MOLECULE_PARAMETERS, SITE_PARAMETERS, GLOBAL Totals* parts) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (part, PART_COUNT) {
        Symmetric virial = parts[part].virial;
        FOR_EACH_IN_PART (index, part, site_count) {
            const SiteRule site = sites[index];
            if (!is_own(atoms, molecules, site.id)) continue;
            const Frame frame = frame_of(atoms, molecules, site);
            const Vec3 force = force_on(atoms, molecules, local_indices[site.id]);
            add_product(&virial, frame.b, parents_share(site.weights, frame.b, frame.c, force, 1));
            add_product(&virial, frame.c, parents_share(site.weights, frame.b, frame.c, force, 2));
            add_product(&virial, site_offset(site.weights, frame.b, frame.c), -1.0 * force);
        }
        parts[part].virial = virial;
    }
}

// Puts a site where its parents now want it, by the shortest way from `former`, so that its image still holds.
FUNCTION Vec3 place_site(Atoms atoms, MoleculeBuffers molecules, SiteRule site, Vectors former) {
    const Frame frame = frame_of(atoms, molecules, site);
    const uint place = molecules.local_indices[site.id];
    const Vec3 before = load(former, place);
    const Vec3 wanted = frame.a + site_offset(site.weights, frame.b, frame.c) - fold_offset(atoms, place);
    const Vec3 position = before + nearest_image(atoms.system_params->box, wanted - before);
    store(atoms.positions, place, position);
    return position;
}

// After the launch that may have taken a step on `parity`.
KERNEL void carry_sites(ATOM_PARAMETERS, MOLECULE_PARAMETERS, SITE_PARAMETERS, uint parity) {
    if (control->step[0] == control->step[1]) return;
    const Atoms atoms = ATOMS_AT_PARITY(1 - parity);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (index, site_count) {
        if (!is_own(atoms, molecules, sites[index].id)) continue;
        const Vec3 position = place_site(atoms, molecules, sites[index], atoms.spare_positions);
        clear_fixed_point_force(atoms, molecules.fixed_point, local_indices[sites[index].id]);
        if (has_strayed(atoms, position, load(molecules.anchors, local_indices[sites[index].id])))
            control->stale_step = atoms.step;
    }
}

// After the host has moved the atoms, and before the rebuild.
KERNEL void place_sites(ATOM_PARAMETERS, MOLECULE_PARAMETERS, SITE_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (index, site_count) {
        if (is_own(atoms, molecules, sites[index].id)) place_site(atoms, molecules, sites[index], atoms.positions);
    }
}

END_KERNELS
