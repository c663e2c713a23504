// A window on the atoms, in a GPU's local memory, for the bonded terms of one group of threads.
//
// Consecutive terms name the same few atoms again and again, and those have ids that lie close together. So the group
// fetches the positions of a range of ids once, which spares each term two waits for device memory. It also sums the
// forces on them in 32 bits, and adds each sum to the fixed-point forces once. Integers add up the same in any order,
// so the window changes no bit of the result.
#pragma once

#include "md/engine/core/indexed_atoms.kernel.h"

BEGIN_KERNELS

// Terms are sorted by the id of their first atom, in ranges of ID_RANGE. A window covers one such range, and a margin
// on either side.
enum { ID_RANGE = 256, WINDOW_MARGIN = 32, WINDOW_IDS = ID_RANGE + 2 * WINDOW_MARGIN };

// The threads that share a window.
enum { WINDOW_GROUP = 128 };

typedef struct {
    StoredVec3 position;  // as `position_in_box` gives it
    uint local_index;
    int counts[3];
} WindowAtom;

typedef struct {
    LOCAL WindowAtom* atoms;
    uint first_id;  // it may have wrapped round below zero
    uint id_count;
} AtomWindow;

FUNCTION AtomWindow no_window() {
    const AtomWindow window = ALL_ZERO;
    return window;
}

FUNCTION bool is_in_window(AtomWindow window, uint id) {
    return id - window.first_id < window.id_count;
}

FUNCTION LOCAL WindowAtom* window_atom(AtomWindow window, uint id) {
    return window.atoms + (id - window.first_id);
}

// Adds `count` to a sum in the window, and returns what that could not take: nothing, unless it has overflowed.
FUNCTION int64 add_what_fits(LOCAL int* sum, int64 count) {
    const int before = (int)atomic_add((LOCAL uint*)sum, (uint)count);
    const int after = (int)((uint)before + (uint)count);
    return count - ((int64)after - before);
}

// Like `add_fixed_point_force`, by way of the window if that has the atom.
FUNCTION void add_through(AtomWindow window, Atoms atoms, FixedPointForces fixed_point, uint id, uint atom,
                          Vec3 force) {
    if (!is_in_window(window, id) || !fits_fixed_point(fixed_point, force)) {
        add_fixed_point_force(atoms, fixed_point, atom, force);
        return;
    }
    const Vec3 counts = fast_divide(1, fixed_point.unit) * force;
    LOCAL int* sums = window_atom(window, id)->counts;
    const int64 rests[3] = {add_what_fits(sums, (int64)rint(counts.x)), add_what_fits(sums + 1, (int64)rint(counts.y)),
                            add_what_fits(sums + 2, (int64)rint(counts.z))};
    if ((rests[0] | rests[1] | rests[2]) == 0) return;
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) atomic_add_64(fixed_point_sum(atoms, fixed_point, atom, axis), rests[axis]);
}

END_KERNELS
