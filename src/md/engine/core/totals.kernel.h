// The energies and virials that a measurement sums up. They end on the device, in one Totals, where an updater such as
// the barostat can use them without the host. The tensors are those of md::Measurement (md/model/engine.hpp).
//
// These structs must hold nothing but doubles, since they are added up as arrays of them.
#pragma once

#include "md/engine/core/atom_step.kernel.h"
#include "md/engine/core/reduction.kernel.h"
#include "md/physics/constraints/group_motion.kernel.h"

BEGIN_KERNELS

enum { MOST_TERM_ENERGIES = 10, MOST_FORCE_TERMS = 8 };

// The sums of one force term. `ForceTerm::energy_names` says what its energies are.
typedef struct {
    double energies[MOST_TERM_ENERGIES];
    Symmetric virial;
} TermSums;

// The sums of a molecular system that need each atom's total force.
typedef struct {
    Sums doubled;
    Symmetric constraint_group_virial;
    Symmetric constraint_group_motion;
    Symmetric centre_forces;
} UpdateGroupSums;

// What a system does not have stays zero.
typedef struct {
    Sums pairs;
    TermSums terms[MOST_FORCE_TERMS];
    Symmetric site_virial;  // from passing the forces on virtual sites to their parents
    UpdateGroupSums update_groups;
    UpdateGroupSums networks;  // of the atoms in constraint networks
} Totals;

FUNCTION void add_tensor(Symmetric* sum, Symmetric more) {
    const Symmetric both = {sum->xx + more.xx, sum->yy + more.yy, sum->zz + more.zz,
                            sum->xy + more.xy, sum->xz + more.xz, sum->yz + more.yz};
    *sum = both;
}

FUNCTION void add_group_sums(UpdateGroupSums* totals, ConstraintGroupSums sums) {
    totals->doubled.of[SUM_KINETIC] += 2 * sums.kinetic;
    totals->doubled.of[SUM_FORCE_SQUARES] += 2 * sums.force_squares;
    add_tensor(&totals->constraint_group_virial, sums.constraint_group_virial);
    add_tensor(&totals->constraint_group_motion, sums.constraint_group_motion);
    add_tensor(&totals->centre_forces, sums.centre_forces);
}

FUNCTION Symmetric isotropic(double value) {
    const Symmetric tensor = {value, value, value, 0, 0, 0};
    return tensor;
}

// The tensor whose doubled elements stand in `sums` from index `first` on.
FUNCTION Symmetric halved_tensor(GLOBAL const Sums* sums, int first) {
    GLOBAL const double* of = sums->of + first;
    const Symmetric tensor = {of[0] / 2, of[1] / 2, of[2] / 2, of[3] / 2, of[4] / 2, of[5] / 2};
    return tensor;
}

// The sum of r (x) f over all interactions.
FUNCTION Symmetric virial_in(GLOBAL const Totals* totals) {
    Symmetric virial = halved_tensor(&totals->pairs, SUM_XX);
    for (int term = 0; term < MOST_FORCE_TERMS; ++term) add_tensor(&virial, totals->terms[term].virial);
    add_tensor(&virial, totals->site_virial);
    return virial;
}

END_KERNELS
