// The kernels of the bonded forces, which BondedForces launches. A thread works out one term, and leaves the force on
// each of the term's atoms in a slot of its own. An atom's slots lie together, and sum_slots adds them in order: there
// are no atomics, and no force is ever clipped to fit an integer. Where half lists sum their j-forces in fixed point
// (core/fixed_point_forces.kernel.h), a step adds the bonded forces to those sums instead, and skips the slots.
#pragma once

#include "md/engine/core/indexed_atoms.kernel.h"
#include "md/engine/core/selection.kernel.h"
#include "md/engine/forces/bonded/atom_window.kernel.h"
#include "md/engine/forces/bonded/term_params.kernel.h"

BEGIN_KERNELS

// The energy that a term is reported under, as an index into TermSums::energies. BondedForces::energy_names has the
// same order.
enum { AS_BOND, AS_ANGLE, AS_TORSION, AS_IMPROPER, AS_CMAP, AS_LJ14, AS_COULOMB14, AS_RESTRAINT, AS_COULOMB };

typedef struct {
    TermParams params;
    uint first_member;   // where the term's atoms start in `members`
    ushort kind;         // TERM_BOND or another
    ushort energy_term;  // AS_BOND or another
} Term;

// One atom of one term: the atom's id, and the slot that gets the term's force on it.
typedef struct ALIGNED(8) {
    uint id;
    uint slot;
} Member;

// `patches` is for CMAP terms, `references` for position restraints, `stiffnesses` for the sets of all restraints, and
// `rules` and `table` for weighted pairs.
#define TERM_PARAMETERS                                                                     \
    GLOBAL const Term *terms, GLOBAL const Member *members, GLOBAL const MapPatch *patches, \
        GLOBAL const RestraintReference *references, GLOBAL const StepRamp *stiffnesses,    \
        GLOBAL const PairRules *rules, GLOBAL const LennardJonesTerms *table, GLOBAL StoredVec3 *slots
#define TERM_ARGUMENTS terms, members, patches, references, stiffnesses, rules, table, slots

// Nearly all terms take the nearest images in the system's box, and are called near terms. The others, whose
// md::Imaging is not `nearest`, may be longer than half the box, and are called far terms. Far terms start from the
// atoms' unwrapped positions, which takes more loads and registers, so a step gives them a launch of their own, if
// there are any.
#define FAR_PARAMETERS GLOBAL const StoredVec3 *laps, Lattice own_box, uint first_far, uint far_count

// Which periodic images of its atoms a term takes.
typedef struct {
    bool is_far;
    GLOBAL const StoredVec3* laps;  // by id, the box vectors to take off; md::Topology::laps, never empty
    Lattice own_box;                // md::Topology::own_box; zero for non-periodic terms
} ImageRule;

FUNCTION ImageRule nearest_images() {
    const ImageRule rule = ALL_ZERO;
    return rule;
}

// The shift from an atom's stored position to where a term sees it.
FUNCTION Vec3 offset_for(ImageRule rule, Atoms atoms, uint id, uint local_index) {
    if (!rule.is_far) return fold_offset(atoms, local_index);
    return image_offset(atoms, local_index) - lattice_point(atoms.system_params->box, unpack(rule.laps[id]));
}

FUNCTION Vec3 image_for(ImageRule rule, Atoms atoms, Vec3 separation) {
    return rule.is_far ? nearest_image(rule.own_box, separation) : nearest_image(atoms.system_params->box, separation);
}

// The atoms of a term, up to four. `links[k]` runs from atom k to atom k + 1.
typedef struct {
    uint local_indices[4];
    Member members[4];
    Vec3 links[3];
    int length;
} Chain;

#define FOR_EACH_IN_CHAIN(k, chain) \
    UNROLLED                        \
    for (int k = 0; k < 4; ++k)     \
        if (k < (chain).length)

FUNCTION Chain chain_of(Atoms atoms, MoleculeBuffers molecules, ImageRule rule, AtomWindow window,
                        GLOBAL const Member* members, int length) {
    Chain chain = ALL_ZERO;
    chain.length = length;

    // Loads that do not depend on each other are issued together. With no window a thread so waits for memory three
    // times: for the members, for their local indices and for their positions.
    bool are_in_window = true;
    UNROLLED
    for (int k = 0; k < 4; ++k) {
        chain.members[k] = members[min(k, length - 1)];
        are_in_window &= is_in_window(window, chain.members[k].id);
    }
    Vec3 positions[4];
    if (are_in_window) {
        FOR_EACH_IN_CHAIN (k, chain) {
            chain.local_indices[k] = window_atom(window, chain.members[k].id)->local_index;
            positions[k] = unpack(window_atom(window, chain.members[k].id)->position);
        }
    } else {
        UNROLLED
        for (int k = 0; k < 4; ++k) chain.local_indices[k] = molecules.local_indices[chain.members[k].id];
        FOR_EACH_IN_CHAIN (k, chain) positions[k] = load(atoms.positions, chain.local_indices[k]);
        FOR_EACH_IN_CHAIN (k, chain)
            positions[k] = positions[k] + offset_for(rule, atoms, chain.members[k].id, chain.local_indices[k]);
    }
    FOR_EACH_IN_CHAIN (k, chain) {
        if (k > 0) chain.links[k - 1] = image_for(rule, atoms, positions[k] - positions[k - 1]);
    }
    return chain;
}

