// How a GPU program for the force field's pair forces starts: with the evaluator, made for the system's own rules.
//
// The host sets these defines in PairArithmetic::defines():
//   TYPED                          whether there are several atom types
//   SWITCHED, CHARGED, TABULATED   the fields of PairRules with those names
#pragma once

enum { HAS_CHARGES = CHARGED != 0, HAS_TYPES = TYPED };

#include "md/engine/forces/pair/force_field_evaluator.kernel.h"

// Overwrites the flags of `rules` with the defines. The values are the same, but as constants they let the compiler
// drop the branches of the pair potential that the system does not use.
FUNCTION PairRules as_defined(PairRules rules) {
    rules.switched = SWITCHED;
    rules.charged = CHARGED;
    rules.tabulated = TABULATED;
    return rules;
}
