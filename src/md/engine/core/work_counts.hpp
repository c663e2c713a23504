#pragma once

#include "md/physics/pair/pair_rules.kernel.h"

namespace quadrel::md {

/// The sizes of what the kernels go through, from which driver/work_model.cpp estimates their bytes and operations for
/// the profiler. Each part of the engine fills in its own fields.
struct WorkCounts {
    double atoms = 0;
    double cells = 0;

    kernels::PairRules rules{};
    bool pairs_in_double = true;
    /// The listed pairs, with those beyond the cutoff and the padding. A full list counts each pair twice.
    double pairs = 0;
    double outer_shell_pairs = 0;  ///< of `pairs`, those in the outer shell, which mostly cost only a distance
    double list_bytes = 0;
    double halo_slots = 0;       ///< summed over all tile halos
    double halo_slot_bytes = 0;  ///< of local memory for one slot of a tile halo

    double contacts = 0;  ///< entries in the collisions' lists of contacts

    bool is_molecular = false;
    double terms = 0;                     ///< bonded terms
    double members = 0;                   ///< the atoms of a term, summed over all terms
    bool has_fixed_point_forces = false;  ///< whether a step adds the bonded forces to fixed-point accumulators
    double constraint_groups = 0;
    double sites = 0;  ///< virtual sites

    bool mesh_in_double = true;
    double mesh_points = 0;
    double spline_order = 0;
};

}  // namespace quadrel::md
