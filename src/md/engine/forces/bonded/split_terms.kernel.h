// The bonded terms under domain decomposition. A term is worked out by the rank that owns its first atom, and its
// forces on ghosts return to their owners with the pair forces.
#pragma once

#include "md/engine/forces/bonded/terms.kernel.h"
#include "md/engine/neighbour/sort.kernel.h"

BEGIN_KERNELS

// At a rebuild, flags this rank's terms, and the rows of slots of the atoms that they act on.
KERNEL void select_terms(ATOM_PARAMETERS, MOLECULE_PARAMETERS, GLOBAL const Term* terms, GLOBAL const Member* members,
                         GLOBAL const uint* member_rows, uint term_count, GLOBAL uint* term_flags,
                         GLOBAL uint* row_flags) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    if (!control->rebuilding) return;
    FOR_EACH_ITEM (term, term_count) {
        const uint first = terms[term].first_member;
        if (!is_own(atoms, molecules, members[first].id)) continue;
        term_flags[term] = 1;
        for (uint member = first; member < first + members_in_term(terms[term].kind); ++member) {
            require_atom(atoms, molecules, members[member].id, GHOST_IN_USE);
            row_flags[member_rows[member]] = 1;
        }
    }
}

#define ROW_PARAMETERS                                                                                          \
    GLOBAL StoredVec3 *slots, GLOBAL const uint *slot_starts, GLOBAL const uint *row_ids, SELECTION_PARAMETERS, \
        uint row_count

// What one atom of one term adds to a step of dhfr on Zen 5, in listed pairs.
enum { MEMBER_WORK = 30 };

// Zeroes the slots of the selected rows, since those of other ranks' terms are never written. It also adds the work of
// the terms on this rank's own atoms to their tiles.
KERNEL void prepare_rows(ATOM_PARAMETERS, MOLECULE_PARAMETERS, ROW_PARAMETERS, Grid grid,
                         GLOBAL const CellSlot* cell_slots, GLOBAL const SortEntry* sort_entries,
                         GLOBAL uint* tile_work) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    const uint count = selected_before[row_count];
    FOR_EACH_UNEVEN_ITEM (k, count) {
        GLOBAL const uint* starts = slot_starts + 2 * selected[k];
        for (uint slot = starts[0]; slot < starts[2]; ++slot) slots[slot] = pack(vec3(0, 0, 0));

        const uint id = row_ids[selected[k]];
        if (starts[0] == starts[1] || !is_own(atoms, molecules, id)) continue;
        const uint cell = cell_slots[sort_entries[local_indices[id]].old_index].cell;
        atomic_add(tile_work + cell / cells_in_tile(grid), MEMBER_WORK * (starts[1] - starts[0]));
    }
}

// Adds up each selected row, as `sum_slots` does, and adds the sum to `Atoms::forces`.
KERNEL void add_slots_to_forces(ATOM_PARAMETERS, MOLECULE_PARAMETERS, ROW_PARAMETERS, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    const MoleculeBuffers molecules = MOLECULES;
    const uint count = selected_before[row_count];
    FOR_EACH_UNEVEN_ITEM (k, count) {
        GLOBAL const uint* starts = slot_starts + 2 * selected[k];
        const uint end = starts[parity == MEASURING ? 2 : 1];
        if (starts[0] == end) continue;
        Vec3 force = vec3(0, 0, 0);
        for (uint slot = starts[0]; slot < end; ++slot) force = force + unpack(slots[slot]);
        const uint atom = molecules.local_indices[row_ids[selected[k]]];
        store(atoms.forces, atom, load(atoms.forces, atom) + force);
    }
}

END_KERNELS
