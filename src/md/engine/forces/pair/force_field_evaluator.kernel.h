// The evaluator of the force field's own pair potential, for one pair at a time: Lennard-Jones or a spline, and
// Coulomb. pair_share.kernel.h describes evaluators. The CPU's lists have a version of their own, in
// cpu_list_forces.cpu.cpp.
//
// The includer first defines HAS_CHARGES and HAS_TYPES as 0 or 1, which say what the payload holds.
#pragma once

#include "md/engine/core/atom_step.kernel.h"
#include "md/physics/pair/scalar_pair_potential.kernel.h"

BEGIN_KERNELS

// clang-format off
#include "md/engine/forces/pair/pair_share.kernel.h"
#include "md/engine/forces/pair/pair_totals.kernel.h"
#include "md/engine/forces/pair/force_field_share.kernel.h"
// clang-format on

enum { PAYLOAD_CHARGE, PAYLOAD_TYPE = HAS_CHARGES, PAYLOAD_FIELDS = PAYLOAD_TYPE + (int)HAS_TYPES, OUTPUTS = 3 };

typedef struct {
    PairRules rules;
    PairTable table;
    LennardJonesTerms only_terms;  // the table's first row, which with one type is kept in registers
} Evaluator;

FUNCTION Evaluator evaluator_for(PairRules rules, PairTable table) {
    const Evaluator evaluator = {rules, table, table[0]};
    return evaluator;
}

// The field PAYLOAD_TYPE holds the bits of an integer and not its value, since a GPU is slow to convert a real to an
// integer.
typedef union {
    real field;
    uint type;
} TypeField;

FUNCTION uint type_in(Payload payload) {
    const TypeField bits = {payload.of[PAYLOAD_TYPE]};
    return bits.type;
}

// This payload comes from the atom's class, so there is no array of them, and `payloads` is null.
FUNCTION Payload payload_of(Atoms atoms, GLOBAL const double* payloads, uint atom) {
    (void)payloads;
    Payload payload = ALL_ZERO;
    if (HAS_CHARGES != 0) payload.of[PAYLOAD_CHARGE] = (real)class_of(atoms, atom).charge;
    if (HAS_TYPES != 0) {
        TypeField bits = {0};
        bits.type = class_of(atoms, atom).type;
        payload.of[PAYLOAD_TYPE] = bits.field;
    }
    return payload;
}

FUNCTION PairShare evaluate_pair(Evaluator evaluator, Payload own, Payload other, Separation separation) {
    const PairTable row = evaluator.table + (HAS_TYPES != 0 ? type_in(own) * evaluator.rules.type_count : 0);
    const LennardJonesTerms terms = HAS_TYPES != 0 ? row[type_in(other)] : evaluator.only_terms;
    const real charges = own.of[PAYLOAD_CHARGE] * other.of[PAYLOAD_CHARGE];
    return share_of(interact_with_splines(evaluator.rules, evaluator.table, terms, charges, separation.r2), separation);
}

END_KERNELS
