#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

enum { NO_SWITCH = 0, QUINTIC_SWITCH, CHARMM_SWITCH };

// The lengths that a screen may have: for a reaction field or none, for Ewald's at the usual tolerances, and at any.
enum { FLAT_CORRECTION = 1, SHORT_CORRECTION = 10, LONG_CORRECTION = 18 };

// A screen's numbers are its terms, by the power of u, and then these: 2 / cutoff^2, and cutoff^2.
enum { CORRECTION_SCALE = LONG_CORRECTION, CORRECTION_END, CORRECTION_NUMBERS };

// One long chain of multiply-adds would keep a CPU waiting. A GPU has other work meanwhile, and saves a product.
#ifdef KERNELS_ON_HOST
enum { CORRECTION_CHAINS = 2 };
#else
enum { CORRECTION_CHAINS = 1 };
#endif

// What holds for every pair.
//
// Two unit charges push with force / r = 1 / r^3 - G(u). The screen G is a polynomial in u = 2 (r / cutoff)^2 - 1: zero
// for plain Coulomb, a constant for a reaction field, and a fit for Ewald's, which so needs neither erfc nor exp.
// Their energy is 1 / r + correction_offset + correction_span times the integral of G from 0 to u.
typedef struct {
    double shift;            // 1 to subtract the Lennard-Jones energy at the cutoff, else 0; a flag would cost a branch
    double switch_start;     // squared for CHARMM_SWITCH
    double correction_span;  // cutoff^2 / 4, or zero with no screen
    double correction_offset;
    double correction[CORRECTION_NUMBERS];
    float correction_fp32[CORRECTION_NUMBERS];  // the same, to spare a conversion for each
    uint type_count;
    int switched;   // NO_SWITCH or another
    int charged;    // the length of the screen, or zero if charges do not act
    int tabulated;  // whether any pair has a spline
} PairRules;

END_KERNELS
