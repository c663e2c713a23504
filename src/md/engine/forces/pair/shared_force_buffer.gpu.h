// The shared force buffer, in which a group sums the j-forces of its tile.
//
// A half list has each pair once, so the kernel must also add the force on the listed neighbour: the j-force. Many
// threads add to the same atom, and they do so in fixed point so that the order does not change the result. The group
// keeps a 32-bit sum for each slot and axis in local memory, and at the end adds these to the 64-bit sums in device
// memory that core/fixed_point_forces.kernel.h describes.
//
// Defines: HALF_LISTS, which is TilePlan::has_half_lists. Full lists have no j-forces, and the buffer is then empty.
#pragma once

#include "md/engine/core/fixed_point_forces.kernel.h"
#include "md/engine/forces/pair/halo_buffer.gpu.h"
#include "md/engine/neighbour/cluster_list/i_clusters.kernel.h"

typedef struct {
    real of[3];
} JForce;

// `least` and `most_local` bound the size of a j-force, meaning the magnitude of its largest component. A j-force under
// `least` is skipped: it rounds to zero, or an earlier pass of the measurement has added it. A j-force of `most_local`
// or more might overflow 32 bits, and goes straight to the sums in device memory.
typedef struct {
    FixedPointForces fixed_point;
    LOCAL int* counts;      // the fixed-point sums: x, y and z for each slot
    LOCAL int* tickets;     // the counter for take_ticket(); it takes the sums of slot 0, which is padding
    real per_force;         // 1 / fixed_point.unit
    real least;             // the smallest j-force that this pass adds
    real most_local;        // every i-cluster of the tile can add this much to one sum without overflow
    GLOBAL uint* has_more;  // set if a j-force needs another pass with a coarser unit; null in a step
} SharedForceBuffer;

// The size of `counts` in words of 16 bytes. The counts lie at the start of local memory, before the halo buffer.
FUNCTION uint force_buffer_words(Grid grid) {
    return HALF_LISTS ? grid.halo_capacity * 3 / 4 : 0;
}

// Lays out the buffer in `memory` and zeroes it. The buffer is ready for use after the group's next barrier.
FUNCTION SharedForceBuffer open_force_buffer(FixedPointForces fixed_point, Grid grid, Tile tile, bool is_first_pass,
                                             GLOBAL uint* has_more, LOCAL uint4* memory) {
    const real unit = (real)fixed_point.unit;
    const SharedForceBuffer force_buffer = {
        fixed_point,
        (LOCAL int*)memory,
        (LOCAL int*)memory,
        1 / unit,
        is_first_pass ? unit / 2 : unit * (1 << (MOST_FIXED_POINT_BITS - COARSER_BITS)),
        unit * (real)(0x7FFF0000 / (i_cluster_count(tile) + 1)),
        has_more};
    const uint4 zeros = {0, 0, 0, 0};
    FOR_EACH_IN_GROUP (word, force_buffer_words(grid)) memory[word] = zeros;
    return force_buffer;
}

// Adds a j-force that is too large for 32 bits to the 64-bit sums. If it is too large for those too, a measurement asks
// for another pass, and a step reports a blow-up.
FUNCTION void add_large_j_force(Atoms atoms, SharedForceBuffer force_buffer, uint atom, JForce j_force) {
    const Vec3 force = vec3(j_force.of[0], j_force.of[1], j_force.of[2]);
    if (force_buffer.has_more && !fits_fixed_point(force_buffer.fixed_point, force)) {
        *force_buffer.has_more = 1;
    } else {
        add_fixed_point_force(atoms, force_buffer.fixed_point, atom, force);
    }
}

// Adds a j-force to the atom in `slot`. A j-force that is NaN may be dropped here. The fault still shows, since the
// force on the pair's other atom is summed in floating point.
FUNCTION void add_j_force(Atoms atoms, SharedForceBuffer force_buffer, HaloBuffer halo_buffer, uint slot,
                          JForce j_force) {
    if (!HALF_LISTS) return;
    const real size = fmax(fabs(j_force.of[0]), fmax(fabs(j_force.of[1]), fabs(j_force.of[2])));
    if ((size >= force_buffer.least) & (size < force_buffer.most_local)) {
        UNROLLED
        for (int axis = 0; axis < 3; ++axis)
            atomic_add(force_buffer.counts + 3 * slot + axis, (int)rint(force_buffer.per_force * j_force.of[axis]));
    } else if (size >= force_buffer.least) {
        add_large_j_force(atoms, force_buffer, atom_in(halo_buffer.entries[slot]), j_force);
    }
}

// Adds the buffer's sums to the 64-bit sums in device memory. Every thread of the group must call this.
FUNCTION void close_force_buffer(Atoms atoms, SharedForceBuffer force_buffer, HaloBuffer halo_buffer) {
    if (!HALF_LISTS) return;
    sync_group();
#pragma unroll 4
    for (uint slot = 1 + thread_in_group(); slot < halo_buffer.tile.halo_size; slot += group_size()) {
        const uint atom = atom_in(halo_buffer.entries[slot]);
        UNROLLED
        for (int axis = 0; axis < 3; ++axis) {
            const int64 count = force_buffer.counts[3 * slot + axis];
            if (count != 0) atomic_add_64(fixed_point_sum(atoms, force_buffer.fixed_point, atom, axis), count);
        }
    }
}

// Ends a pass of a measurement, or on several ranks the pair forces of a step: adds each atom's fixed-point sum to its
// pair force, and zeroes the sum.
KERNEL void collect_j_forces(ATOM_PARAMETERS, FIXED_POINT_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const FixedPointForces fixed_point = FIXED_POINT_FORCES;
    FOR_EACH_ITEM (atom, atoms.count) {
        leave_pair_force(atoms, atom, load(atoms.forces, atom) + fixed_point_force_on(atoms, fixed_point, atom));
        clear_fixed_point_force(atoms, fixed_point, atom);
    }
}
