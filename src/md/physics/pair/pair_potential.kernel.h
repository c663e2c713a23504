// The short-range pair potential: Lennard-Jones with an optional shift or switch, and Coulomb with an optional
// reaction-field or Ewald correction. It is written once, over a type `real` that may be a float, a double or a SIMD
// vector of either.
//
// scalar_pair_potential.kernel.h includes this file for plain numbers, and the CPU's pair loop
// (cpu_list_forces.cpu.cpp) includes it in the body of a class template. So it has no include guard and no includes.
// Beside arithmetic, the includer must provide reciprocal(), inverse_sqrt(), rule_constant(rules, index), which reads
// PairRules::constants, and if_below(left, right, value), which is `value` where left < right and zero elsewhere.

// The parameters of one pair of atom types, and one row of the pair table. U(r) = repulsion / (12 r^12) - attraction /
// (6 r^6), so the usual potential has repulsion = 48 epsilon sigma^12 and attraction = 24 epsilon sigma^6. A tabulated
// pair gives the four fields other meanings, which pair_spline.kernel.h lists.
typedef struct ALIGNED(16) {
    real repulsion;
    real attraction;
    real cutoff_squared;  // zero if the pair does not act
    real switch_rate;     // 1 / (cutoff - switch_start), with both squared for CHARMM_SWITCH
} LennardJonesTerms;

typedef struct {
    real force_over_r;   // -(dU/dr) / r, which is positive if the atoms repel
    real lennard_jones;  // energy, also that of a tabulated potential
    real coulomb;        // energy
} PairResult;

FUNCTION real lennard_jones_energy(LennardJonesTerms terms, real inverse_r2) {
    const real inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    return inverse_r6 * (terms.repulsion * inverse_r6 - 2 * terms.attraction) * (real)(1.0 / 12);
}

// The quintic switching function, S(x) = 1 - 10 x^3 + 15 x^4 - 6 x^5. x goes from 0 at the start of the switch to 1 at
// the cutoff, linearly in r.
FUNCTION real switch_factor(real x) {
    return 1 - x * x * x * (10 - x * (15 - 6 * x));
}

// CHARMM's switching function, S(x) = 1 - 3 x^2 + 2 x^3. x goes from 0 to 1 linearly in r^2.
FUNCTION real charmm_switch_factor(real x) {
    return 1 - x * x * (3 - 2 * x);
}

// One power of the Lennard-Jones potential under a force switch: the energy r^-n, and its force over r, divided by n.
typedef struct {
    real force_over_r;
    real energy;
} SwitchedPower;

// CHARMM's force switch for the power n = 2 m, where `root` is r^-m. Up to the start r1 of the switch, the energy is
// r^-n - (r1 cutoff)^-m. From there it is k (r^-m - cutoff^-m)^2, with k = 1 / (1 - (r1 / cutoff)^m). The constants
// from `first` on are k - 1, r1^-m and cutoff^-m.
FUNCTION SwitchedPower charmm_force_switch(PairRules rules, int first, real root, real inverse_r2) {
    const real at_start = rule_constant(&rules, first + 1);
    const real past_start = if_below(root, at_start, at_start - root);
    const real loss = rule_constant(&rules, first) * past_start;
    const SwitchedPower power = {root * inverse_r2 * (root - loss),
                                 root * root - at_start * rule_constant(&rules, first + 2) + loss * past_start};
    return power;
}

// GROMACS's force switch, where `plain` is r^-n and t the distance past the start of the switch, or zero. It adds
// n (a t^2 + b t^3) to the force, and takes c off the energy. The constants from `first` on are a, b and c.
FUNCTION SwitchedPower gromacs_force_switch(PairRules rules, int first, int n, real plain, real inverse_r, real t) {
    const real a = rule_constant(&rules, first);
    const real b = rule_constant(&rules, first + 1);
    const SwitchedPower power = {
        plain * (inverse_r * inverse_r) + (a + b * t) * (t * t * inverse_r),
        plain - t * t * t * (a * (real)(n / 3.0) + b * t * (real)(n / 4.0)) - rule_constant(&rules, first + 2)};
    return power;
}

// The Lennard-Jones force and energy under either force switch, for a pair within the cutoff.
FUNCTION PairResult force_switched(PairRules rules, LennardJonesTerms terms, real r2, real inverse_r) {
    const real inverse_r2 = inverse_r * inverse_r;
    const real inverse_r3 = inverse_r2 * inverse_r;
    const real inverse_r6 = inverse_r3 * inverse_r3;
    const real past_start = r2 * inverse_r - (real)rules.switch_start;
    const real t = if_below(0, past_start, past_start);
    const bool is_charmm = rules.switched == CHARMM_FORCE_SWITCH;
    const SwitchedPower repulsion =
        is_charmm ? charmm_force_switch(rules, SWITCHED_REPULSION, inverse_r6, inverse_r2)
                  : gromacs_force_switch(rules, SWITCHED_REPULSION, 12, inverse_r6 * inverse_r6, inverse_r, t);
    const SwitchedPower attraction =
        is_charmm ? charmm_force_switch(rules, SWITCHED_ATTRACTION, inverse_r3, inverse_r2)
                  : gromacs_force_switch(rules, SWITCHED_ATTRACTION, 6, inverse_r6, inverse_r, t);
    const PairResult result = {
        terms.repulsion * repulsion.force_over_r - terms.attraction * attraction.force_over_r,
        (terms.repulsion * repulsion.energy - 2 * terms.attraction * attraction.energy) * (real)(1.0 / 12), 0};
    return result;
}

