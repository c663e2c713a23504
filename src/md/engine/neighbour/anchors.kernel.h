// Cells and lists are made from the atoms' anchors, and hold while every atom is within the leash of its own. Any point
// that near would serve. One that lies ahead of the atom is approached before it is left, so the lists last longer.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// How far ahead the fastest atom's anchor is, in leashes. With 0, 0.4, 0.6 and 0.8, the lists of the Lennard-Jones melt
// last 12.0, 15.6, 16.0 and 15.9 steps, and those of dhfr 6.8, 8.2, 7.9 and 7.5.
#define LEAD_IN_HALF_SKINS 0.5

// For numbers from zero up, the bits have the same order.
typedef union {
    float speed_squared;
    uint bits;
} TopSpeed;

FUNCTION bool is_rebuild_due(Atoms atoms) {
    GLOBAL const StepControl* control = atoms.control;
    return control->stale_step <= atoms.step && control->blown_atom == NO_ATOM && !has_overflowed(control);
}

// Opens a rebuild. Several ranks would have to agree on the result, so their sorts count as repeats, and have no lead.
KERNEL void find_top_speed(ATOM_PARAMETERS) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!is_rebuild_due(atoms) || control->is_wrapped) return;
    uint top = 0;
    FOR_EACH_ITEM (atom, atoms.count) {
        const Vec3 velocity = load(atoms.velocities, atom);
        const TopSpeed own = {(float)dot(velocity, velocity)};
        top = max(top, own.bits);
    }
    if (top > control->top_speed) atomic_max(&control->top_speed, top);
}

FUNCTION float lead_time_for(GLOBAL const StepControl* control, double half_skin) {
    TopSpeed top = {0};
    top.bits = control->top_speed;
    return top.speed_squared > 0 ? (float)(LEAD_IN_HALF_SKINS * half_skin / sqrt((double)top.speed_squared)) : 0;
}

// A product of two floats is exact in fp64, so every kernel gets the same bits, whether it fuses it or not.
FUNCTION Vec3 anchor_for(Vec3 position, Vec3 velocity, float lead_time) {
    const Vec3 rounded = vec3((float)velocity.x, (float)velocity.y, (float)velocity.z);
    return lead_time > 0 ? position + (double)lead_time * rounded : position;
}

// The atoms as a search sees them.
FUNCTION Atoms at_anchors(Atoms atoms, GLOBAL double* anchors) {
    atoms.positions.numbers = anchors;
    return atoms;
}

END_KERNELS
