// Halved lists have each pair once. The atom that lists it gets its force as ever. The other's, the reaction, is added
// up in integers, so that the order does not matter. In a step the bonded and outside forces go there too, which
// spares them a pass through memory. All tallies are zero between steps.
#pragma once

#include "md/engine/core/atoms.kernel.h"

BEGIN_KERNELS

// One addition has at most so many bits, and an atom is in at most 2^14 lists. A step reports a larger reaction as a
// blow-up. A measurement goes over the pairs again for those, in a unit that is so many bits coarser.
enum { MOST_REACTION_BITS = 49, COARSER_BITS = 24 };

typedef struct {
    GLOBAL int64* tallies;  // laid out like Vectors
    double unit;            // a power of two; zero if the lists are whole
} Reactions;

#define REACTION_PARAMETERS GLOBAL int64 *reaction_tallies, double reaction_unit
#define REACTIONS \
    { reaction_tallies, reaction_unit }

FUNCTION GLOBAL int64* reaction_tally(Atoms atoms, Reactions reactions, uint atom, int axis) {
    return reactions.tallies + axis * atoms.count + atom;
}

FUNCTION bool fits_tally(Reactions reactions, Vec3 force) {
    const double most = reactions.unit * (double)((int64)1 << MOST_REACTION_BITS);
    return (fabs(force.x) < most) & (fabs(force.y) < most) & (fabs(force.z) < most);
}

FUNCTION void add_reaction(Atoms atoms, Reactions reactions, uint atom, Vec3 force) {
    if (fits_tally(reactions, force)) {
        const Vec3 counts = swift_divide(1, reactions.unit) * force;
        atomic_add_64(reaction_tally(atoms, reactions, atom, 0), (int64)rint(counts.x));
        atomic_add_64(reaction_tally(atoms, reactions, atom, 1), (int64)rint(counts.y));
        atomic_add_64(reaction_tally(atoms, reactions, atom, 2), (int64)rint(counts.z));
    } else if (kind_of(atoms, atom).inverse_mass > 0 || kind_of(atoms, atom).role == ROLE_SITE) {
        report_blown(atoms, atoms.tags[atom].id);
    }
}

FUNCTION Vec3 reaction_on(Atoms atoms, Reactions reactions, uint atom) {
    return reactions.unit * vec3((double)*reaction_tally(atoms, reactions, atom, 0),
                                 (double)*reaction_tally(atoms, reactions, atom, 1),
                                 (double)*reaction_tally(atoms, reactions, atom, 2));
}

FUNCTION void clear_reaction(Atoms atoms, Reactions reactions, uint atom) {
    if (reactions.unit == 0) return;
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) *reaction_tally(atoms, reactions, atom, axis) = 0;
}

END_KERNELS
