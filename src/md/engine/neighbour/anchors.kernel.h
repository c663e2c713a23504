// Anchors are the reference positions of the Verlet lists. Cells and neighbour lists are made from the atoms' anchors,
// and the lists hold while every atom is within half the skin of its own anchor.
//
// The usual reference is the atom's position at the rebuild, but any point within half the skin of it would serve. Here
// the anchor lies ahead of the atom, at position + lead_time * velocity. The atom approaches such an anchor before it
// moves away, so the lists last longer.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// How far ahead of the fastest atom its anchor lies, in half skins. With 0, 0.4, 0.6 and 0.8, the lists of the
// Lennard-Jones melt last 12.0, 15.6, 16.0 and 15.9 steps, and those of dhfr 6.8, 8.2, 7.9 and 7.5.
#define LEAD_IN_HALF_SKINS 0.5

// Floats that are not negative have the same order as their bits, so an integer `atomic_max` finds the top speed.
typedef union {
    float speed_squared;
    uint bits;
} TopSpeed;

// Whether the lists are stale, and the host has no blow-up or overflow to deal with first.
FUNCTION bool is_rebuild_due(Atoms atoms) {
    GLOBAL const StepControl* control = atoms.control;
    return control->stale_step <= atoms.step && control->blown_atom == NO_ATOM && !has_overflowed(control);
}

// The first launch of a rebuild: leaves the largest squared speed in `StepControl::top_speed`.
//
// A sort that repeats an earlier one (`StepControl::is_wrapped`) skips this, and keeps the earlier lead time. Several
// ranks find the top speed and the cells before they migrate the atoms, so their sorts all count as repeats.
KERNEL void find_top_speed(ATOM_PARAMETERS) {
    await_earlier();
    let_next_start();
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!is_rebuild_due(atoms) || control->is_wrapped) return;
    uint top = 0;
    FOR_EACH_ITEM (atom, atoms.count) {
        const Vec3 velocity = load(atoms.velocities, atom);
        const TopSpeed own = {(float)dot(velocity, velocity)};
        if (!system_params->is_split || !is_ghost(atoms, atom)) top = max(top, own.bits);
    }
    if (top > control->top_speed) atomic_max(&control->top_speed, top);
}

// The time in which the fastest atom covers LEAD_IN_HALF_SKINS half skins, or zero if all atoms are at rest.
FUNCTION float lead_time_for(GLOBAL const StepControl* control, double half_skin) {
    TopSpeed top = {0};
    top.bits = control->top_speed;
    return top.speed_squared > 0 ? (float)(LEAD_IN_HALF_SKINS * half_skin / sqrt((double)top.speed_squared)) : 0;
}

// The velocity is rounded to fp32 because a product of two floats is exact in fp64. Every kernel then gets the same
// bits for an anchor, whether or not its compiler fuses the multiplication with the addition.
FUNCTION Vec3 anchor_for(Vec3 position, Vec3 velocity, float lead_time) {
    const Vec3 rounded = vec3((float)velocity.x, (float)velocity.y, (float)velocity.z);
    return lead_time > 0 ? position + (double)lead_time * rounded : position;
}

// The atoms as a neighbour search sees them: with their anchors in place of their positions.
FUNCTION Atoms at_anchors(Atoms atoms, GLOBAL double* anchors) {
    atoms.positions.numbers = anchors;
    return atoms;
}

END_KERNELS