// Stores a term's forces in its atoms' slots, or adds them to the fixed-point sums in a step that has those.
FUNCTION void hand_out(Atoms atoms, MoleculeBuffers molecules, GLOBAL StoredVec3* slots, AtomWindow window,
                       bool measuring, const Chain* chain, const TermResult* result) {
    if (has_fixed_point_forces(molecules) && !measuring) {
        FOR_EACH_IN_CHAIN (k, *chain)
            add_through(window, atoms, molecules.fixed_point, chain->members[k].id, chain->local_indices[k],
                        result->forces[k]);
    } else {
        FOR_EACH_IN_CHAIN (k, *chain) slots[chain->members[k].slot] = pack(result->forces[k]);
    }
}

// `offset` runs to the chain's first atom from the point that bears the term's net force. Only a position restraint has
// a net force; the virial of any other term does not depend on `offset`.
FUNCTION void add_virial(Symmetric* virial, const Chain* chain, const TermResult* result, Vec3 offset) {
    FOR_EACH_IN_CHAIN (k, *chain) {
        if (k > 0) offset = offset + chain->links[k - 1];
        add_product(virial, offset, result->forces[k]);
    }
}

// Finds the forces of term number `index` and hands them out. If `measuring`, it also adds the term's energy and virial
// to `sums`.
FUNCTION void work_out_term(Atoms atoms, MoleculeBuffers molecules, TERM_PARAMETERS, ImageRule rule, AtomWindow window,
                            uint index, bool measuring, TermSums* sums) {
    const Term term = terms[index];
    const Chain chain = chain_of(atoms, molecules, rule, window, members + term.first_member, chain_length(term.kind));
    const Vec3 ab = chain.links[0];
    const Vec3 bc = chain.links[1];
    const Vec3 cd = chain.links[2];

    Vec3 offset = vec3(0, 0, 0);
    TermResult result;
    switch (term.kind) {
        case TERM_RESTRAINT: {
            const PositionRestraint restraint = term.params.restraint;
            const RestraintReference reference = references[restraint.reference];
            const uint local_index = chain.local_indices[0];
            const Vec3 position = load(atoms.positions, local_index) +
                                  offset_for(rule, atoms, members[term.first_member].id, local_index);
            offset =
                image_for(rule, atoms, position - position_after(reference, unpack(atoms.system_params->box_scale)));
            result = restraint_forces(restraint.params, value_at(stiffnesses[restraint.set], atoms.step), offset);
            offset = restraint_lever(restraint.params, offset, unpack(reference.arm));
            break;
        }
        case TERM_DISTANCE_RESTRAINT:
        case TERM_ANGLE_RESTRAINT:
        case TERM_DIHEDRAL_RESTRAINT: {
            const IntervalParams params = term.params.interval.params;
            const double factor = value_at(stiffnesses[term.params.interval.set], atoms.step);
            result = term.kind == TERM_DISTANCE_RESTRAINT ? distance_restraint_forces(params, factor, ab)
                     : term.kind == TERM_ANGLE_RESTRAINT  ? angle_restraint_forces(params, factor, ab, bc)
                                                          : dihedral_restraint_forces(params, factor, ab, bc, cd);
            break;
        }
        case TERM_BOND:
            result = bond_forces(term.params.bond, ab);
            break;
        case TERM_FENE:
            result = fene_forces(term.params.fene, ab);
            break;
        case TERM_SCALED_PAIR:
            result = scaled_pair_forces(term.params.scaled_pair, ab);
            break;
        case TERM_WEIGHTED_PAIR:
            result = weighted_pair_forces(term.params.weights, *rules, table, class_of(atoms, chain.local_indices[0]),
                                          class_of(atoms, chain.local_indices[1]), ab);
            break;
        case TERM_EXCLUDED_PAIR:
            result = excluded_pair_forces(term.params.excluded_pair, ab);
            break;
        case TERM_REACTION:
            result = reaction_forces(term.params.reaction, ab);
            break;
        case TERM_ANGLE:
            result = angle_forces(term.params.angle, ab, bc);
            break;
        case TERM_COSINE_ANGLE:
            result = cosine_angle_forces(term.params.cosine_angle, ab, bc);
            break;
        case TERM_TORSION:
            result = torsion_forces(term.params.torsion, ab, bc, cd);
            break;
        case TERM_IMPROPER:
            result = improper_forces(term.params.improper, ab, bc, cd);
            break;
        default: {  // TERM_MAP
            const Chain psi = chain_of(atoms, molecules, rule, window, members + term.first_member + 4, 4);
            const MapResult both = map_forces(term.params.map, patches, dihedral_of(ab, bc, cd),
                                              dihedral_of(psi.links[0], psi.links[1], psi.links[2]));
            hand_out(atoms, molecules, slots, window, measuring, &psi, &both.psi);
            if (measuring) add_virial(&sums->virial, &psi, &both.psi, offset);
            result = both.phi;
        }
    }

    hand_out(atoms, molecules, slots, window, measuring, &chain, &result);
    if (!measuring) return;
    add_virial(&sums->virial, &chain, &result, offset);
    sums->energies[term.energy_term] += result.energy;
    sums->energies[AS_COULOMB14] += result.coulomb;
}

