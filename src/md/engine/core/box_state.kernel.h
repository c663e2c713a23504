// The box, which the device owns, so that a barostat can scale it with no word from the host. DeviceBox, in
// neighbour/device_box.hpp, is the host's side.
//
// The cells scale with the box, so one plan of cells serves until `suits_plan` says otherwise. A search measures the
// gaps between cells with the widths that were planned. If the box has since shrunk by a fraction f, the search is only
// sure to find the pairs within (1 - f) times the list radius. The skin is then thinner by f times the list radius.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

typedef struct {
    StoredVec3 vectors[3];
    StoredVec3 since_start;  // the scaling along x, y and z since step 0
    StoredVec3 since_plan;   // and since the plan of cells was made
} BoxShape;

// What a scaling of the box does to the neighbour lists.
enum {
    SCALE_FOR_GOOD,  // makes them stale
    SCALE_ON_TRIAL,  // leaves them to the updater, which must check that they still hold (`holds_on_trial`)
    SCALE_BACK,      // keeps them: the box gets the very bits that it had before the trial, when they were made
};

typedef struct {
    BoxShape shape;
    BoxShape before_trial;  // set by the updater that asks for a SCALE_ON_TRIAL
    StoredVec3 scaling;     // the factors that an updater asks for; 1 once `renew_box` has applied them
    int scaling_kind;       // of that scaling, or else of the last one under the present plan

    StoredVec3 planned_torus[3];  // zero with no cells
    double planned_half_skin;
    double planned_list_radius;

    int periodic[3];
    int is_folded;
    int has_cells;
    int has_lists;  // without neighbour lists, kernels get an infinite half skin
} BoxState;

FUNCTION bool is_being_scaled(GLOBAL const BoxState* box) {
    return box->scaling.x != 1 || box->scaling.y != 1 || box->scaling.z != 1;
}

// How far an atom may move from its anchor if the lists are made in a box of this shape, allowing for its shrinkage
// since the plan. It is zero if there are no cells.
FUNCTION double half_skin_in(GLOBAL const BoxState* box, BoxShape shape) {
    const double shrinkage = 1 - min(min(1.0, shape.since_plan.x), min(shape.since_plan.y, shape.since_plan.z));
    return box->planned_half_skin - shrinkage * box->planned_list_radius / 2;
}

// Whether the lists from before a SCALE_ON_TRIAL still have all pairs of an atom that now lies at `position`. The test
// is made in the former box, where the anchors are. A pair that is now within the cutoff may have been as far apart as
// the cutoff divided by the least factor, and each of its atoms gives up half of that difference from its half skin.
FUNCTION bool holds_on_trial(GLOBAL const BoxState* box, Vec3 position, Vec3 anchor) {
    const Vec3 before = unpack(box->before_trial.since_plan);
    const Vec3 now = unpack(box->shape.since_plan);
    const Vec3 back = vec3(before.x / now.x, before.y / now.y, before.z / now.z);
    const double stretch = max(1.0, max(back.x, max(back.y, back.z))) - 1;
    const double half_skin = half_skin_in(box, box->before_trial) - stretch * box->planned_list_radius / 2;
    const Vec3 offset = scaled_by(position, back) - anchor;
    return half_skin > 0 && dot(offset, offset) <= half_skin * half_skin;
}

// False once the box has shrunk or grown too much for the plan. PME's mesh gets coarser as the box grows: after 3% of
// growth, its error is a sixth larger.
FUNCTION bool suits_plan(GLOBAL const BoxState* box) {
    const Vec3 factors = unpack(box->shape.since_plan);
    const bool has_grown = max(factors.x, max(factors.y, factors.z)) > 1.03;
    return !has_grown && (!box->has_cells || half_skin_in(box, box->shape) >= 0.7 * box->planned_half_skin);
}

// The lattice of three vectors, each scaled by `factors`. An axis whose element of `kept` is 0 is left out of nearest
// images.
FUNCTION Lattice scaled_lattice(GLOBAL const StoredVec3* vectors, Vec3 factors, Vec3 kept) {
    const Vec3 a = scaled_by(unpack(vectors[0]), factors);
    const Vec3 b = scaled_by(unpack(vectors[1]), factors);
    const Vec3 c = scaled_by(unpack(vectors[2]), factors);
    const double volume = dot(a, cross(b, c));
    const Vec3 weights = (volume != 0 ? 1 / volume : 0) * kept;
    const Lattice lattice = {pack(a),
                             pack(b),
                             pack(c),
                             pack(weights.x * cross(b, c)),
                             pack(weights.y * cross(c, a)),
                             pack(weights.z * cross(a, b))};
    return lattice;
}

// What to add to a vector so that the pending scaling gives it back as it is.
FUNCTION Vec3 against_scaling(GLOBAL const BoxState* box, Vec3 vector) {
    return scaled_by(vector, vec3(1 / box->scaling.x - 1, 1 / box->scaling.y - 1, 1 / box->scaling.z - 1));
}

END_KERNELS
