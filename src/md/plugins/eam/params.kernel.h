// The parameters of the embedded-atom method on the device. md/model/eam_potential.hpp has the energy.
//
// It takes three launches. A pass over the pairs sums each atom's density rho. The embedding then finds F(rho) and its
// slope F'. A second pass gives each pair the force -(F'_i rho_j'(r) + F'_j rho_i'(r) + phi'(r)), where rho_j is what
// the atom j gives to i.
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

// The table of the pair loops has a spline of `pieces` rows for each of `EamPotential::densities`, and then for each of
// its `pairs`. Counts are doubles here, since an evaluator does its arithmetic on indices in `real`.
typedef struct {
    double cutoff_squared;
    double inverse_step;  // of the distance
    double pieces;
    double elements;
} EamPairs;

// The embedding has a spline of `pieces` rows for each element.
typedef struct {
    double inverse_step;  // of the density
    uint pieces;
} EamEmbedding;

// The payload of both passes. The first reads only the element, and neither reads that if there is just one.
typedef struct {
    double element;
    double slope;  // F'(rho)
} EamAtom;

enum { EAM_ELEMENT, EAM_SLOPE };

END_KERNELS
