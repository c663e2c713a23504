// The bonded terms under domain decomposition. A term is worked out by the rank that owns its first atom, and its
// forces on ghosts return to their owners with the pair forces.
#pragma once

#include "md/engine/forces/bonded/terms.kernel.h"
#include "md/engine/neighbour/grid.kernel.h"

BEGIN_KERNELS

// At a rebuild, flags this rank's terms, and the atoms that they act on.
KERNEL void select_terms(ATOM_PARAMETERS, MOLECULE_PARAMETERS, GLOBAL const Term* terms, GLOBAL const Member* members,
                         uint term_count, GLOBAL uint* term_flags, GLOBAL uint* atom_flags) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    if (!control->rebuilding) return;
    FOR_EACH_ITEM (term, term_count) {
        GLOBAL const Member* own = members + terms[term].first_member;
        if (!is_own(atoms, molecules, own->id)) continue;
        term_flags[term] = 1;
        const int count = terms[term].kind == TERM_MAP ? 8 : chain_length(terms[term].kind);
        for (int k = 0; k < count; ++k) {
            require_atom(atoms, molecules, own[k].id, GHOST_IN_USE);
            atom_flags[own[k].id] = 1;
        }
    }
}

// Zeroes the slots of the selected atoms, since those of other ranks' terms are never written.
KERNEL void clear_slots(GLOBAL StoredVec3* slots, GLOBAL const uint* slot_starts, SELECTION_PARAMETERS, uint id_count) {
    const uint count = selected_before[id_count];
    FOR_EACH_UNEVEN_ITEM (k, count) {
        const uint end = slot_starts[2 * selected[k] + 2];
        for (uint slot = slot_starts[2 * selected[k]]; slot < end; ++slot) slots[slot] = pack(vec3(0, 0, 0));
    }
}

// Adds up the slots of each selected atom, as `sum_slots` does, and adds the sum to `Atoms::forces`.
KERNEL void add_slots_to_forces(ATOM_PARAMETERS, MOLECULE_PARAMETERS, GLOBAL const StoredVec3* slots,
                                GLOBAL const uint* slot_starts, SELECTION_PARAMETERS, uint id_count, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    const MoleculeBuffers molecules = MOLECULES;
    const uint count = selected_before[id_count];
    FOR_EACH_UNEVEN_ITEM (k, count) {
        const uint id = selected[k];
        const uint end = slot_starts[2 * id + (parity == MEASURING ? 2 : 1)];
        if (slot_starts[2 * id] == end) continue;
        Vec3 force = vec3(0, 0, 0);
        for (uint slot = slot_starts[2 * id]; slot < end; ++slot) force = force + unpack(slots[slot]);
        const uint atom = molecules.local_indices[id];
        store(atoms.forces, atom, load(atoms.forces, atom) + force);
    }
}

// What one atom of one term adds to a step of dhfr on Zen 5, in listed pairs.
enum { MEMBER_WORK = 30 };

// Adds to each of this rank's tiles the work of the terms that act on its atoms.
KERNEL void weigh_terms(ATOM_PARAMETERS, Grid grid, GLOBAL const uint* cell_starts, GLOBAL const uint* slot_starts,
                        GLOBAL uint* tile_work) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_PART(tile, tile_count(grid)) {
        const uint first = cell_starts[tile * cells_in_tile(grid)];
        const uint count = cell_starts[(tile + 1) * cells_in_tile(grid)] - first;
        if (count == 0 || is_ghost(atoms, first)) continue;
        uint members = 0;
        FOR_EACH_IN_GROUP (k, count) {
            const uint id = atoms.tags[first + k].id;
            members += slot_starts[2 * id + 1] - slot_starts[2 * id];
        }
        atomic_add(tile_work + tile, MEMBER_WORK * members);
    }
}

END_KERNELS
