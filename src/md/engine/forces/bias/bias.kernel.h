// Collective variables and their biases on the device, in three launches: the groups' moments, the variables, and the
// forces. physics/variables has the formulas.
#pragma once

#include "md/engine/core/indexed_atoms.kernel.h"
#include "md/physics/variables/variables.kernel.h"

BEGIN_KERNELS

#define BIAS_PARAMETERS                                                                                    \
    GLOBAL const VariableTable *table, GLOBAL const GroupMember *members, GLOBAL GroupGradient *gradients, \
        GLOBAL VariableState *state, uint parity

// Variables that no bias acts on are needed only at the steps that are sampled.
FUNCTION bool needs_variables(Atoms atoms, GLOBAL const VariableTable* table, uint parity) {
    const bool has_bias = table->bias_count + table->hill_dimensions > 0;
    return parity == MEASURING || (may_step(atoms) && (has_bias || atoms.step % table->sample_every == 0));
}

// A large group is cut into parts. Part k has the members from `part_starts[k]` to the next start.
GROUP_KERNEL(SUM_GROUP)
void sum_group_moments(ATOM_PARAMETERS, MOLECULE_PARAMETERS, GLOBAL const VariableTable* table,
                       GLOBAL const GroupMember* members, uint parity, GLOBAL const uint* part_starts,
                       GLOBAL GroupMoments* parts, uint part_count WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    const MoleculeBuffers molecules = MOLECULES;
    if (!needs_variables(atoms, table, parity)) return;
    FOR_EACH_PART(part, part_count) {
        GroupMoments sums = ALL_ZERO;
        FOR_EACH_IN_GROUP (k, part_starts[part + 1] - part_starts[part]) {
            const GroupMember member = members[part_starts[part] + k];
            add_to_moments(&sums, member, unwrapped_position(atoms, molecules.local_indices[member.id]));
        }
        STORE_GROUP_SUMS(sums, parts + part);
    }
    leave_together();
}

// One group of threads runs this. Group g of atoms has the parts from `first_parts[g]` to the next.
GROUP_KERNEL(SUM_GROUP)
void find_variables(ATOM_PARAMETERS, BIAS_PARAMETERS, GLOBAL const uint* first_parts, GLOBAL const GroupMoments* parts,
                    GLOBAL GroupMoments* moments, GLOBAL const double* hills, GLOBAL double* samples) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    const bool is_needed = needs_variables(atoms, table, parity);
    const uint width = NUMBERS_IN(GroupMoments);
    FOR_EACH_IN_GROUP (index, is_needed ? width * table->group_count : 0) {
        double sum = 0;
        for (uint part = first_parts[index / width]; part < first_parts[index / width + 1]; ++part)
            sum += ((GLOBAL const double*)(parts + part))[index % width];
        ((GLOBAL double*)moments)[index] = sum;
    }
    sync_group();
    if (!is_needed || !is_first_thread()) return;

    evaluate_variables(table, hills, system_params->box, atoms.step, moments, gradients, state, samples);
    if (parity != MEASURING && state->fault != IN_RANGE) report_blown(atoms, members[0].id);
}

// Stores the force on every atom. By id, `membership_starts` says where `memberships` lists an atom's places among the
// members.
GROUP_KERNEL(SUM_GROUP)
void find_bias_forces(ATOM_PARAMETERS, BIAS_PARAMETERS, GLOBAL const uint* membership_starts,
                      GLOBAL const uint* memberships, GLOBAL double* term_forces, GLOBAL TermSums* parts,
                      uint part_count WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    const Vectors results = {term_forces, atoms.count};
    FOR_EACH_PART(part, part_count) {
        TermSums sums = ALL_ZERO;
        FOR_EACH_IN_PART (atom, part, part_count, atoms.count) {
            const uint id = atoms.tags[atom].id;
            Vec3 total = vec3(0, 0, 0);
            for (uint k = membership_starts[id]; k < membership_starts[id + 1]; ++k) {
                const GroupMember member = members[memberships[k]];
                const Vec3 position = unwrapped_position(atoms, atom);
                const Vec3 force = bias_force_on(gradients, state, member, position);
                add_product(&sums.virial, lever_at(gradients + member.group, position), force);
                total = total + force;
            }
            store(results, atom, total);
            if (atom == 0) sums.energies[0] = state->reading[table->variable_count + READING_BIAS];
        }
        if (parity == MEASURING) STORE_GROUP_SUMS(sums, parts + part);
    }
    leave_together();
}

END_KERNELS
