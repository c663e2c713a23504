#pragma once

#include "md/physics/pair/pair_rules.kernel.h"

namespace quadrel::md {

/// How much of everything the kernels go through. Each part of the engine fills in its own.
struct WorkCounts {
    double atoms = 0;
    double cells = 0;

    kernels::PairRules rules{};
    bool pairs_in_double = true;
    double pairs = 0;  ///< listed: from both sides unless halved, with those beyond the cutoff and the padding
    double outer_shell_pairs = 0;  ///< of those, the ones that mostly cost only their distance
    double list_bytes = 0;
    double halo_slots = 0;
    double site_bytes = 0;

    double contacts = 0;

    bool is_molecular = false;
    double terms = 0;
    double members = 0;                   ///< of all terms
    bool has_fixed_point_forces = false;  ///< as in core/indexed_atoms.kernel.h
    double constraint_groups = 0;
    double sites = 0;

    bool mesh_in_double = true;
    double mesh_points = 0;
    double spline_order = 0;
};

}  // namespace quadrel::md
