// The kinds of bonded term: those of bonded/bonded.kernel.h, and the pairs that the lists leave out.
#pragma once

#include "md/engine/core/atoms.kernel.h"
#include "md/physics/bonded/bonded.kernel.h"
#include "md/physics/ewald/ewald.kernel.h"
#include "md/physics/pair/scalar_pair_potential.kernel.h"

BEGIN_KERNELS

// In the order of their number of atoms.
enum {
    TERM_RESTRAINT,
    TERM_BOND,
    TERM_FENE,
    TERM_SCALED_PAIR,
    TERM_WEIGHTED_PAIR,
    TERM_EXCLUDED_PAIR,
    TERM_ANGLE,
    TERM_COSINE_ANGLE,
    TERM_TORSION,
    TERM_IMPROPER,
    TERM_MAP
};

// A map has two chains.
FUNCTION int chain_length(int kind) {
    return kind < TERM_BOND ? 1 : kind < TERM_ANGLE ? 2 : kind < TERM_TORSION ? 3 : 4;
}

typedef struct {
    RestraintParams params;
    uint reference;  // its index; the RestraintReference itself would make every term larger
} PositionRestraint;

// As in md::Restraint, before any stretch of the box.
typedef struct {
    StoredVec3 position;
    StoredVec3 arm;
} RestraintReference;

// After the box has been stretched by these factors: the centre of the body has followed, and the arm has not.
FUNCTION Vec3 position_after(RestraintReference reference, Vec3 box_scale) {
    const Vec3 centre = unpack(reference.position) - unpack(reference.arm);
    return unpack(reference.position) + scaled_by(centre, box_scale - vec3(1, 1, 1));
}

// As in md::WeightedPair.
typedef struct {
    double lennard_jones;
    double coulomb;
} PairWeights;

// Takes back what the mesh gives to a pair that is excluded.
typedef struct {
    double charges;
    double alpha;
} ExcludedPair;

typedef union {
    PositionRestraint restraint;
    BondParams bond;
    FeneParams fene;
    ScaledPairParams scaled_pair;
    PairWeights weights;
    ExcludedPair excluded_pair;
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

END_KERNELS