// The threads in a group are few, so that a group fits on a compute unit beside those of the pair and PME kernels.
enum { TERM_GROUP = 64 };

// The near terms of a step, which are the first `term_count`.
BOUNDED_KERNEL(TERM_GROUP, 8)
void work_out_terms(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_PARAMETERS, SELECTION_PARAMETERS, uint term_count,
                    uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!may_step(atoms)) return;
    const MoleculeBuffers molecules = MOLECULES;
    const uint count = SELECTED_BEFORE(term_count);
    TermSums unused;
    FOR_EACH_UNEVEN_ITEM (k, count)
        work_out_term(atoms, molecules, TERM_ARGUMENTS, nearest_images(), no_window(), SELECTED_ITEM(k), false,
                      &unused);
}

KERNEL void work_out_far_terms(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_PARAMETERS, SELECTION_PARAMETERS,
                               FAR_PARAMETERS, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!may_step(atoms)) return;
    const MoleculeBuffers molecules = MOLECULES;
    const ImageRule rule = {true, laps, own_box};
    const uint first = SELECTED_BEFORE(first_far);
    const uint count = SELECTED_BEFORE(first_far + far_count) - first;
    TermSums unused;
    FOR_EACH_UNEVEN_ITEM (k, count)
        work_out_term(atoms, molecules, TERM_ARGUMENTS, rule, no_window(), SELECTED_ITEM(first + k), false, &unused);
}

// Works out all terms for a measurement, and sums their energies and virial in `parts`.
GROUP_KERNEL(SUM_GROUP)
void measure_terms(ATOM_PARAMETERS, MOLECULE_PARAMETERS, TERM_PARAMETERS, SELECTION_PARAMETERS, FAR_PARAMETERS,
                   uint term_count, GLOBAL TermSums* parts, uint part_count WITH_LOCAL_MEMORY) {
    const Atoms atoms = ATOMS_AT_PARITY(0);
    const MoleculeBuffers molecules = MOLECULES;
    const uint count = SELECTED_BEFORE(term_count);
    FOR_EACH_PART(part, part_count) {
        TermSums sums = ALL_ZERO;
        FOR_EACH_IN_PART (k, part, part_count, count) {
            const uint term = SELECTED_ITEM(k);
            const ImageRule rule = {term >= first_far && term < first_far + far_count, laps, own_box};
            work_out_term(atoms, molecules, TERM_ARGUMENTS, rule, no_window(), term, true, &sums);
        }
        STORE_GROUP_SUMS(sums, parts + part);
    }
}

// Adds up each atom's slots. They start at `slot_starts[2 id]`, and only a measurement fills those from `slot_starts[2
// id + 1]` on. An atom of a protein's backbone has over a hundred slots, so there is a thread for each atom and axis,
// with many loads in flight at once. With fixed-point forces only a measurement runs this kernel.
KERNEL void sum_slots(ATOM_PARAMETERS, GLOBAL const StoredVec3* slots, GLOBAL const uint* slot_starts,
                      GLOBAL double* bonded_forces, uint parity) {
    const Atoms atoms = ATOMS_AT_PARITY(parity);
    if (!needs_forces(atoms, parity)) return;
    enum { AT_ONCE = 12 };
    FOR_EACH_ITEM (item, 3 * atoms.count) {
        const uint atom = item / 3;
        const uint id = atoms.tags[atom].id;
        GLOBAL const double* parts = (GLOBAL const double*)slots + item % 3;
        const uint end = slot_starts[2 * id + (parity == MEASURING ? 2 : 1)];
        double force = 0;
        for (uint first = slot_starts[2 * id]; first < end; first += AT_ONCE) {
            double fetched[AT_ONCE];
            UNROLLED
            for (uint k = 0; k < AT_ONCE; ++k) fetched[k] = first + k < end ? parts[3 * (uint64)(first + k)] : 0;
            UNROLLED
            for (uint k = 0; k < AT_ONCE; ++k) force += fetched[k];
        }
        bonded_forces[item % 3 * atoms.count + atom] = force;
    }
}

END_KERNELS
