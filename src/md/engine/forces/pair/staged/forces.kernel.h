// What the two versions of the force field's staged kernels share. forces.cpp is the host's side.
#pragma once

#include "md/engine/forces/pair/staged/loop.kernel.h"
#include "md/physics/pair/pair_rules.kernel.h"

BEGIN_KERNELS

// A class is an atom type, a row is its LennardJonesTerms, and the payload is the charge.
#define STAGED_FORCE_PARAMETERS STAGED_PARAMETERS, EXCLUSION_PARAMETERS, PairRules rules, GLOBAL const double *charges

FUNCTION StagedPartners unexcluded_partners(Atoms atoms, EXCLUSION_PARAMETERS, uint atom) {
    const StagedPartners partners = {
        excluded_by(EXCLUSION_ARGUMENTS, atoms.system_params->molecular, min(atom, atoms.count - 1)), atom};
    return partners;
}

FUNCTION void use_staged_force(Atoms atoms, uint atom, Vec3 force) {
    if (atoms.system_params->molecular) {
        leave_pair_force(atoms, atom, force);
    } else {
        step_atom(atoms, atom, force);
    }
}

#ifdef KERNELS_ON_HOST
void step_staged_pairs(ATOM_PARAMETERS, STAGED_FORCE_PARAMETERS, uint parity);
void measure_staged_pairs(ATOM_PARAMETERS, STAGED_FORCE_PARAMETERS, Sums* parts);
#endif

END_KERNELS
