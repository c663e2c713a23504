// The embedding energy of one atom, for the device and the reference alike.
#pragma once

#include "md/plugins/eam/params.kernel.h"

BEGIN_KERNELS

typedef struct {
    double energy;
    double slope;  // by the density
} Embedded;

// `table` has four coefficients for each piece. Beyond the last piece the energy goes on in a straight line, so that a
// close collision still conserves energy. Below zero the first piece goes on.
FUNCTION Embedded embed(EamEmbedding params, GLOBAL const double* table, uint element, double density) {
    const double x = density * params.inverse_step;
    const double piece = x > 0 ? min(floor(x), params.pieces - 1.0) : 0.0;
    const double t = min(x - piece, 1.0);
    GLOBAL const double* c = table + 4 * (element * params.pieces + (uint)piece);
    const double slope = c[1] + t * (2 * c[2] + 3 * t * c[3]);
    const Embedded result = {c[0] + t * (c[1] + t * (c[2] + t * c[3])) + (x - piece - t) * slope,
                             slope * params.inverse_step};
    return result;
}

END_KERNELS
