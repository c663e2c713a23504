// The kernel that ends a measurement of a molecular system, once all its forces are known.
#pragma once

#include "md/engine/core/selection.kernel.h"
#include "md/engine/integrate/update_group_step.kernel.h"

BEGIN_KERNELS

// Measures one constraint group, as `measure_atom` does a lone atom: it leaves each member's total force and on-step
// velocity, and adds to `totals`. A rank counts the external energy of the members that it owns,
// and the sums of the whole group only if it owns the centre.
FUNCTION void measure_members(Atoms atoms, MoleculeBuffers molecules, TermForces terms, IntegratorParams integrator,
                              GLOBAL const ConstraintGroup* constraint_group, UpdateGroupSums* totals) {
    const Shape shape = constraint_group->shape;
    const Gathered own = gather_update_group(shape, atoms, with_local_indices(molecules, *constraint_group));
    Members stored;
    Members forces;
    FOR_EACH_MEMBER (k, shape) {
        stored.of[k] = load(atoms.velocities, own.local_indices[k]);
        forces.of[k] = force_on(atoms, molecules, terms, own.local_indices[k]);
    }

    // The code of the external forces is long, and with a copy for each member this kernel would take seconds to
    // compile.
    for (int k = 0; integrator.has_external_forces && k < member_count(shape); ++k) {
        const uint atom = molecules.local_indices[constraint_group->atoms[k]];
        Sums external = ALL_ZERO;
        forces.of[k] = measure_external(atoms, integrator, atom, forces.of[k], &external);
        if (is_ghost(atoms, atom)) continue;
        totals->doubled.of[SUM_WALLS] += external.of[SUM_WALLS];
        totals->doubled.of[SUM_FIELDS] += external.of[SUM_FIELDS];
    }
    const Members velocities =
        constraint_group_velocities_on_step(shape, integrator, atoms.is_at_half_step, &own.body, &stored, &forces);
    FOR_EACH_MEMBER (k, shape) leave_measured(atoms, own.local_indices[k], forces.of[k], velocities.of[k]);

    if (is_ghost(atoms, own.local_indices[0])) return;
    add_group_sums(totals, measure_constraint_group(shape, &own.body, &velocities, &forces));
}

// Ends a measurement, with the kinetic energy and the other sums that need the total forces: first over the constraint
// groups, then over the lone atoms and virtual sites.
GROUP_KERNEL(SUM_GROUP)
void measure_update_groups(ATOM_PARAMETERS, MOLECULE_PARAMETERS, CONSTRAINT_GROUP_PARAMETERS, SELECTION_PARAMETERS,
                           TERM_FORCE_PARAMETERS, GLOBAL UpdateGroupSums* parts, uint part_count WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    const TermForces terms = TERM_FORCES;
    FOR_EACH_PART(part, part_count) {
        UpdateGroupSums totals = ALL_ZERO;
        FOR_EACH_IN_PART (k, part, part_count, SELECTED_BEFORE(constraint_group_count))
            measure_members(atoms, molecules, terms, *atoms.integrator, constraint_groups + SELECTED_ITEM(k), &totals);
        FOR_EACH_IN_PART (atom, part, part_count, atoms.count) {
            const uint role = class_of(atoms, atom).role;
            if (role == ROLE_MEMBER || role == ROLE_IN_NETWORK || is_ghost(atoms, atom)) continue;
            measure_atom(atoms, *atoms.integrator, atom, force_on(atoms, molecules, terms, atom), &totals.doubled);
            if (role == ROLE_SITE) leave_measured(atoms, atom, vec3(0, 0, 0), vec3(0, 0, 0));
        }
        STORE_GROUP_SUMS(totals, parts + part);
    }
}

END_KERNELS
