// The evaluator of the force field's own pair potential, for one pair at a time: Lennard-Jones or a spline, and
// Coulomb. pair_share.kernel.h describes evaluators. The CPU's lists have a version of their own, in
// cpu_list_forces.cpu.cpp.
#pragma once

#include "md/engine/forces/pair/force_field_payload.kernel.h"

BEGIN_KERNELS

#include "md/engine/forces/pair/force_field_share.kernel.h"

typedef struct {
    PairRules rules;
    PairTable table;
    LennardJonesTerms only_terms;  // the table's first row, which with one type is kept in registers
} Evaluator;

FUNCTION Evaluator evaluator_for(PairRules rules, PairTable table) {
    const Evaluator evaluator = {rules, table, table[0]};
    return evaluator;
}

FUNCTION PairShare evaluate_pair(Evaluator evaluator, Payload own, Payload other, Separation separation) {
    const PairTable row = evaluator.table + (HAS_TYPES != 0 ? type_in(own) * evaluator.rules.type_count : 0);
    const LennardJonesTerms terms = HAS_TYPES != 0 ? row[type_in(other)] : evaluator.only_terms;
    const real charges = own.of[PAYLOAD_CHARGE] * other.of[PAYLOAD_CHARGE];
    return share_of(interact_with_splines(evaluator.rules, evaluator.table, terms, charges, separation.r2), separation);
}

END_KERNELS
