// The pair loop with no neighbour lists, for systems in which every atom is in range of most others. A thread takes one
// atom and loops over all the rest, by the minimum-image convention and always in fp64. An evaluator must have been
// included before this file, which like it has no include guard.

// `partners` is the number of atoms to loop over: all of them, or zero if there is no pair force.
FUNCTION PairTotals sum_over_all(Atoms atoms, EXCLUSION_PARAMETERS, uint partners, Evaluator evaluator,
                                 GLOBAL const double* payloads, uint atom) {
    const Vec3 position = position_in_box(atoms, atom);
    const Payload payload = payload_of(atoms, payloads, atom);
    const Lattice box = atoms.system_params->box;
    const bool periodic = dot(unpack(box.a), unpack(box.a)) > 0;
    const Excluded excluded = excluded_by(EXCLUSION_ARGUMENTS, atoms.system_params->molecular, atoms.tags[atom].id);
    PairTotals totals = ALL_ZERO;
    for (uint other = 0; other < partners; ++other) {
        if (other == atom || is_among(excluded, atoms.tags[other].id)) continue;
        Vec3 r = position - position_in_box(atoms, other);
        if (periodic) r = nearest_image(box, r);
        const Separation separation = {r.x, r.y, r.z, dot(r, r)};
        add_share(&totals, evaluate_pair(evaluator, payload, payload_of(atoms, payloads, other), separation));
    }
    return totals;
}
