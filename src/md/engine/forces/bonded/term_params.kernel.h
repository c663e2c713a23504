// The kinds of term that terms.kernel.h works out, and their parameters. Besides the bonded terms of
// physics/bonded, and its restraints, there are three kinds for pairs that the neighbour lists exclude, whose
// formulas are here: weighted pairs, PME's corrections, and a reaction field.
#pragma once

#include "md/engine/core/atoms.kernel.h"
#include "md/physics/bonded/restraints.kernel.h"
#include "md/physics/ewald/ewald.kernel.h"
#include "md/physics/pair/reaction_field.kernel.h"
#include "md/physics/pair/scalar_pair_potential.kernel.h"

BEGIN_KERNELS

// The kinds are in order of their number of atoms, which chain_length relies on. TERM_MAP (CMAP) must be last, since
// terms_in_order.cpu.cpp counts the kinds by it.
enum {
    TERM_RESTRAINT,
    TERM_BOND,
    TERM_FENE,
    TERM_SCALED_PAIR,
    TERM_WEIGHTED_PAIR,
    TERM_EXCLUDED_PAIR,
    TERM_REACTION,
    TERM_DISTANCE_RESTRAINT,
    TERM_ANGLE,
    TERM_COSINE_ANGLE,
    TERM_ANGLE_RESTRAINT,
    TERM_TORSION,
    TERM_IMPROPER,
    TERM_DIHEDRAL_RESTRAINT,
    TERM_MAP
};

// The number of atoms in a term's chain. A CMAP term has two chains of four, one for each dihedral.
FUNCTION int chain_length(int kind) {
    return kind < TERM_BOND ? 1 : kind < TERM_ANGLE ? 2 : kind < TERM_TORSION ? 3 : 4;
}

enum { MOST_TERM_MEMBERS = 8 };

FUNCTION int members_in_term(int kind) {
    return kind == TERM_MAP ? 2 * chain_length(kind) : chain_length(kind);
}

// The `set` of a restraint indexes the stiffnesses of the restraint sets, which end with a constant 1 for the
// restraints that belong to none.
typedef struct {
    RestraintParams params;
    uint reference;  // an index; holding the RestraintReference itself would make every term larger
    uint set;
} PositionRestraint;

typedef struct {
    IntervalParams params;
    uint set;
} IntervalRestraint;

// The reference position of a restraint, before any scaling of the box. `arm` runs to that position from the centre of
// the restraint's rigid body; see physics/bonded/restraints.hpp.
typedef struct {
    StoredVec3 position;
    StoredVec3 arm;
} RestraintReference;

// The reference position once the box has been scaled by these factors. The centre of the rigid body scales with the
// box, and the arm does not.
FUNCTION Vec3 position_after(RestraintReference reference, Vec3 box_scale) {
    const Vec3 centre = unpack(reference.position) - unpack(reference.arm);
    return unpack(reference.position) + scaled_by(centre, box_scale - vec3(1, 1, 1));
}

// The factors on the Lennard-Jones and Coulomb interactions of an md::WeightedPair.
typedef struct {
    double lennard_jones;
    double coulomb;
} PairWeights;

// PME's correction for an excluded pair, which cancels the erf(alpha r) / r that the mesh gives to that pair.
typedef struct {
    double charges;  // their product, Coulomb's constant included
    double alpha;
} ExcludedPair;

typedef union {
    PositionRestraint restraint;
    IntervalRestraint interval;
    BondParams bond;
    FeneParams fene;
    ScaledPairParams scaled_pair;
    PairWeights weights;
    ExcludedPair excluded_pair;
    ReactionField reaction;  // of an excluded pair; its k and c include the charges and Coulomb's constant
    AngleParams angle;
    CosineAngleParams cosine_angle;
    TorsionParams torsion;
    ImproperParams improper;
    MapParams map;
} TermParams;

FUNCTION TermResult weighted_pair_forces(PairWeights weights, PairRules rules, PairTable table, AtomClass a,
                                         AtomClass b, Vec3 ab) {
    const LennardJonesTerms terms = table[a.type * rules.type_count + b.type];
    const PairResult uncharged = interact_with_splines(rules, table, terms, 0, dot(ab, ab));
    const PairResult charged =
        interact_as_charges(rules, weights.coulomb * a.charge * b.charge, dot(ab, ab), fast_rsqrt(dot(ab, ab)));
    TermResult result = central_forces(weights.lennard_jones * uncharged.lennard_jones,
                                       weights.lennard_jones * uncharged.force_over_r + charged.force_over_r, ab);
    result.coulomb = charged.coulomb;
    return result;
}

FUNCTION TermResult excluded_pair_forces(ExcludedPair pair, Vec3 ab) {
    const SmoothPart part = smooth_part(pair.alpha, dot(ab, ab));
    return central_forces(-pair.charges * part.energy, -pair.charges * part.force_over_r, ab);
}

FUNCTION TermResult reaction_forces(ReactionField field, Vec3 ab) {
    const Reaction reaction = reaction_at(field, dot(ab, ab));
    return central_forces(reaction.energy, reaction.force_over_r, ab);
}

END_KERNELS
