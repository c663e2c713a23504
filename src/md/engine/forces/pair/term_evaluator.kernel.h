// What a force term's evaluator gets beside its own file: its payload comes from an array, and its outputs go to one.
// This follows the evaluator, and like it has no include guard.

typedef struct {
    Parameters parameters;
    CubicTable table;
} Evaluator;

FUNCTION Evaluator evaluator_for(GLOBAL const double* parameters, GLOBAL const double* table) {
    const Evaluator evaluator = {*(GLOBAL const Parameters*)parameters, (CubicTable)table};
    return evaluator;
}

FUNCTION PairShare evaluate_pair(Evaluator evaluator, Payload own, Payload other, Separation separation) {
    return share_of_pair(evaluator.parameters, evaluator.table, own, other, separation);
}

// `payloads` has PAYLOAD_FIELDS numbers for each atom, by local index.
FUNCTION Payload payload_of(Atoms atoms, GLOBAL const double* payloads, uint atom) {
    (void)atoms;
    Payload payload = ALL_ZERO;
    UNROLLED
    for (int field = 0; field < PAYLOAD_FIELDS; ++field)
        payload.of[field] = (real)payloads[atom * PAYLOAD_FIELDS + field];
    return payload;
}

// `outputs` has the first output of every atom, then the second, and so on. Three make a kernels::Vectors.
FUNCTION void store_outputs(Atoms atoms, GLOBAL double* outputs, uint atom, Vec3 values) {
    outputs[atom] = values.x;
    if (OUTPUTS > 1) outputs[atoms.count + atom] = values.y;
    if (OUTPUTS > 2) outputs[2 * atoms.count + atom] = values.z;
}
