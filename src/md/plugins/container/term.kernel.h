// The container's forces on the device.
#pragma once

#include "md/engine/core/totals.kernel.h"
#include "md/plugins/container/formula.kernel.h"

BEGIN_KERNELS

// Stores the force on every atom. In a measurement it also sums the energy in `parts`, without that of ghosts, which
// their own ranks count.
GROUP_KERNEL(SUM_GROUP)
void find_container_forces(ATOM_PARAMETERS, GLOBAL const Container* container, GLOBAL double* term_forces,
                           GLOBAL TermSums* parts, uint part_count, uint parity WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    const Vectors results = {term_forces, atoms.count};
    FOR_EACH_PART(part, part_count) {
        TermSums sums = ALL_ZERO;
        FOR_EACH_IN_PART (atom, part, part_count, atoms.count) {
            const Vec3 position = unwrapped_position(atoms, atom);
            const ContainerResult result = container_force(*container, position);
            const bool counts = class_of(atoms, atom).inverse_mass > 0 && !is_ghost(atoms, atom);
            store(results, atom, counts ? result.force : vec3(0, 0, 0));
            sums.energies[0] += counts ? result.energy : 0;
        }
        if (parity == MEASURING) STORE_GROUP_SUMS(sums, parts + part);
    }
    leave_together();
}

END_KERNELS
