// A group adds up its tile's share of core/fixed_point_forces.kernel.h in local memory, in 32 bits, and hands it in at
// the end.
//
// Defines: HALF_LISTS, as in TilePlan.
#pragma once

#include "md/engine/core/fixed_point_forces.kernel.h"
#include "md/engine/forces/pair/halo_buffer.gpu.h"
#include "md/engine/neighbour/cluster_list/i_clusters.kernel.h"

typedef struct {
    real of[3];
} JForce;

// The two bounds are on the size of a push, which is that of its largest component.
typedef struct {
    FixedPointForces fixed_point;
    LOCAL int* counts;      // three for each slot
    LOCAL int* tickets;     // in place of those of the first slot, which is padding
    real per_force;         // 1 / unit
    real least;             // a push under this rounds to nothing, or an earlier pass has had it
    real most_local;        // every bunch of the tile can add this much to one count
    GLOBAL uint* has_more;  // a measurement sets this if it has met what no tally fits; a step has none
} SharedForceBuffer;

// Of 16 bytes, that the counts take at the start of local memory.
FUNCTION uint force_buffer_words(Grid grid) {
    return HALF_LISTS ? grid.halo_capacity * 3 / 4 : 0;
}

// It is ready after the next barrier.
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

FUNCTION void add_large_j_force(Atoms atoms, SharedForceBuffer force_buffer, uint atom, JForce j_force) {
    const Vec3 force = vec3(j_force.of[0], j_force.of[1], j_force.of[2]);
    if (force_buffer.has_more && !fits_fixed_point(force_buffer.fixed_point, force)) {
        *force_buffer.has_more = 1;
    } else {
        add_fixed_point_force(atoms, force_buffer.fixed_point, atom, force);
    }
}

// A push that is not a number may be lost. The force on the other atom tells of it.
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

// Every thread of the group must call this.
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

// Ends a pass of a measurement.
KERNEL void collect_j_forces(ATOM_PARAMETERS, FIXED_POINT_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const FixedPointForces fixed_point = FIXED_POINT_FORCES;
    FOR_EACH_ITEM (atom, atoms.count) {
        leave_pair_force(atoms, atom,
                         load(atoms.spare_velocities, atom) + fixed_point_force_on(atoms, fixed_point, atom));
        clear_fixed_point_force(atoms, fixed_point, atom);
    }
}
