// The minimiser's arithmetic on arrays with a vector for each atom, by id. device_space.cpp is the host's side.
#pragma once

#include "md/engine/core/reduction.kernel.h"
#include "md/physics/constraints/constraints.kernel.h"
#include "md/physics/lattice.kernel.h"

BEGIN_KERNELS

KERNEL void combine_vectors(double a_factor, GLOBAL const StoredVec3* a, double b_factor, GLOBAL const StoredVec3* b,
                            uint count, GLOBAL StoredVec3* sum) {
    FOR_EACH_ITEM (id, count) sum[id] = pack(a_factor * unpack(a[id]) + b_factor * unpack(b[id]));
}

GROUP_KERNEL(SUM_GROUP)
void sum_products(GLOBAL const StoredVec3* a, GLOBAL const StoredVec3* b, uint count, GLOBAL double* parts,
                  uint part_count WITH_LOCAL_MEMORY) {
    FOR_EACH_PART(part, part_count) {
        double sum = 0;
        FOR_EACH_IN_PART (id, part, part_count, count) sum += dot(unpack(a[id]), unpack(b[id]));
        STORE_GROUP_SUMS(sum, parts + part);
    }
}

// Leaves in each of the `part_count` parts the largest squared length among every part_count-th vector.
KERNEL void find_longest(GLOBAL const StoredVec3* vectors, uint count, GLOBAL double* squares, uint part_count) {
    FOR_EACH_ITEM (part, part_count) {
        double square = 0;
        for (uint id = part; id < count; id += part_count)
            square = max(square, dot(unpack(vectors[id]), unpack(vectors[id])));
        squares[part] = square;
    }
}

// `moves` is 1 for an atom that moves, and 0 for a frozen atom or a virtual site.
KERNEL void drop_fixed_parts(GLOBAL const StoredVec3* vectors, GLOBAL const uchar* moves, int is_flat, uint count,
                             GLOBAL StoredVec3* allowed) {
    FOR_EACH_ITEM (id, count) {
        const Vec3 vector = moves[id] ? unpack(vectors[id]) : vec3(0, 0, 0);
        allowed[id] = pack(vec3(vector.x, vector.y, is_flat ? 0 : vector.z));
    }
}

#define UNIT_MASS_PARAMETERS                                                                                   \
    GLOBAL const ConstraintGroup *constraint_groups, uint group_total, GLOBAL const uchar *moves, Lattice box, \
        GLOBAL const StoredVec3 *positions

// A constraint group at `positions`, with a mass of 1 for each atom that moves.
FUNCTION Body body_of_unit_masses(ConstraintGroup group, GLOBAL const uchar* moves, Lattice box,
                                  GLOBAL const StoredVec3* positions) {
    Body body = ALL_ZERO;
    FOR_EACH_LINK (link, group.shape) body.lengths[link] = group.lengths[link];
    FOR_EACH_MEMBER (k, group.shape) {
        body.inverse_masses[k] = moves[group.atoms[k]];
        body.offsets.of[k] = nearest_image(box, unpack(positions[group.atoms[k]]) - unpack(positions[group.atoms[0]]));
    }
    return body;
}

// Takes from `vectors` the part that would change the length of a constraint.
KERNEL void project_onto_constraints(UNIT_MASS_PARAMETERS, GLOBAL StoredVec3* vectors) {
    FOR_EACH_ITEM (index, group_total) {
        const ConstraintGroup group = constraint_groups[index];
        const Body body = body_of_unit_masses(group, moves, box, positions);
        Members own = ALL_ZERO;
        FOR_EACH_MEMBER (k, group.shape) own.of[k] = unpack(vectors[group.atoms[k]]);
        project_velocities(group.shape, &body, &own);
        FOR_EACH_MEMBER (k, group.shape) vectors[group.atoms[k]] = pack(own.of[k]);
    }
}

// Moves `moved` onto the constraints by SHAKE, along the bonds as they lie at `positions`, and counts the groups for
// which that fails.
KERNEL void shake_onto_constraints(UNIT_MASS_PARAMETERS, GLOBAL StoredVec3* moved, GLOBAL uint* failures) {
    FOR_EACH_ITEM (index, group_total) {
        const ConstraintGroup group = constraint_groups[index];
        const Body body = body_of_unit_masses(group, moves, box, positions);
        Members own = ALL_ZERO;
        FOR_EACH_MEMBER (k, group.shape) own.of[k] = unpack(moved[group.atoms[k]]) - unpack(positions[group.atoms[k]]);
        if (!shake(group.shape, &body, &own)) atomic_add(failures, 1);
        FOR_EACH_MEMBER (k, group.shape) moved[group.atoms[k]] = pack(unpack(positions[group.atoms[k]]) + own.of[k]);
    }
}

END_KERNELS
