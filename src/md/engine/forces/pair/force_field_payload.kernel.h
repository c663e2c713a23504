// What the evaluators of the force field's pair forces need of each atom: its charge and its type.
//
// The includer first defines HAS_CHARGES and HAS_TYPES as 0 or 1, which say what the payload holds.
#pragma once

#include "md/engine/core/atom_step.kernel.h"
#include "md/physics/pair/scalar_pair_potential.kernel.h"

BEGIN_KERNELS

// clang-format off
#include "md/engine/forces/pair/pair_share.kernel.h"
#include "md/engine/forces/pair/pair_totals.kernel.h"
// clang-format on

enum { PAYLOAD_CHARGE, PAYLOAD_TYPE = HAS_CHARGES, PAYLOAD_FIELDS = PAYLOAD_TYPE + (int)HAS_TYPES, OUTPUTS = 3 };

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

END_KERNELS
