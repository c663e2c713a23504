#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "md/engine/forces/bonded/terms.kernel.h"
#include "md/model/system.hpp"

namespace quadrel::md {

/// Some bonded terms, and PME's corrections for excluded pairs, in the form that terms.kernel.h takes.
struct TermList {
    /// First come the near terms, which take the nearest images in the system's box, and then the far terms, which do
    /// not (see FAR_PARAMETERS). Last come PME's corrections for pairs that constraints hold at a fixed distance. Their
    /// forces move nothing, so a step leaves them out, and only a measurement works them out.
    ///
    /// Within each of the three, terms are sorted by the id of their first atom, in ranges of ID_RANGE, and then by
    /// kind, so that a warp's threads do the same work.
    std::vector<kernels::Term> terms;

    /// How many of `terms` are near, and how many far.
    std::uint32_t near_terms = 0;
    std::uint32_t far_terms = 0;

    std::vector<kernels::Member> members;    ///< the atoms of each term, in the order of `terms`
    std::vector<std::uint32_t> slot_starts;  ///< two for each row, and the end; see `sum_slots`

    /// Gives each member its slot. An atom's slots lie together in a row, whose number is its element of `member_rows`.
    void deal_out_slots(std::span<const std::uint32_t> member_rows, std::size_t rows);
};

/// All of a system's terms, with what they refer to. An atom's row of slots is its id. The host makes this table once.
struct TermTable : TermList {
    std::vector<Vec3> laps;  ///< `Topology::laps`, by id; empty if there are no far terms
    kernels::Lattice own_box{};

    std::vector<kernels::MapPatch> patches;               ///< of the CMAPs
    std::vector<kernels::RestraintReference> references;  ///< of the position restraints
    std::vector<RestraintSet> restraint_sets;
};

/// Throws InputError if the terms have more than 2^31 members in all, since members have 32-bit indices.
TermTable make_term_table(const System& system, const std::vector<kernels::ConstraintGroup>& constraint_groups);

}  // namespace quadrel::md
