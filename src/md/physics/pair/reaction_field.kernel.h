// What a reaction field adds to the energy q q / r of two charges within the cutoff: q q (k r^2 - c). The pair loops
// have it in their correction polynomial. This form is for the excluded pairs, which get it alone under GROMACS's
// rules.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

typedef struct {
    double k;
    double c;
    double cutoff_squared;
} ReactionField;

typedef struct {
    double energy;
    double force_over_r;
} Reaction;

FUNCTION Reaction reaction_at(ReactionField field, double r2) {
    const double reach = r2 < field.cutoff_squared ? 1 : 0;
    const Reaction reaction = {reach * (field.k * r2 - field.c), reach * -2 * field.k};
    return reaction;
}

END_KERNELS
