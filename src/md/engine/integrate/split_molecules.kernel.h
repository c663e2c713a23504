// Kernels for molecules whose atoms belong to several ranks under domain decomposition.
//
// Every rank that owns an atom of a bonded term, a constraint group or a virtual site computes the whole of it, and
// keeps the result for the atoms that it owns. All these ranks get the same bits, since ghosts are exact copies. Only
// one of the ranks counts the result in a measurement.
#pragma once

#include "md/engine/core/indexed_atoms.kernel.h"

BEGIN_KERNELS

// Checks that this rank has every bonded partner of its own atoms, at least as a ghost. If one is missing, the steps
// wait until the host has widened the ghost layer. An atom's partners are the atoms that share a bonded term, a
// constraint group or a virtual site with it, and under PME those excluded from it. Their ids are in `partner_ids`,
// from `partner_starts[id]` on. This kernel runs after `note_local_indices`, whose table of local indices it reads.
KERNEL void look_for_bonded_partners(ATOM_PARAMETERS, MOLECULE_PARAMETERS, GLOBAL const uint* partner_starts,
                                     GLOBAL const uint* partner_ids) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    FOR_EACH_ITEM (atom, atoms.count) {
        const uint id = atoms.tags[atom].id;
        for (uint k = partner_starts[id]; !is_ghost(atoms, atom) && k < partner_starts[id + 1]; ++k) {
            if (!is_here(atoms, molecules, partner_ids[k])) report_overflow(atoms, &control->ghosts_wanted, 1);
        }
    }
}

END_KERNELS
