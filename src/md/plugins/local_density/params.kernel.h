// The parameters of the local-density force, which is the repulsion of many-body DPD (Warren, Phys. Rev. E 68, 066702).
//
// An atom's density is the sum over its neighbours of w(r) = 15 / (2 pi cutoff^3) (1 - r / cutoff)^2, and its energy is
// pi cutoff^4 strength density^2 / 30. Two atoms then repel with strength (density_i + density_j) (1 - r / cutoff).
#pragma once

#include "kernel/dialect.h"

BEGIN_KERNELS

typedef struct {
    double inverse_cutoff;
    double central_weight;  // w(0)
    double strength;
    double pair_energy;  // strength cutoff / 4: a pair's part of the energy is this (density_i + density_j) w(r) / w(0)
} LocalDensity;

END_KERNELS