// The Coulomb force and energy of a pair, by the formulas at PairRules, or zero from the cutoff on. `charges` is the
// product of the two charges and Coulomb's constant.
FUNCTION PairResult interact_as_charges(PairRules rules, real charges, real r2, real inverse_r) {
    const real u = r2 * rule_constant(&rules, CORRECTION_SCALE) - (real)1;

    // Horner's rule gives the correction polynomial G(u), and its integral from 0 to u divided by u. With two chains
    // the rule runs in u^2, once for the even and once for the odd powers.
    const real stride = CORRECTION_CHAINS == 2 ? u * u : u;
    const int top = rules.charged - 1;
    real corrections[2] = {0, 0};
    real integrals[2] = {0, 0};
    UNROLLED
    for (int power = LONG_CORRECTION - 1; power >= 0; --power) {
        if (power > top) continue;
        const real term = rule_constant(&rules, power);
        const real share = term * (real)(1.0 / (power + 1));
        const int chain = power % CORRECTION_CHAINS;
        corrections[chain] = power + CORRECTION_CHAINS > top ? term : corrections[chain] * stride + term;
        integrals[chain] = power + CORRECTION_CHAINS > top ? share : integrals[chain] * stride + share;
    }
    const real correction = top == 0 || CORRECTION_CHAINS == 1 ? corrections[0] : corrections[1] * u + corrections[0];
    const real integral = top == 0 || CORRECTION_CHAINS == 1 ? integrals[0] : integrals[1] * u + integrals[0];
    const real force = inverse_r * inverse_r * inverse_r - correction;
    const real energy = inverse_r + (real)rules.correction_offset + (real)rules.correction_span * u * integral;
    const real cutoff_squared = rule_constant(&rules, CORRECTION_END);
    const PairResult result = {if_below(r2, cutoff_squared, charges * force), 0,
                               if_below(r2, cutoff_squared, charges * energy)};
    return result;
}

// The Lennard-Jones and Coulomb interaction of a pair at squared distance `r2`. A caller that reads only the force does
// not pay for the energies: the compiler drops them.
FUNCTION PairResult interact(PairRules rules, LennardJonesTerms terms, real charges, real r2) {
    const bool needs_r = rules.switched || rules.charged;
    const real inverse_r = needs_r ? inverse_sqrt(r2) : (real)0;
    const real inverse_r2 = needs_r ? inverse_r * inverse_r : reciprocal(r2);
    const real inverse_r4 = inverse_r2 * inverse_r2;

    real force = inverse_r4 * inverse_r4 * (terms.repulsion * (inverse_r4 * inverse_r2) - terms.attraction);
    real energy = lennard_jones_energy(terms, inverse_r2);

    if (rules.switched >= CHARMM_FORCE_SWITCH) {
        const PairResult switched = force_switched(rules, terms, r2, inverse_r);
        force = switched.force_over_r;
        energy = switched.lennard_jones;
    } else if (rules.switched) {
        const bool is_charmm = rules.switched == CHARMM_SWITCH;
        const real past_start = (is_charmm ? r2 : r2 * inverse_r) - (real)rules.switch_start;
        const real x = if_below(0, past_start, past_start) * terms.switch_rate;
        const real factor = is_charmm ? charmm_switch_factor(x) : switch_factor(x);

        // The force is factor F - U dS/dr. Both parts have r^-6 in them, and 12 U r^6 is `pull` less the attraction.
        // `decline` times the switch's rate is -(dS/dr) / (12 r).
        const real inverse_r6 = inverse_r4 * inverse_r2;
        const real pull = terms.repulsion * inverse_r6 - terms.attraction;
        const real hump = x - x * x;
        const real decline = is_charmm ? hump : (real)2.5 * inverse_r * (hump * hump);
        force = inverse_r6 * (pull * inverse_r2 * factor + (pull - terms.attraction) * (decline * terms.switch_rate));
        energy = energy * factor;
    } else {
        energy = energy - (real)rules.shift * lennard_jones_energy(terms, reciprocal(terms.cutoff_squared));
    }

    PairResult result = {if_below(r2, terms.cutoff_squared, force), if_below(r2, terms.cutoff_squared, energy), 0};
    if (rules.charged) {
        const PairResult charged = interact_as_charges(rules, charges, r2, inverse_r);
        result.force_over_r = result.force_over_r + charged.force_over_r;
        result.coulomb = charged.coulomb;
    }
    return result;
}
