// The pair potential for one pair at a time: in the program's precision on a GPU, and in fp64 on the host. This file
// provides the helpers that pair_potential.kernel.h and pair_spline.kernel.h need for a scalar `real`, and includes
// both.
#pragma once

#include "kernel/dialect.h"
#include "md/physics/pair/pair_rules.kernel.h"

BEGIN_KERNELS

#ifdef KERNELS_ON_HOST
typedef double real;
#endif

FUNCTION real if_below(real left, real right, real value) {
    return left < right ? value : 0;
}

FUNCTION real rule_constant(const PairRules* rules, int index) {
    return sizeof(real) == sizeof(float) ? (real)rules->constants_fp32[index] : (real)rules->constants[index];
}

#include "md/physics/pair/pair_potential.kernel.h"

typedef GLOBAL const LennardJonesTerms* PairTable;

FUNCTION LennardJonesTerms row_at(PairTable table, real index) {
    return table[(uint)index];
}

#include "md/physics/pair/pair_spline.kernel.h"

END_KERNELS
