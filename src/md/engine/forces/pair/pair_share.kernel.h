// What passes between a pair loop and its evaluator.
//
// A pair loop finds the pairs of atoms within range, and adds up what its evaluator makes of each. There are three:
// over a GPU's atom lists, over the CPU's lists, and over all pairs. An evaluator is a file that follows this one, and
// defines
//
//   PAYLOAD_FIELDS   how many numbers it needs of each atom, beside the position
//   OUTPUTS          how many numbers the loop sums for each atom: 3 for a force, 1 for a density
//   Evaluator        a struct of its parameters
//   PairShare evaluate_pair(Evaluator evaluator, Payload own, Payload other, Separation separation)
//
// A force term's evaluator has a struct `Parameters` in place of `Evaluator`, and its function also gets the table
// that the term has given its PairLoop:
//
//   PairShare share_of_pair(Parameters parameters, CubicTable table, Payload own, Payload other, Separation separation)
//
// Either function also gets pairs beyond its cutoff, and padding with an r2 of up to 1e30, and must give zeros for
// them. A full list has each pair from both of its atoms and uses only `PairShare::to_own`, so the two views must
// agree.
//
// Like pair_potential.kernel.h, this file and the evaluators are written over a type `real` that may be a SIMD vector,
// with `if_below` in place of branches. So they have no include guards. A `real` has
//
//   + - * /                          with another `real` or a plain number, and - alone
//   sqrt, exp, log                   as in C
//   reciprocal, inverse_sqrt         1 / x and 1 / sqrt(x), which are quicker than a division
//   if_below(left, right, value)     `value`, which must be a `real`, if left < right, and else 0
//   floor                            as in C
//   cubic_at(table, index)           the row of a CubicTable, as a `Cubic`; `index` is a whole number, as a `real`

enum { MOST_PAYLOAD_FIELDS = 4, MOST_OUTPUTS = 3 };

typedef struct {
    real of[MOST_PAYLOAD_FIELDS];
} Payload;

// The vector from the other atom of a pair to the one whose list is being walked, and its square.
typedef struct {
    real x, y, z;
    real r2;
} Separation;

// What one pair adds to the outputs of its own atom, takes from those of the other, and adds to the energies and the
// virial. `sums` are the terms of Sums before SUM_KINETIC; where a loop ignores them, the compiler drops their work.
typedef struct {
    real to_own[MOST_OUTPUTS];
    real from_other[MOST_OUTPUTS];
    real sums[SUM_KINETIC];
} PairShare;

// The share of a force along the separation, with force_over_r = -(dU/dr) / r.
FUNCTION PairShare central_force(Separation s, real force_over_r, real energy) {
    const real fx = force_over_r * s.x;
    const real fy = force_over_r * s.y;
    const real fz = force_over_r * s.z;
    PairShare share = {
        {fx, fy, fz}, {fx, fy, fz}, {energy, 0, fx * s.x, fy * s.y, fz * s.z, fx * s.y, fx * s.z, fy * s.z}};
    return share;
}

// The share of one number that each atom sums over its neighbours, such as a density.
FUNCTION PairShare scalar_share(real to_own, real to_other) {
    PairShare share = {{to_own, 0, 0}, {-to_other, 0, 0}, {0, 0, 0, 0, 0, 0, 0, 0}};
    return share;
}
