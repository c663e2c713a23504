// The energies and virials that a measurement of a molecular system sums up. The items are cut into a fixed number of
// parts, so the order of the additions, and thus the round-off, does not depend on the number of threads.
#pragma once

#include "md/engine/core/atom_step.kernel.h"
#include "md/physics/constraints/group_motion.kernel.h"

BEGIN_KERNELS

// The energy term that an interaction is reported under, as an index into Totals::energies.
enum {
    AS_BOND,
    AS_ANGLE,
    AS_TORSION,
    AS_IMPROPER,
    AS_CMAP,
    AS_LJ14,
    AS_COULOMB14,
    AS_RESTRAINT,
    AS_COULOMB,
    ENERGY_TERMS
};

// One part's sums. It must hold nothing but doubles, since `reduce_totals` and the host add it up as an array of them.
// The tensors are those of md::Measurement (md/model/engine.hpp).
typedef struct {
    Sums doubled;
    double energies[ENERGY_TERMS];
    Symmetric virial;
    Symmetric constraint_group_virial;
    Symmetric constraint_group_motion;
    Symmetric centre_forces;
} Totals;

// Each measuring kernel cuts its items into PART_COUNT parts, and adds to the Totals of each.
enum { PART_COUNT = 4096, REDUCED_COUNT = 32, NUMBERS_IN_TOTALS = sizeof(Totals) / sizeof(double) };

#define FOR_EACH_IN_PART(i, part, n) for (uint i = start_of_part(part, n); i < start_of_part((part) + 1, n); ++i)

FUNCTION uint start_of_part(uint part, uint count) {
    return (uint)((uint64)part * count / PART_COUNT);
}

FUNCTION void add_tensor(Symmetric* sum, Symmetric more) {
    const Symmetric both = {sum->xx + more.xx, sum->yy + more.yy, sum->zz + more.zz,
                            sum->xy + more.xy, sum->xz + more.xz, sum->yz + more.yz};
    *sum = both;
}

FUNCTION Symmetric isotropic(double value) {
    const Symmetric tensor = {value, value, value, 0, 0, 0};
    return tensor;
}

// Reduces the PART_COUNT parts to REDUCED_COUNT sums, few enough for the host to read, and leaves the parts at zero.
KERNEL void reduce_totals(GLOBAL Totals* parts, GLOBAL Totals* folds) {
    FOR_EACH_ITEM (item, REDUCED_COUNT * NUMBERS_IN_TOTALS) {
        double sum = 0;
        for (uint index = item; index < PART_COUNT * NUMBERS_IN_TOTALS; index += REDUCED_COUNT * NUMBERS_IN_TOTALS) {
            sum += ((GLOBAL double*)parts)[index];
            ((GLOBAL double*)parts)[index] = 0;
        }
        ((GLOBAL double*)folds)[item] = sum;
    }
}

END_KERNELS
