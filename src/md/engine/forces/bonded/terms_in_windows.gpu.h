// The bonded terms of a step with half lists on a GPU, through the windows of atom_window.kernel.h.
#pragma once

#include "md/engine/forces/bonded/terms.kernel.h"

// Opens the window on the range that has `id`. All threads of the group must call this, and later `close_atom_window`.
FUNCTION AtomWindow open_atom_window(Atoms atoms, MoleculeBuffers molecules, uint id, LOCAL WindowAtom* memory) {
    const AtomWindow window = {memory, id - id % ID_RANGE - WINDOW_MARGIN, WINDOW_IDS};

    // No term names an id beyond the last, or an atom that its rank lacks, so any atom may stand in for those. With no
    // branch between them, a thread's loads are under way together.
    UNROLLED
    for (uint first = 0; first < WINDOW_IDS; first += WINDOW_GROUP) {
        const uint place = min(first + (uint)thread_in_group(), (uint)WINDOW_IDS - 1);
        const uint wanted = min(window.first_id + place, atoms.system_params->id_count - 1);
        const uint atom = min(molecules.local_indices[wanted], atoms.count - 1);
        const WindowAtom staged = {pack(position_in_box(atoms, atom)), atom, {0, 0, 0}};
        if (first + thread_in_group() < WINDOW_IDS) memory[place] = staged;
    }
    sync_group();
    return window;
}

FUNCTION void close_atom_window(AtomWindow window, Atoms atoms, FixedPointForces fixed_point) {
    sync_group();
    FOR_EACH_IN_GROUP (place, window.id_count) {
        LOCAL const WindowAtom* own = window.atoms + place;
        if ((own->counts[0] | own->counts[1] | own->counts[2]) == 0) continue;
        UNROLLED
        for (int axis = 0; axis < 3; ++axis)
            atomic_add_64(fixed_point_sum(atoms, fixed_point, own->local_index, axis), (int64)own->counts[axis]);
    }
    leave_together();
}

// Does the work of `work_out_terms`. A group takes `terms_each` terms in a row.
BOUNDED_KERNEL(WINDOW_GROUP, 4)
void work_out_terms_in_windows(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_PARAMETERS, SELECTION_PARAMETERS,
                               uint term_count, uint terms_each, uint parity WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    const uint first = group_index() * terms_each;
    const uint end = min(first + terms_each, SELECTED_BEFORE(term_count));
    if (!may_step(atoms) || first >= end) return;
    const MoleculeBuffers molecules = MOLECULES;

    // The terms and their members make their way to the cache while the window opens. Nearly all have two members or
    // more.
    enum { LINE_BYTES = 128, TERMS_IN_LINE = LINE_BYTES / sizeof(Term), MEMBERS_IN_LINE = LINE_BYTES / sizeof(Member) };
    FOR_EACH_IN_GROUP (line, (end - first) / TERMS_IN_LINE)
        prefetch_line(terms + SELECTED_ITEM(first + line * TERMS_IN_LINE));
    GLOBAL const Member* first_member = members + terms[SELECTED_ITEM(first)].first_member;
    FOR_EACH_IN_GROUP (line, 2 * (end - first) / MEMBERS_IN_LINE) prefetch_line(first_member + line * MEMBERS_IN_LINE);

    const AtomWindow window = open_atom_window(atoms, molecules, first_member->id, (LOCAL WindowAtom*)local_memory);
    TermSums unused;
    FOR_EACH_IN_GROUP (k, end - first)
        work_out_term(atoms, molecules, TERM_ARGUMENTS, nearest_images(), window, SELECTED_ITEM(first + k), false,
                      &unused);
    close_atom_window(window, atoms, molecules.fixed_point);
}
