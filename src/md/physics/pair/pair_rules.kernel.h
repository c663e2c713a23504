// The parameters of the pair potential that are the same for all pairs of atom types. pair_rules() in pair_terms.hpp
// fills them on the host, and kernels take them by value.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// After the first, in the order of md::SwitchShape.
enum { NO_SWITCH = 0, QUINTIC_SWITCH, CHARMM_SWITCH, CHARMM_FORCE_SWITCH, GROMACS_FORCE_SWITCH };

// The numbers of terms that the correction polynomial may have: FLAT for plain Coulomb or a reaction field, SHORT for
// Ewald at the usual tolerances, and LONG for Ewald at any tolerance.
enum { FLAT_CORRECTION = 1, SHORT_CORRECTION = 10, LONG_CORRECTION = 18 };

// The indices of PairRules::constants. They start with the polynomial's coefficients, by rising power of u.
enum {
    CORRECTION_SCALE = LONG_CORRECTION,  // 2 / cutoff^2, for the cutoff of the charges
    CORRECTION_END,                      // cutoff^2
    SWITCHED_REPULSION,                  // three constants of a force switch for r^-12; see pair_potential.kernel.h
    SWITCHED_ATTRACTION = SWITCHED_REPULSION + 3,  // and three for r^-6
    RULE_CONSTANTS = SWITCHED_ATTRACTION + 3
};

// The number of independent chains of multiply-adds in which the polynomial is evaluated. One long chain would keep a
// CPU waiting for each result. A GPU has other threads to run meanwhile, and one chain saves it a product.
#ifdef KERNELS_ON_HOST
enum { CORRECTION_CHAINS = 2 };
#else
enum { CORRECTION_CHAINS = 1 };
#endif

// What holds for every pair.
//
// Two unit charges repel with force / r = 1 / r^3 - G(u). The correction polynomial G is in u = 2 (r / cutoff)^2 - 1.
// It is zero for plain Coulomb and a constant for a reaction field. For Ewald it is a fit to the part that the mesh
// provides, so the pair loop needs neither erfc nor exp. The energy of the two charges is 1 / r + correction_offset +
// correction_span times the integral of G from 0 to u.
typedef struct {
    double shift;            // 1 to subtract the Lennard-Jones energy at the cutoff, else 0; a flag would cost a branch
    double switch_start;     // the distance at which the switch starts; squared for CHARMM_SWITCH
    double correction_span;  // cutoff^2 / 4, or zero for plain Coulomb
    double correction_offset;
    double constants[RULE_CONSTANTS];
    float constants_fp32[RULE_CONSTANTS];  // the same in fp32, which spares kernels the conversions
    uint type_count;
    int switched;   // NO_SWITCH or another
    int charged;    // the number of terms in the correction polynomial, or zero if charges do not act
    int tabulated;  // whether any pair has a spline
} PairRules;

END_KERNELS
