// Molecules that lie across the faces of domains.
//
// A term, a cluster or a site is worked out by every rank that owns one of its atoms, and each keeps the result for its
// own. They all get the same bits, since ghosts are exact copies. Only one of them counts it in a measurement.
#pragma once

#include "md/engine/core/indexed_atoms.kernel.h"

BEGIN_KERNELS

// Follows note_places. An atom's companions are those that share a term, a cluster or a site with it.
KERNEL void look_for_bonded_partners(ATOM_PARAMETERS, MOLECULE_PARAMETERS, GLOBAL const uint* companion_starts,
                                     GLOBAL const uint* companion_ids) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (atom, atoms.count) {
        const uint id = atoms.tags[atom].id;
        for (uint k = companion_starts[id]; !is_ghost(atoms, atom) && k < companion_starts[id + 1]; ++k) {
            if (!is_here(atoms, molecules, companion_ids[k])) report_overflow(atoms, &control->ghosts_wanted, 1);
        }
    }
}

// Puts each atom's whole force in place of its pair force, so that only that has to go to its ghosts.
KERNEL void merge_forces(ATOM_PARAMETERS, MOLECULE_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (atom, atoms.count) {
        store(atoms.spare_velocities, atom, force_on(atoms, molecules, atom));
        store(molecules.bonded_forces, atom, vec3(0, 0, 0));
        if (molecules.has_mesh) store(molecules.mesh_forces, atom, vec3(0, 0, 0));
    }
}

END_KERNELS
