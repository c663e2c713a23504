// The staged loop, which finds all pairs of a system in open space: the tiled kernel of N-body codes. Atoms are staged
// in fast memory, and one atom at a time is set against many of them side by side, on the lanes of a warp or of a SIMD
// vector. loop.gpu.h and loop-inl.hpp are the two versions, and StagedLoop in loop.hpp is the host's side.
//
// Each pair is computed from both of its atoms, so an atom's sums are complete when its turn ends, and have a fixed
// order. The atoms are never sorted, so an atom's local index is its id.
//
// In mixed precision a coordinate is staged as two floats, the second with what the first has lost to rounding. The
// vector between two atoms then has all the digits of a float, however far from the origin they are.
#pragma once

#include "md/engine/core/totals.kernel.h"
#include "md/engine/neighbour/exclusions.kernel.h"

BEGIN_KERNELS

// An atom has so many numbers in an array of payloads, of which a pass may use fewer.
enum { STAGED_PAYLOAD = 3 };

// The parameters of a pair of classes. In a table they are floats or doubles, as the pairs are.
enum { NUMBERS_IN_ROW = 4 };

typedef struct {
    uint class_count;
    uint part_count;  // of a measurement's sums; on a GPU also the number of groups
    uint stretch;     // the atoms that a GPU stages at a time; a multiple of the size of a warp
    int is_double;
} StagedShape;

// `rows` has class_count x class_count rows, and perhaps more. `by_class` has the ids in the order of their classes.
#define STAGED_PARAMETERS \
    StagedShape shape, GLOBAL const uint *classes, GLOBAL const uint *by_class, GLOBAL const uchar *rows

typedef struct {
    StagedShape shape;
    GLOBAL const uint* classes;
    GLOBAL const uint* by_class;
    GLOBAL const uchar* rows;
} Staging;

#define STAGING \
    { shape, classes, by_class, rows }

// Which partners an atom has in a pass.
typedef struct {
    Excluded excluded;
    uint left_out;  // the atom itself, or NO_ATOM if it is its own partner too
} StagedPartners;

// An atom's sums over its partners: the outputs of the PairShares, and their terms of Sums.
typedef struct {
    Vec3 outputs;
    double sums[SUM_KINETIC];
} StagedTotals;

FUNCTION void add_staged_sums(Sums* sums, const StagedTotals* totals) {
    UNROLLED
    for (int term = 0; term < SUM_KINETIC; ++term) sums->of[term] += totals->sums[term];
}

END_KERNELS
