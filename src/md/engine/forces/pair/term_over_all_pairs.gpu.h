// The GPU program of a PairLoop with no neighbour lists. The host supplies the evaluator's file under a fixed name.

// clang-format off
#include "md/engine/forces/pair/term_loop.kernel.h"
#include "md/engine/forces/pair/pair_share.kernel.h"
#include "evaluator"
#include "md/engine/forces/pair/term_over_all_pairs.kernel.h"
// clang-format on
