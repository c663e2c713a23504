// The program of the domain decomposition, which `domain_source` names, and its kernels that fit no other file.
#pragma once

#include "md/engine/decomposition/ghosts.kernel.h"
#include "md/engine/decomposition/migration.kernel.h"

BEGIN_KERNELS

// Turns the prefix sum of a Selection's flags into the list of its items.
KERNEL void list_selected(GLOBAL const StepControl* control, GLOBAL const uint* selected_before, uint item_count,
                          GLOBAL uint* selected) {
    if (!control->rebuilding) return;
    FOR_EACH_ITEM (item, item_count) {
        if (selected_before[item + 1] != selected_before[item]) selected[selected_before[item]] = item;
    }
}

// How many steps' worth of its present velocity an atom is taken to move in the next step. The excess allows for the
// kick that is still to come.
#define FORESEEN_STEPS 1.2

// Makes the lists stale after the coming step if that is likely to take an atom more than half the skin from its
// anchor. The ranks can so agree on the rebuild while they work on that step; see driver/lockstep_loop.cpp.
KERNEL void foresee_stale_lists(ATOM_PARAMETERS, GLOBAL double* anchors) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!may_step(atoms)) return;
    const Vectors anchor_vectors = {anchors, atoms.count};
    const double time = FORESEEN_STEPS * atoms.integrator->dt;
    bool strays = false;
    FOR_EACH_ITEM (atom, atoms.count) {
        if (is_ghost(atoms, atom)) continue;
        strays |= has_strayed(atoms, load(atoms.positions, atom) + time * load(atoms.velocities, atom),
                              load(anchor_vectors, atom));
    }
    if (strays) end_lists(atoms);
}

// These two stand in for the integrator that is fused into the pair kernel on one rank, once the pair forces on the
// ghosts have returned. The first is a step attempt of parity 0.
KERNEL void step_own_atoms(ATOM_PARAMETERS, GLOBAL double* anchors) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    if (!begin_step(atoms, 0)) return;
    const Vectors anchor_vectors = {anchors, atoms.count};
    const IntegratorParams integrator = *atoms.integrator;
    FOR_EACH_ITEM (atom, atoms.count) {
        if (is_ghost(atoms, atom)) continue;
        const Vec3 force = with_external(atoms, integrator, atom, load(atoms.forces, atom));
        if (has_strayed(atoms, step_under(atoms, integrator, atom, force), load(anchor_vectors, atom)))
            end_lists(atoms);
    }
}

GROUP_KERNEL(SUM_GROUP)
void measure_own_atoms(ATOM_PARAMETERS, GLOBAL Sums* parts, uint part_count WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    FOR_EACH_PART(part, part_count) {
        Sums sums = ALL_ZERO;
        FOR_EACH_IN_PART (atom, part, part_count, atoms.count) {
            if (!is_ghost(atoms, atom)) measure_atom(atoms, *atoms.integrator, atom, load(atoms.forces, atom), &sums);
        }
        STORE_GROUP_SUMS(sums, parts + part);
    }
}

END_KERNELS
