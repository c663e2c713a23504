// EAM's work on single atoms, around its two passes over the pairs.
#pragma once

#include "md/engine/core/totals.kernel.h"
#include "md/plugins/eam/embedding.kernel.h"

BEGIN_KERNELS

// Before the first pass, if there are several elements.
KERNEL void note_elements(ATOM_PARAMETERS, GLOBAL const uint* element_of_type, GLOBAL EamAtom* payloads, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    FOR_EACH_ITEM (atom, atoms.count) payloads[atom].element = element_of_type[class_of(atoms, atom).type];
}

// Between the passes. A measurement's energies go into `parts` from the second on, since the pairs have the first.
GROUP_KERNEL(SUM_GROUP)
void embed_atoms(ATOM_PARAMETERS, GLOBAL const uint* element_of_type, EamEmbedding params, GLOBAL const double* table,
                 GLOBAL const double* densities, GLOBAL EamAtom* payloads, GLOBAL TermSums* parts, uint part_count,
                 uint parity WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    FOR_EACH_PART(part, part_count) {
        TermSums sums = ALL_ZERO;
        FOR_EACH_IN_PART (atom, part, part_count, atoms.count) {
            if (is_ghost(atoms, atom)) continue;
            const uint element = element_of_type[class_of(atoms, atom).type];
            const Embedded embedded = embed(params, table, element, densities[atom]);
            const EamAtom payload = {(double)element, embedded.slope};
            payloads[atom] = payload;
            sums.energies[0] += embedded.energy;
        }
        if (parity == MEASURING) STORE_GROUP_SUMS(sums, parts + 1 + part);
    }
    leave_together();
}

END_KERNELS
