#pragma once

#include <cstdint>
#include <vector>

#include "md/engine/forces/bonded/terms.kernel.h"
#include "md/model/system.hpp"

namespace quadrel::md {

/// A system's bonded terms, and PME's corrections for excluded pairs, as bonded/terms.kernel.h takes them.
struct TermTable {
    /// Those of a kind lie together within each stretch of ids, so that a warp's threads do the same work.
    std::vector<kernels::Term> terms;

    /// First come the near terms, which take the nearest images in the system's box, and then the far ones; see
    /// FAR_PARAMETERS. The rest push only along what is rigid, and so move nothing. A step leaves them out.
    std::uint32_t near_terms = 0;
    std::uint32_t far_terms = 0;

    std::vector<Vec3> laps;  ///< by id, if there are far terms
    kernels::Lattice own_box{};

    std::vector<kernels::Member> members;
    std::vector<std::uint32_t> slot_starts;
    std::vector<kernels::MapPatch> patches;
    std::vector<kernels::RestraintReference> references;
};

/// Throws InputError if the terms have more members than 32 bits count.
TermTable make_term_table(const System& system, const std::vector<kernels::ConstraintGroup>& constraint_groups);

}  // namespace quadrel::md
